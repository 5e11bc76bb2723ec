package run

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/run/homestate"
	"belljar/internal/run/outside"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

// belljarInside is where a confined agent finds belljar by its name alone.
const belljarInside = "/run/belljar/bin/belljar"

var notAlphanumeric = lazy.Regexp(`[^a-zA-Z0-9]`)

// addAgentsHome lays out the private home: the agent's own state, and the parts of the user's that it gets.
func (s *session) addAgentsHome(v *view) error {
	a := s.Agent
	c, machine := a.client.Confined, a.inventory.Machine
	for _, g := range v.grants {
		if homedir.IsIn(g.source) {
			return fmt.Errorf("a confined agent has a home of its own, so %s cannot be granted; grant folders in it", g.source)
		}
	}
	v.private = homestate.Private(homestate.Home(s.stateDir()))
	for _, file := range machine.Files(a.client, c.State...) {
		v.private = append(v.private, file.Usual)
	}
	for _, dir := range machine.Files(a.client, a.shares()...) {
		if err := os.MkdirAll(dir.Path, 0o700); err != nil {
			return fmt.Errorf("making a folder for the agent's conversations: %w", err)
		}
		at := filepath.Join(v.home, dir.Usual)
		v.mounts = append(v.mounts, sandbox.Mount{Source: fileio.Real(dir.Path), Target: at, Mode: sandbox.Writable})
		v.shared = append(v.shared, slashed(at))
	}
	for _, file := range machine.Files(a.client, c.Reads...) {
		// Its configs name these by their real paths, where a variable has moved them.
		v.showAdded(file.Path, filepath.Join(v.home, file.Usual))
		v.showAdded(file.Path, file.Path)
	}
	for _, path := range slices.Concat(machine.ManagedFolders(a.client), a.named) {
		if !slices.Contains(a.hidden, fileio.Real(path)) {
			v.showAdded(path, path)
		}
	}
	return nil
}

// shares fills in the project: the working folder, and the top of its repository, by which memories are kept.
func (a *Agent) shares() (patterns []string) {
	projects := []string{a.project}
	if r, ok := gitrepo.Around(a.project); ok {
		projects = append(projects, r.Top)
	}
	for _, pattern := range a.client.Confined.Shares {
		for _, dir := range projects {
			// A longer name is shortened in a way of the agent's own, and then stays private.
			if name := notAlphanumeric().ReplaceAllString(dir, "-"); len(name) <= 200 || !strings.Contains(pattern, "PROJECT") {
				patterns = append(patterns, strings.ReplaceAll(pattern, "PROJECT", name))
			}
		}
	}
	return slices.Compact(patterns)
}

// showAdded shows, read-only, what the user has added to an agent, and what the links near its top lead to.
func (v *view) showAdded(path, inside string) {
	show := func(source, at string) {
		v.obey(source) // or the next start would show what a link in its place leads to
		shown := slices.ContainsFunc(v.mounts, func(m sandbox.Mount) bool { return m.Live && paths.Within(at, m.Target) })
		if fileio.Exists(source) && !shown && !v.shows(at) && !homedir.IsIn(source) && !holdsCredentials(source) {
			v.mounts = append(v.mounts, sandbox.Mount{Source: source, Target: at, Live: true})
		}
	}
	show(fileio.Real(path), inside)
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if to := fileio.Real(filepath.Join(path, entry.Name())); entry.Type() == os.ModeSymlink && !IsSensitive(to) {
			show(to, to)
		}
	}
}

// addWayOut shows the socket, and this program wherever an entry looks for it.
func (s *session) addWayOut(v *view) {
	a := s.Agent
	v.mounts = append(v.mounts, sandbox.Mount{Source: a.exit.Path, Target: outside.Socket, Live: true})
	v.sockets, v.path = append(v.sockets, outside.Socket), slices.Insert(v.path, 0, filepath.Dir(belljarInside))
	places := []string{belljarInside}
	for _, e := range a.entries {
		if e.offered && e.refusal == nil && filepath.IsAbs(e.command) {
			places = append(places, filepath.Clean(e.command))
		}
	}
	slices.Sort(places)
	for _, path := range slices.Compact(places) {
		if v.grantFor(path) == nil && (!v.shows(path) || !v.shows(fileio.Real(path))) {
			v.mounts = append(v.mounts, sandbox.Mount{Source: fileio.Real(a.self), Target: path})
		}
	}
	maps.Copy(v.variables, a.client.Confined.Sets)
	// Agents run their commands in the user's shell, and want bash or zsh.
	shell := os.Getenv("SHELL")
	if !filepath.IsAbs(shell) || !v.shows(shell) || !v.shows(fileio.Real(shell)) {
		shell = ""
	}
	v.variables["SHELL"] = cmp.Or(shell, "/bin/sh")
}

// addAgentsRules completes the rules of a view.
func (s *session) addAgentsRules(v *view) {
	r := v.rules
	r.StandIns = s.Agent.shownStandIns(v)
	for i, area := range r.Areas {
		// It saves a file such as ~/.claude.json through a lock and a twin beside it.
		r.Areas[i].Twins = area.Access == filerule.Own && filepath.Dir(area.Path) == v.home && filepath.Ext(area.Path) == ".json"
		r.Areas[i].NoLinks = slices.Contains(v.shared, area.Path)
	}
}
