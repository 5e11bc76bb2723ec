package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/run/scripts"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// protectEntries keeps a confined agent from changing what any agent's servers and hooks are, run or get.
// Most of that lies out of its reach. This finds what does not.
func (s *session) protectEntries(v *view) error {
	a := s.Agent
	a.findWritable(v)
	a.limits = offLimits{Fixed: map[string]string{}, Secrets: slices.Concat(a.hidden, slices.Sorted(maps.Keys(a.standIns)))}
	for _, dir := range a.inventory.Machine.Files(a.client, a.shares()...) {
		a.limits.Shared = append(a.limits.Shared, fileio.Real(dir.Path))
	}
	for _, c := range a.inventory.Configs {
		a.freeze(c.Path)
	}
	for _, e := range a.entries {
		for _, file := range []string{e.policy.Path, e.policy.LockPath(), e.command} {
			if filepath.IsAbs(file) {
				a.freeze(file)
			}
		}
		a.fixGrants(e)
	}
	before := len(a.limits.Frozen)
	a.protectCode()
	a.limits.Code = a.limits.Frozen[before:]
	s.reportCode(v)
	s.reportSecrets(v)
	v.limit(a.limits)
	text, _ := json.Marshal(a.limits)
	return fileio.Write(a.limitsFile(), text, 0o600)
}

func (a *Agent) findWritable(v *view) {
	a.writable = slices.Clone(v.saves)
	for _, g := range v.grants {
		if g.write {
			a.writable = append(a.writable, g.source)
		}
	}
	for _, m := range v.mounts {
		if m.Mode == sandbox.Writable {
			a.writable = append(a.writable, m.Source)
		}
	}
	for _, e := range a.entries {
		for _, text := range e.policy.Write.Values() {
			if e.offered {
				a.writable = append(a.writable, realAsFarAsExists(policy.Expand(text, e.project(), a.inventory.Machine.Home)))
			}
		}
	}
}

func (a *Agent) canChange(path string) bool {
	return paths.Within(filepath.Clean(path), a.writable...) || paths.Within(realAsFarAsExists(path), a.writable...)
}

// freeze makes a path read-only, and keeps the links on the way to it as they are.
func (a *Agent) freeze(path string) {
	a.fix(path)
	if path = realAsFarAsExists(path); a.canChange(path) && !paths.Within(a.project, path) && !paths.Within(path, a.limits.Frozen...) {
		a.limits.Frozen = append(a.limits.Frozen, path)
	}
}

// fix keeps the agent from making a path lead elsewhere. A server would get, or run, what a link there leads to.
func (a *Agent) fix(path string) {
	if path = filepath.Clean(path); a.canChange(path) {
		resolved := realAsFarAsExists(path)
		a.limits.Fixed[path], a.limits.Fixed[resolved] = resolved, resolved
		a.limits.Fixed[filepath.Join(realAsFarAsExists(filepath.Dir(path)), filepath.Base(path))] = resolved
	}
}

// checkFixed does the same, too late, where no rules decide the agent's calls.
func (a *Agent) checkFixed() error {
	for path, was := range a.limits.Fixed {
		if now := realAsFarAsExists(path); now != was {
			return fmt.Errorf("%s has become a link to %s since the agent started; check it, and start the agent again", path, now)
		}
	}
	return nil
}

func (a *Agent) fixGrants(e entry) {
	p, home := &e.policy, a.inventory.Machine.Home
	a.fix(e.dir)
	for _, text := range slices.Concat(pathsOf(p), p.Keep.Values(), p.Use.Values()) {
		if path := policy.Expand(text, e.project(), home); filepath.IsAbs(path) {
			a.fix(path)
		}
	}
	// `run` also grants paths that flags name, or that the user has added to the entry.
	texts := slices.Clone(e.args)
	for _, name := range p.Env.Values() {
		texts = append(texts, e.env[name])
	}
	for i, text := range texts {
		if i > 0 && slices.Contains([]string{"--read", "--write", "--save", "--use"}, texts[i-1]) && filepath.IsLocal(text) {
			text = "./" + strings.TrimPrefix(text, policy.Project)
		}
		for _, path := range pathsIn(text, e.dir, home) {
			a.fix(path)
		}
	}
}

