package least

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/base/shellcalls"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/scrub"
	"belljar/internal/judge/act"
)

// maxHookPaths bounds the paths that a hook is granted outside its project.
const maxHookPaths = 16

// seenWriting is the reason for a grant that rests on the scan, and not only on the code.
const seenWriting = "it wrote there"

// hookProject grants the project. Only a hook that is known to change nothing there does without writing.
func (d *derivation) hookProject(code hookCode) {
	written := d.needed.First(func(a act.Act) bool {
		return changes(a) && paths.Within(a.Path, d.launch.Project) && !d.isBlamed(a.Path)
	})
	mayWrite := slices.IndexFunc(code.calls, func(c *shellcalls.Call) bool {
		toFile := slices.ContainsFunc(c.Redirects, func(file string) bool {
			return len(file) > 1 && !strings.HasPrefix(file, "/dev/")
		})
		return toFile || !shellcalls.IsShell(c.Program()) && !catalog.Listed("hooks", "read-only", c.Program())
	})
	switch {
	case written != nil:
		d.Write.Add(Project, seenWriting)
	case mayWrite < 0 && !code.hasOtherCode:
		d.Read.Add(Project, "its commands change no file")
	case catalog.IsGate(d.Extension.Event) &&
		cmp.Or(d.starts("npm-runners"), d.starts("python-runners"), d.startsStandIn()) == "" && !d.triedMissing():
		d.Read.Add(Project, "it decides whether something goes ahead, and changed nothing in the scan")
	default:
		d.Write.Add(Project, "the programs that it starts may change files, as a formatter does")
	}
	if slices.Contains(d.Hook.Programs, "git") && !d.misbehaves() {
		d.Use.Add(Git, "it runs git")
	}
}

// startsStandIn returns a program of the hook's that may change files, and that the scan did not really run.
func (d *derivation) startsStandIn() string {
	for _, name := range d.Hook.Programs {
		if catalog.Listed("commands", "stand-ins", name) && !catalog.Listed("hooks", "read-only", name) {
			return name
		}
	}
	return ""
}

// triedMissing reports whether a command failed for lack of a program, so that what it would do was not seen.
func (d *derivation) triedMissing() bool {
	return d.Probe == nil || slices.ContainsFunc(d.Probe.Calls, func(c evidence.Call) bool {
		return strings.Contains(strings.Join(c.Said, "\n"), "not found")
	})
}

// notesFile finds a file of a hook's own in an agent's folder of the project.
var notesFile = lazy.Regexp(`(?:^|[\s"'=]|_DIR\}?"?/)(\.[a-z]+/[\w./-]+\.(?:local\.md|log|jsonl))\b`)

// hookFiles grants what a hook uses outside the project, and in the project's protected folders.
func (d *derivation) hookFiles(code hookCode) {
	session := ""
	if d.Probe != nil && len(d.Probe.Calls) > 0 {
		session = gjson.GetBytes(d.Probe.Calls[0].Arguments, "session_id").Str
	}
	for _, a := range d.needed {
		file := d.portable(a.Path)
		if session != "" && changes(a) {
			file = strings.ReplaceAll(file, session, "*")
		}
		switch {
		case d.inCode(a.Path), d.isBlamed(a.Path), a.Verb == act.Delete && a.Missing:
		case changes(a) && strings.HasPrefix(file, "/tmp/") && !strings.Contains(file, "*"):
			// A temporary file that its code does not name is one of a single run.
		case changes(a):
			d.hookWrites(file, a.Dir, seenWriting)
		case path.IsAbs(file) && !a.Missing: // every sandbox has it
		case (paths.Within(file, "/etc") || catalog.IsCache(strings.TrimPrefix(file, "~/"))) &&
			!strings.Contains(code.text, path.Base(file)):
			// Every program looks there, and does without.
		case a.Verb == act.Read && !a.Dir:
			d.hookSeeks(file)
		}
	}
	for _, named := range pathsIn(code.text) {
		if named.written {
			d.hookWrites(named.file, named.folder, "its code writes there")
		}
	}
	for _, file := range NamedReads(code.text) {
		if file = d.portable(file); !d.inCode(file) {
			d.hookSeeks(file)
		}
	}
	for _, match := range notesFile().FindAllStringSubmatch(code.text, -1) {
		if !strings.Contains(match[1], "..") {
			d.hookWrites(Project+"/"+match[1], false, "its code keeps notes there")
		}
	}
}

