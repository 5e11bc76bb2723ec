package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/skill"
)

// This file words what differs for skills, plugins and hooks, which have files and commands in place of tools.

// kinds lists the kinds in the order in which reports count them.
var kinds = []evidence.Kind{evidence.KindServer, evidence.KindPlugin, evidence.KindSkill, evidence.KindHook}

// Extension is what a skill, a plugin or a hook says of itself.
type Extension struct {
	Description  string                `json:"description"` // its start
	Event        string                `json:"event,omitempty"`
	Matcher      string                `json:"matcher,omitempty"`
	AllowedTools []string              `json:"allowed_tools"`
	Declared     []evidence.Capability `json:"declared"`
}

// IsServer is false for a skill, a plugin or a hook.
func (s *Server) IsServer() bool { return s.Kind == evidence.KindServer || s.Kind == "" }

// addExtension fills in what an extension's evidence says.
func (s *Server) addExtension(ev *evidence.Evidence) {
	x := ev.Extension
	var declared evidence.Tags
	for _, p := range skill.Powers(x) {
		declared = append(declared, p.Declared...)
	}
	s.Extension = &Extension{clip.Head(x.Description, maxDescription), x.Event, x.Matcher, list(x.Allowed), capabilitiesOf(declared)}
	// A hook's one command is a step for each event that it is given.
	s.Coverage.Files, s.Coverage.Commands = len(x.Files), len(distinct(x.Steps))
	if ev.Probe == nil {
		return
	}
	ran := map[evidence.Step]bool{}
	for _, call := range ev.Probe.Calls {
		if call.Step < len(x.Steps) {
			ran[x.Steps[call.Step]] = true
		}
	}
	s.Coverage.CommandsRun = len(ran)
	for i, f := range s.Findings {
		if f.Witness == nil {
			continue
		}
		if call := ev.Probe.Call(f.Witness.Call); call != nil && call.Step < len(x.Steps) {
			s.Findings[i].Command = x.Steps[call.Step].Command
		}
	}
}

// seenOfExtension says what was read and run.
func (s *Server) seenOfExtension() string {
	c := s.Coverage
	read := Plural(c.Files, "file") + " read"
	if c.Files == 0 && s.Kind == evidence.KindHook {
		read = "its command read"
	}
	switch {
	case c.Commands == 0:
		return read + ", with no command to run"
	case c.CommandsRun == 0:
		return fmt.Sprintf("%s, %s found and not run", read, Plural(c.Commands, "command"))
	}
	watched := "behaviour observed"
	if !c.Observed {
		watched = "behaviour not observed"
	}
	return fmt.Sprintf("%s, %s of %s run, %s", read, Thousands(c.CommandsRun), Plural(c.Commands, "command"), watched)
}

// what says what kind of thing it is, where it is no server on its own: "hook of tidy, at PostToolUse (Write)".
func (s *Server) what() string {
	if s.IsServer() && s.PartOf == "" {
		return ""
	}
	text := string(s.Kind)
	if s.PartOf != "" {
		text += " of " + clip.Head(s.PartOf, maxName)
	}
	if x := s.Extension; x != nil && x.Event != "" {
		if text += ", at " + clip.Head(x.Event, maxName); x.Matcher != "" {
			text += " (" + clip.Head(x.Matcher, maxName) + ")"
		}
	}
	return text
}

// allowed lists its allowed-tools.
func (s *Server) allowed() string {
	if s.Extension == nil {
		return ""
	}
	return joined(s.Extension.AllowedTools)
}

// declares reports whether any of its tools, or an extension itself, declares a capability.
func (s *Server) declares(c evidence.Capability) bool {
	return s.Extension != nil && slices.Contains(s.Extension.Declared, c) ||
		slices.ContainsFunc(s.Tools, func(t Tool) bool { return slices.Contains(t.Declared, c) })
}

func countKinds(servers []*Server) string {
	return CountKinds(mapped(servers, func(s *Server) evidence.Kind { return s.Kind }))
}

// CountKinds is "1 plugin, 12 skills".
func CountKinds(all []evidence.Kind) string {
	var parts []string
	for _, kind := range kinds {
		n := 0
		for _, one := range all {
			if cmp.Or(one, evidence.KindServer) == kind {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, Plural(n, string(kind)))
		}
	}
	return joined(parts)
}

// partsByWhole returns the parts of each plugin or skill that has any.
func partsByWhole(servers []Server) map[*Server][]*Server {
	parts, wholes := map[*Server][]*Server{}, map[string]*Server{}
	for i := range slices.Backward(servers) {
		if s := &servers[i]; !s.IsServer() {
			wholes[s.Name] = s
		}
	}
	for i := range servers {
		s := &servers[i]
		if whole := wholes[s.PartOf]; whole != nil && whole != s {
			parts[whole] = append(parts[whole], s)
		}
		if !s.IsServer() {
			wholes[s.Name] = s // two folders may hold plugins of one name, and parts follow theirs
		}
	}
	return parts
}

// wording returns what fits the rules' own sentences, which speak of servers, to another kind.
func wording(kind evidence.Kind) func(string) string {
	if kind == evidence.KindServer || kind == "" {
		return func(text string) string { return text }
	}
	noun, confines := string(kind), "'belljar run --agent'"
	if kind == evidence.KindHook {
		confines = "'belljar harden'"
	}
	return strings.NewReplacer(
		"connect this server", "use this "+noun, "this server", "this "+noun, "the server", "the "+noun, "The server", "The "+noun,
		"many servers", "many programs", "'belljar run'", confines, "results and error messages", "what it prints",
	).Replace
}

// reworded fits a text's wording, and leaves its facts alone.
func reworded(t finding.Text, fit func(string) string) finding.Text {
	return finding.Text{Format: fit(t.Format), Args: mapped(t.Args, func(arg any) any {
		if inner, ok := arg.(finding.Text); ok {
			return reworded(inner, fit)
		}
		return arg
	})}
}

// locateExtension finds the file that stands for an extension, and the folder to which its proofs' files are relative.
func (d *Detail) locateExtension(ev *evidence.Evidence) {
	x := ev.Extension
	if d.Code = ""; ev.Kind == evidence.KindHook {
		if file := repositoryFile(x.File); file != "" {
			d.Home = Place{file, x.Line}
		}
		return
	} else if ev.Artifact == nil {
		return
	}
	if file := repositoryFile(ev.Artifact.Dir); file != "" {
		d.Home, d.Code = Place{File: file}, filepath.ToSlash(filepath.Dir(file))
		return
	}
	if d.Home.File = archiveIn(ev.Target); d.Home.File != "" {
		return
	}
	d.Code = inRepository(ev.Artifact.Dir)
	for _, c := range x.Files {
		isMain := strings.EqualFold(c.Path, "SKILL.md") ||
			slices.Contains([]string{"plugin.json", "gemini-extension.json", "marketplace.json"}, filepath.Base(c.Path))
		if file := repositoryFile(filepath.Join(ev.Artifact.Dir, c.Path)); isMain && d.Code != "" {
			d.Home.File = cmp.Or(d.Home.File, file)
		}
	}
}

// archiveIn returns the repository's archive that a label names, as ARCHIVE or as "ARCHIVE (MEMBER)", or "".
func archiveIn(label string) string {
	for end := len(label); end > 0; end = strings.LastIndex(label[:end], " (") {
		if file := repositoryFile(label[:end]); file != "" && !strings.EqualFold(filepath.Ext(file), ".md") {
			return file
		}
	}
	return ""
}
