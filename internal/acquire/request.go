package acquire

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/walls"
	"belljar/internal/secret"
)

func (p *draft) request() fetch.Request {
	t := p.target
	req := fetch.Request{
		Ecosystem: p.ecosystemName, Name: cmp.Or(t.Package, t.Name), Version: t.Version, Extras: t.Extras, With: t.With,
		Manager: p.manager, Tree: t.Tree, Dependencies: t.Dependencies,
		Offline: p.opts.Offline, Static: p.opts.Static, Refresh: p.opts.Refresh, ForRun: p.opts.ForRun,
	}
	if t.Script == "" {
		req.Digest = p.opts.Digest // otherwise it is that of the script
	}
	return req
}

// configure sets up the package manager. A project is built without the settings in its own folder.
func (p *draft) configure(eco fetch.Ecosystem, isPackage bool) (err error) {
	p.ecosystemName = eco.Name()
	req := p.request()
	if req.Settings = p.settings(); !isPackage {
		req.Name = ""
	}
	p.manager, err = eco.Configure(req)
	return err
}

// settings returns what the target tells its package manager, and how far that is trusted.
func (p *draft) settings() fetch.Settings {
	t := p.target
	s := fetch.Settings{
		Runner: t.Runner, Flags: slices.Clone(t.Flags), Env: maps.Clone(t.Env), Dir: t.Dir, Source: t.Wrapper,
	}
	// uv reads those only after its own settings.
	maps.DeleteFunc(s.Env, func(name, _ string) bool { return t.EnvFiles[name] != "" })
	isUsers := func(e evidence.Entry) bool { return e.Level == "user" || e.Level == "managed" }
	for _, e := range t.Entries {
		if e.Level == "project" || e.Level == "plugin" {
			s.Source = e.File
		}
	}
	if s.Source != "" || len(t.Entries) == 0 ||
		slices.ContainsFunc(t.Entries, func(e evidence.Entry) bool { return !isUsers(e) }) {
		return s
	}
	cwd, _ := os.Getwd()
	s.Everywhere = t.Dir == cwd && slices.ContainsFunc(t.Entries, func(e evidence.Entry) bool { return e.Project == "" })
	for name, value := range s.Env {
		s.Env[name] = withSecrets(value)
	}
	for i := range s.Flags {
		s.Flags[i].Value = withSecrets(s.Flags[i].Value)
	}
	return s
}

// withSecrets fills in the user's variables that an entry of their own refers to. A scan's server
// gets canaries for those, but a registry needs the real sign-in.
func withSecrets(text string) string {
	if !secret.HasPlaceholder(text) {
		return text
	}
	env := os.Environ()
	// The longest name first, since one placeholder may start with another.
	slices.SortFunc(env, func(a, b string) int { return strings.IndexByte(b, '=') - strings.IndexByte(a, '=') })
	var pairs []string
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); secret.Holds(name, value) || secret.IsName(name) {
			pairs = append(pairs, secret.Placeholder(name), value)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// chooseWall puts off the choice of a wall until one is needed.
func (p *draft) chooseWall(ctx context.Context) func() (sandbox.Wall, error) {
	return func() (sandbox.Wall, error) {
		if p.opts.Wall != nil {
			return p.opts.Wall, nil
		}
		return walls.Choose(ctx, p.opts.WallName)
	}
}