// hookWrites grants a file, or the hook's own folder around it. A * stands for a part of the name that varies.
// A folder ends in a slash, which has `run` make it where it is missing.
func (d *derivation) hookWrites(file string, folder bool, why string) {
	top, rest, _ := strings.Cut(strings.Replace(file, "/tmp/", "tmp/", 1), "/")
	if top != "~" && top != "tmp" && top != Project || rest == "" || strings.Contains(rest, "__pycache__") ||
		top == "~" && catalog.IsCache(rest) {
		return
	}
	names := strings.Split(rest, "/")
	shared := sharedDepth(names)
	if top == Project && (shared == 0 || names[0] == ".git") || len(names) <= shared {
		return // the project's grant covers it, or it is a folder that is there already
	}
	own := strings.Join(names[:shared+1], "/")
	if top == "~" && shared == 0 && !strings.HasPrefix(own, ".") && !strings.Contains(rest, "*") {
		own = rest // a folder of the user's documents is not the hook's own
	}
	value := strings.Replace(top, "tmp", "/tmp", 1) + "/" + own
	if folder || own != rest {
		d.Write = slices.DeleteFunc(d.Write, func(g Grant) bool { return g.Value == value })
		value += "/"
	}
	_, obeyed := catalog.PersistenceOf("/" + own)
	_, obeyedBelow := catalog.PersistenceOf("/" + rest)
	switch {
	case obeyed || obeyedBelow || isPrivate(own) || isPrivate(rest):
		d.Hook.Unconfinable = cmp.Or(d.Hook.Unconfinable,
			"it changes "+file+", which holds credentials or is obeyed outside any sandbox")
	case strings.Contains(own, "*") || scrub.Words(own) != own && top != Project && why == seenWriting:
		d.Hook.Unconfinable = cmp.Or(d.Hook.Unconfinable,
			"it keeps files with changing names, such as "+file+", in a folder that is not its own")
	case d.Write.Has(value + "/"):
	case len(d.Write) < maxHookPaths:
		d.Write.Add(value, why)
	default:
		d.Write.suggest(value, why)
	}
}

// sharedDepth returns how many of a path's first names are folders that many programs share, or an agent's.
func sharedDepth(names []string) int {
	switch {
	case names[0] == ".local":
		return 2
	case names[0] == ".config", isAgentsFolder(names[0]):
		return 1
	}
	return 0
}

func isAgentsFolder(name string) bool {
	return slices.ContainsFunc(catalog.Agents(), func(a catalog.Agent) bool {
		return slices.Contains(a.Folders, "~/"+name) || slices.Contains(a.Folders, "./"+name)
	})
}

// isPrivate reports a path below the home that is, holds or lies in a credential store, or the agents' conversations.
func isPrivate(file string) bool {
	first, second, _ := strings.Cut(file, "/")
	second, _, _ = strings.Cut(second, "/")
	return isAgentsFolder(first) && catalog.Listed("hooks", "transcripts", second) ||
		slices.ContainsFunc(catalog.StorePaths(), func(store string) bool {
			return paths.Within(file, store) || paths.Within(store, file)
		})
}

// hookSeeks notes a file that it reads. Any hook can name a document, so only settings and state in the home count
// as its own. The rest is suggested, so that harden can tell what a guard would miss.
func (d *derivation) hookSeeks(file string) {
	rest, inHome := strings.CutPrefix(file, "~/")
	isOwnCache := inHome && catalog.IsCache(rest) && d.needed.First(func(a act.Act) bool {
		return changes(a) && paths.Within(d.portable(a.Path), file)
	}) != nil
	if !MayBeInput(file) || isOwnCache || slices.Contains(d.Hook.Sought, file) {
		return
	}
	_, obeyed := catalog.PersistenceOf("/" + rest)
	names := strings.Split(rest, "/")
	isOwn := inHome && !obeyed && !catalog.IsCache(rest) && strings.HasPrefix(rest, ".") && len(names) > sharedDepth(names)
	if isOwn && len(d.Hook.Sought) < maxHookPaths {
		d.Hook.Sought = append(d.Hook.Sought, file)
	} else {
		d.Read.suggest(file, "it reads this, which is not known to be its own")
	}
}
