package catalog

import (
	"path"
	"slices"
	"strings"
	"sync"

	"belljar/internal/base/pathpattern"
	"belljar/internal/base/paths"
)

// Protected returns what no confined server may change or create of the agent's, on a system: its
// Folders, and the configs, places and start-up files outside them. The patterns are expanded, and only the
// last name of each can hold a wildcard.
func (a *Agent) Protected(goos string) []string {
	files := slices.Clone(a.Startup)
	for _, c := range a.Configs {
		if c.HoldsOn(goos) {
			files = append(files, c.Path)
		}
	}
	for _, p := range a.Places {
		if p.HoldsOn(goos) {
			files = append(files, p.Path)
		}
	}
	all := expand(a.Folders)
	for _, file := range expand(files) {
		// A file in a protected folder is not listed too, so that a grant of the folder frees all of it.
		if file = untilWildcard(file); !paths.Within(file, all...) {
			all = append(all, file)
		}
	}
	return all
}

// untilWildcard shortens a pattern to the folder whose entries it ranges over. Where that
// folder is not the agent's alone, as with ./*.code-workspace, the wildcard's name stays.
func untilWildcard(pattern string) string {
	names := strings.Split(strings.TrimSuffix(pattern, "/"), "/")
	switch at := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "*") }); {
	case at > 1 && names[at][0] == '*':
		names = names[:at]
	case at >= 0:
		names = names[:at+1]
	}
	return strings.Join(names, "/")
}

// SensitiveNames say how `run` treats a file in a granted folder, by the end of its path.
type SensitiveNames struct {
	Masked         []string // it holds credentials
	MaskedFiles    []string // likewise, unless it is a folder, or one of NotMasked
	NotMasked      []string
	MaskedIfKey    []string // it may hold a private key
	MaskedIfSecret []string // it may hold a token
	Protected      []string // an agent, an editor, a shell or git obeys it; a bare name can hold a wildcard
}

// Sensitive returns the names that hold in any folder. For the places that
// depend on the system or on a variable, see Agent.Protected.
func Sensitive() SensitiveNames { return sensitive() }

var sensitive = sync.OnceValue(func() SensitiveNames {
	masked := storeData().Masked
	s := SensitiveNames{
		Masked:      slices.Concat(StorePaths(), masked.Always),
		MaskedFiles: masked.Files, NotMasked: masked.Except, MaskedIfKey: masked.IfKey,
		MaskedIfSecret: slices.Clone(masked.IfSecret),
		Protected:      slices.Clone(startupData().Protected),
	}
	for _, a := range Agents() {
		s.Masked = append(s.Masked, a.Logins...)
		s.MaskedIfSecret = append(s.MaskedIfSecret, a.TokenFiles...)
		for _, pattern := range a.Protected("linux") {
			switch start, rest, _ := strings.Cut(pattern, "/"); start {
			case "~", ".":
				s.Protected = append(s.Protected, rest)
			case "APP", "XDG":
				s.Protected = append(s.Protected, ".config/"+rest)
			}
		}
	}
	s.Masked = slices.DeleteFunc(s.Masked, func(name string) bool {
		return slices.Contains(s.MaskedIfSecret, name) || slices.Contains(s.MaskedFiles, name)
	})
	s.Masked, s.MaskedIfSecret, s.Protected = unique(s.Masked), unique(s.MaskedIfSecret), unique(s.Protected)
	return s
})

func unique(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// HiddenBesideCode reports whether a file or folder, given by its absolute path, is kept from
// a server in whose code it lies: a credential store, or a config that can hold others' tokens.
func HiddenBesideCode(file string) bool {
	return slices.ContainsFunc(hiddenBesideCode(), func(e pathpattern.Ending) bool { return e.Matches(file) })
}

var hiddenBesideCode = sync.OnceValue(func() (endings []pathpattern.Ending) {
	names := slices.Concat(StorePaths(), storeData().Masked.BesideCode)
	for _, a := range Agents() {
		names = slices.Concat(names, a.Private, a.Logins)
	}
	for _, f := range AgentFiles() {
		// A server that is part of a plugin or a skill may read its manifest.
		if f.Level != "plugin" && f.Level != "startup" && path.Ext(f.Pattern) != ".md" {
			names = append(names, f.Pattern)
		}
	}
	for _, name := range unique(names) {
		endings = append(endings, pathpattern.NewEnding(name))
	}
	return endings
})
