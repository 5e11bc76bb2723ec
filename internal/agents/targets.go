package agents

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/secret"
	"belljar/internal/target"
)

// Targets returns the servers, skills, plugins and hooks of the named configs or, with none named, of all
// that are found. A server that several entries start is one target. passed
// names the variables that a project's own file may send to its remote servers.
func Targets(from []string, passed ...string) ([]target.Target, error) {
	inv, err := Load(ThisMachine(), from)
	if err != nil {
		return nil, err
	}
	return inv.AllTargets(passed...), nil
}

// AllTargets returns the servers, then the plugins, skills and hooks, then a target for
// each config that cannot be read.
func (inv *Inventory) AllTargets(passed ...string) []target.Target {
	targets, entries := inv.Targets(passed...)
	for i := range targets {
		if owner := inv.ownerOf(entries[i][0].Config); owner != nil && len(entries[i]) == 1 {
			targets[i].PartOf = owner.Name
		}
	}
	targets = append(targets, inv.ExtensionTargets()...)
	for _, c := range inv.bundles {
		targets = append(targets, inv.includedBundle(c))
	}
	for _, c := range inv.Broken {
		targets = append(targets, target.Placeholder(c.Client.Name+" config", c.Path, c.Err))
	}
	return targets
}

// TargetsNamed returns the targets that have one of the names, as list shows them, with
// all that they bring. It also returns the names that it knows.
func (inv *Inventory) TargetsNamed(names []string, passed ...string) (named []target.Target, known []string) {
	brings := map[string]string{}
	for _, e := range inv.Extensions {
		brings[e.Name] = e.PartOf
	}
	for _, t := range inv.AllTargets(passed...) {
		before := len(known)
		for _, e := range slices.Backward(t.Entries) {
			if slices.Contains(names, e.Name) {
				t.Name, known = e.Name, append(known, e.Name)
			}
		}
		if len(known) > before ||
			t.PartOf != "" && (slices.Contains(names, t.PartOf) || slices.Contains(names, brings[t.PartOf])) {
			named = append(named, t)
		}
	}
	return named, known
}

// Targets returns each distinct server once, and beside it the entries that start it.
func (inv *Inventory) Targets(passed ...string) (targets []target.Target, entries [][]*Server) {
	places := map[string]int{}
	for i, entry := range inv.Entries() {
		s := inv.Servers[i]
		t := inv.Target(s, passed...)
		key := identity(t)
		at, seen := places[key]
		if !seen || t.Err != nil || t.Skip != "" {
			at = len(targets)
			targets, entries = append(targets, t), append(entries, nil)
		}
		if !seen && t.Err == nil && t.Skip == "" {
			places[key] = at
		}
		targets[at].Entries = append(targets[at].Entries, entry)
		entries[at] = append(entries[at], s)
	}
	return targets, entries
}

// identity is the same for two targets that a scan could not tell apart.
func identity(t target.Target) string {
	parts := slices.Concat(
		[]string{string(t.Kind), t.Package, t.Version, t.Bin, t.Path, t.URL, t.Subdir, t.Registry, t.Script},
		t.Extras, t.With, t.EngineArgs, secret.MaskArgs(t.Args))
	for _, f := range t.Flags {
		parts = append(parts, f.Name+"="+f.Value)
	}
	parts = append(parts, t.WithFiles...)
	if dependsOnFolder(t) {
		parts = append(parts, t.Dir)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		parts = append(parts, name+"="+secret.MaskValue(name, t.Env[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Headers)) {
		parts = append(parts, name+":"+t.Headers[name])
	}
	return strings.Join(parts, "\x00")
}

// dependsOnFolder reports whether a target may mean something else in another working folder. A command with
// no script, such as "npm start", may look up any of its plain words there.
func dependsOnFolder(t target.Target) bool {
	return slices.ContainsFunc(t.Args, func(arg string) bool {
		isPlainWord := !strings.HasPrefix(arg, "-") && !filepath.IsAbs(arg)
		return strings.HasPrefix(arg, ".") || arg == "-m" || isPlainWord && t.Traits().Command && t.Script == ""
	})
}
