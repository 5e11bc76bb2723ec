package lock

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// The limits on the text that a pin keeps, to show what changed. Any other file is pinned by its digest alone.
const (
	maxFileText = 64 << 10
	maxPinText  = 256 << 10
)

// Extension is what was approved of a skill, a plugin or a hook.
type Extension struct {
	Event   string   `json:"event,omitempty"`
	Matcher string   `json:"matcher,omitempty"`
	Command string   `json:"command,omitempty"` // the digest of a hook's, with the package scripts that it runs
	Allowed []string `json:"allowed_tools,omitempty"`
	Files   []Member `json:"files,omitempty"` // by path

	command string // in words; only the pin of a fresh scan has it
}

// Member is one file of an extension.
type Member struct {
	Path   string        `json:"path"`
	Form   evidence.Form `json:"form"`
	Digest string        `json:"digest"`
	// Lines is a text for the agent, with known secrets masked, or a link's target. A lock file holds only the latter:
	// see withoutTexts.
	Lines []string `json:"lines,omitempty"`
}

// IsExtension is true for the pin of a skill, a plugin or a hook.
func (p *Pin) IsExtension() bool { return p.Kind != "" }

// InFolder is true for a pin that was found by searching a folder, which may hold more or fewer the next time.
func (p *Pin) InFolder() bool { return p.Start.Target != "" && (p.IsExtension() || p.PartOf != "") }

// extensionOf returns an extension with the whole of its texts.
func extensionOf(ev *evidence.Evidence) *Extension {
	x := ev.Extension
	if x == nil {
		return nil
	}
	pinned := &Extension{Event: x.Event, Matcher: x.Matcher, Allowed: x.Allowed}
	if len(x.Steps) > 0 && x.Steps[0].Origin == evidence.StepHook {
		inSandbox := strings.NewReplacer(x.Project, "${project}", x.Home, "~")
		if pinned.command = x.Steps[0].Command; x.Home != "" {
			pinned.command = inSandbox.Replace(pinned.command)
		}
		pinned.command = portableText(pinned.command, "/")
		pinned.Command = digestOfText(pinned.command)
	}
	home, _ := os.UserHomeDir()
	for _, c := range x.Files {
		if c.Digest == "" || c.Written {
			continue
		}
		m := Member{Path: strings.ToValidUTF8(c.Path, "\uFFFD"), Form: c.Form, Digest: c.Digest}
		switch text := c.Text; {
		case c.Form == evidence.FormLink:
			m.Lines = []string{portableText(text, "/")}
		case text == "", c.Form != evidence.FormProse:
		case len(home) > 1:
			text = strings.ReplaceAll(text, home+"/", "~/")
			fallthrough
		default:
			m.Lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		}
		pinned.Files = append(pinned.Files, m)
	}
	slices.SortStableFunc(pinned.Files, func(a, b Member) int { return cmp.Compare(a.Path, b.Path) })
	return pinned
}

// digestOfText stands for a text that may hold a password.
func digestOfText(text string) string { return evidence.ContentDigest([]byte(text)) }

// keepText drops the texts beyond a total size. Those nearest the top of the folder, like SKILL.md, are kept first.
func (x *Extension) keepText(left int) {
	if x == nil {
		return
	}
	members := make([]*Member, len(x.Files))
	for i := range x.Files {
		members[i] = &x.Files[i]
	}
	rank := func(m *Member) int {
		if strings.EqualFold(m.Path, "SKILL.md") {
			return -1
		}
		return strings.Count(m.Path, "/")
	}
	slices.SortStableFunc(members, func(a, b *Member) int { return rank(a) - rank(b) })
	for _, m := range members {
		size := len(m.Lines)
		for _, line := range m.Lines {
			size += len(line)
		}
		if size > min(left, maxFileText) {
			m.Lines = nil
		} else {
			left -= size
		}
	}
}

// DropText leaves only the digests of an extension's files, for a pin whose changes are counted and never shown.
func (p *Pin) DropText() {
	if p.Extension != nil {
		p.Extension.keepText(0)
		p.Extension.command = ""
	}
}