func (a *Agent) protectCode() {
	inv := a.inventory
	for _, e := range a.entries {
		if e.found != "" && a.canChange(e.found) {
			a.freeze(e.found)
		}
	}
	for _, server := range inv.Servers {
		if server.Transport == "stdio" && server.Err == nil && server.Skip == "" {
			on := *server
			on.Disabled = false // it may be turned on again
			a.protectServer(inv.Target(&on))
		}
	}
	for _, c := range inv.Configs {
		for _, line := range inv.Commands(c) {
			for _, file := range scripts.Named(line, c.Dir, func(name string) string { return inv.Variable(c, name) }) {
				a.protectScript(file)
			}
		}
	}
}

func (a *Agent) protectServer(t target.Target) {
	for _, volume := range t.Volumes() {
		a.fix(volume.Host)
	}
	for _, file := range t.EnvFiles {
		a.freeze(file)
		a.limits.Secrets = append(a.limits.Secrets, fileio.Real(file))
	}
	for _, file := range t.WithFiles {
		a.freeze(file)
	}
	if t.Traits().Package && !t.Traits().Python && !t.Confined {
		// npx prefers a package of the project's, and obeys the project's settings.
		for _, name := range []string{".npmrc", "node_modules/" + t.Package, "node_modules/.bin/" + cmp.Or(t.Bin, filepath.Base(t.Package))} {
			a.freeze(filepath.Join(t.Dir, name))
		}
	}
	if module := pythonModule(t); module != "" {
		// Python looks for it in the working folder first.
		a.freeze(filepath.Join(t.Dir, module))
		a.freeze(filepath.Join(t.Dir, module+".*"))
	}
	if t.Err != nil || t.Path == "" {
		return // its code is in belljar's cache, or in an engine
	}
	program := t.Path
	if !filepath.IsAbs(program) && (!t.Traits().Command || strings.Contains(program, "/")) {
		program = filepath.Join(t.Dir, program)
	}
	code, starts := []string{program}, []string{t.Wrapper, t.Script}
	if t.Traits().Command {
		if plan, err := acquire.Locate(context.Background(), t, acquire.Options{Offline: true, ForRun: true}); err == nil {
			code, starts = append(append(code, plan.Command[0]), plan.Code...), append(starts, plan.Entry)
		}
	}
	for _, file := range starts {
		if file != "" && !fileio.IsDir(file) {
			a.protectScript(file)
		}
	}
	for _, path := range append(code, filepath.SplitList(t.Env["PYTHONPATH"]+":"+t.Env["NODE_PATH"])...) {
		if filepath.IsAbs(path) {
			a.protectFolder(path, starts)
		}
	}
}

// protectFolder protects a server's program, or the folder of its code, and the packages installed for that.
func (a *Agent) protectFolder(path string, starts []string) {
	if venv := filepath.Dir(filepath.Dir(path)); fileio.Exists(venv, "pyvenv.cfg") {
		path = venv
	}
	if !paths.Within(a.project, fileio.Real(path)) {
		a.freeze(path)
		return
	}
	// The server is part of the project, which the agent is there to change. Only what the server loads is protected.
	for _, name := range []string{"package.json", "pyproject.toml", "uv.lock", ".venv", "venv"} {
		if fileio.Exists(path, name) {
			a.freeze(filepath.Join(path, name))
		}
	}
	known := false
	for _, file := range starts {
		if known = known || file != "" && !fileio.IsDir(file); file != "" && !paths.Within(a.project, filepath.Dir(fileio.Real(file))) {
			a.freeze(filepath.Dir(file))
		}
	}
	if !known { // it is built from its source
		for _, name := range []string{"src", "cmd", "internal", "go.mod", "go.sum", "Cargo.toml", "Cargo.lock", "*.go", "*.py"} {
			a.freeze(filepath.Join(path, name))
		}
	}
}

func (a *Agent) protectScript(file string) {
	if !a.canChange(file) {
		return
	}
	a.fix(file)
	loaded := scripts.Loaded(fileio.Real(file), a.project, a.canChange)
	for _, path := range loaded.Paths {
		a.freeze(path)
	}
	a.limits.Names = append(a.limits.Names, loaded.Names...)
}
