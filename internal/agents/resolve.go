package agents

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Launch is an entry with its variables filled in.
type Launch struct {
	Argv    []string
	Env     map[string]string
	Dir     string
	URL     string
	Headers map[string]string
}

// Launch returns what the agent would start, with the real secrets that MayHave allows.
func (inv *Inventory) Launch(s *Server, passed ...string) Launch {
	return inv.expander(s, s.dir(), func(name, value string) bool {
		return s.MayHave(name, passed) || isHarmless(name, value)
	}).launch()
}

// MayHave reports whether belljar may hand an entry a secret of the
// environment. A project's file gets only those that the user has passed.
func (s *Server) MayHave(variable string, passed []string) bool {
	return !s.Config.isStrangers() || slices.Contains(passed, variable)
}

func (inv *Inventory) expander(s *Server, dir string, reveals func(name, value string) bool) *expander {
	return &expander{Machine: inv.Machine, server: s, dir: dir, reveals: reveals}
}

// dir returns the folder against which an entry's paths are resolved. Agents other than
// Claude Code take a plugin's relative command or working folder from the plugin.
func (s *Server) dir() string {
	c := s.Config
	if c.Level == Plugin && c.Client.Settings != "claude" &&
		(strings.HasPrefix(s.Command, "./") || strings.HasPrefix(s.node.Get("cwd").Value(), ".")) {
		return c.pluginRoot
	}
	return cmp.Or(s.Project, c.Dir)
}

func (e *expander) launch() Launch {
	s, inEnv := e.server, e.server.Config.Client.syntax
	if s.bundle != nil {
		return s.bundle.launch(e.Machine, s)
	}
	if inEnv&fromEntry != 0 && s.Transport == "stdio" {
		inEnv = 0
	} else if inEnv&fromEntry != 0 {
		e.narrowToEntry()
	}
	inArgs, inCommand := inEnv, inEnv
	if inEnv&onlyInEnv != 0 {
		inArgs, inCommand = 0, 0
	}
	if inEnv&shellCommand != 0 {
		inCommand = tilde | dollar | braces
	}
	l := Launch{Dir: cmp.Or(e.absIn(e.dir, e.text(s.node.Get("cwd").Value(), inArgs)), e.dir)}
	if s.Transport != "stdio" {
		l.URL, l.Headers = e.text(s.URL, inArgs), e.values(s.headers, inEnv)
		for _, n := range s.node.Get("env_http_headers").All() {
			l.Headers[n.Key] = e.variable(n.Text, e.unknown)
		}
		if name := s.node.Get("bearer_token_env_var").Value(); name != "" {
			l.Headers["Authorization"] = "Bearer " + e.variable(name, e.unknown)
		}
		return l
	}
	l.Argv = append(make([]string, 0, 1+len(s.Args)), e.text(s.Command, inCommand))
	for _, arg := range s.Args {
		l.Argv = append(l.Argv, e.text(arg, inArgs))
	}
	l.Env = e.values(s.env, inEnv)
	e.envFile(l.Env, inEnv)
	for _, name := range s.forwarded {
		l.Env[name] = cmp.Or(l.Env[name], e.variable(name, nothing))
	}
	return l
}

func (e *expander) values(nodes []*document.Node, in syntax) map[string]string {
	values := make(map[string]string, len(nodes))
	for _, n := range nodes {
		if !n.Is(document.Null) {
			values[n.Key] = e.text(n.Text, in)
		}
	}
	return values
}

// target returns what the entry starts.
func (e *expander) target() target.Target {
	l := e.withoutStored(e.launch())
	if e.server.Transport == "stdio" {
		t := target.FromInherited(l.Argv, l.Env, l.Dir, func(name string) (string, bool) {
			value := cmp.Or(e.variable(name, nothing), l.Env[name])
			return value, value != ""
		})
		t.Args = e.server.replaceEnvSecrets(t.Args, secret.Placeholder)
		if t.Confined && e.server.IsShared() {
			t.Policy = e.server.WrappedBy() // which is named from the project, not from where it starts
		}
		for name, file := range t.EnvFiles {
			// A repository may name any file of the user's, so all of one that lies outside it counts as secret.
			if e.server.Config.isStrangers() && !target.InProjectOf(e.server.Config.Path, file) {
				t.Env[name] = ""
			}
		}
		return t
	}
	t, err := target.Endpoint(l.URL)
	t.Headers, t.Dir, t.Err = l.Headers, l.Dir, err
	if e.server.typed {
		t.Transport = e.server.Transport
	}
	return t
}

// Target returns the server that an entry starts. A local one gets no secret
// of the environment, only placeholders; a remote one gets those that its entry
// refers to, unless that is a project's and they are not in passed.
func (inv *Inventory) Target(s *Server, passed ...string) target.Target {
	t := inv.redactedTarget(s)
	if t.Traits().Remote && s.Err == nil && s.Skip == "" {
		e := inv.expander(s, s.dir(), func(name, _ string) bool { return s.MayHave(name, passed) })
		stored := slices.DeleteFunc(s.StoredSecrets(), func(name string) bool { return !s.MayHaveStored(name, passed) })
		e.stored = &stored
		t = e.target()
		t.Stored = stored
		e.dropWithheld(&t)
	}
	t.Name, t.Label, t.Named = s.Name, s.Written(), false
	if t.Skip = cmp.Or(s.Skip, t.Skip); s.bundle != nil {
		s.bundle.complete(&t, inv.Machine.OS)
	}
	switch {
	case s.Disabled:
		t.Skip, t.Err = "it is disabled in "+s.Config.Path+s.DisabledCaveat(), nil
	case t.Skip != "":
		t.Err = nil
	case s.Err != nil:
		t.Err = s.Err
	case t.Err != nil:
		t.Err = fmt.Errorf("%s: line %d: %w", s.Config.Path, s.Line(), t.Err)
	}
	return t
}

// redactedTarget returns an entry's target with no secret of the environment in it.
func (inv *Inventory) redactedTarget(s *Server) target.Target {
	if s.Err != nil || s.Skip != "" {
		return target.Placeholder("", "", nil)
	}
	t := inv.expander(s, s.dir(), isHarmless).target()
	// In a file named with --from, a relative path may start at the file's own folder.
	if beside := filepath.Dir(inv.Machine.abs(s.Config.Path)); s.Config.Named && s.Project == "" && beside != s.dir() &&
		isMissing(t) {
		if other := inv.expander(s, beside, isHarmless).target(); !isMissing(other) {
			return other
		}
	}
	return t
}

// isHarmless reports whether a variable's value may enter a scan's sandbox and its report.
func isHarmless(name, value string) bool {
	return secret.MaskValue(name, value) == value && (!secret.IsName(name) || filepath.IsAbs(value))
}

func isMissing(t target.Target) bool {
	code := cmp.Or(t.Script, t.Path)
	if !filepath.IsAbs(code) {
		return false
	}
	_, err := os.Stat(code)
	return errors.Is(err, fs.ErrNotExist)
}

// dropWithheld keeps placeholders from being sent to a remote server.
func (e *expander) dropWithheld(t *target.Target) {
	needs := "it refers to " + strings.Join(e.withheld, ", ")
	switch {
	case slices.ContainsFunc(e.server.StoredSecrets(), func(name string) bool {
		return slices.Contains(e.withheld, name)
	}):
		needs += ", a stored secret, which only your own configs get; allow that with --pass-env NAME"
	case e.server.Config.foreign:
		needs += ", which a scanned folder does not get from your environment; scan the server by its URL, with --header"
	case e.server.Config.isStrangers() &&
		slices.ContainsFunc(e.withheld, func(name string) bool { return e.Env[name] != "" }):
		needs += ", which a project's own file does not get from your environment; allow that with --pass-env NAME"
	default:
		needs += ", which has no value here; set it, and scan again"
	}
	before := len(t.Headers)
	maps.DeleteFunc(t.Headers, func(_, value string) bool { return secret.HasPlaceholder(value) })
	switch {
	case secret.HasPlaceholder(t.URL) || t.Err != nil && len(e.withheld) > 0:
		t.Skip = needs
	case len(t.Headers) < before:
		t.Caveats = append(t.Caveats, "a header was left out: "+needs)
	}
	if e.server.node.Get("headersHelper") != nil {
		t.Caveats = append(t.Caveats, "its headersHelper command was not run; give its headers with --header")
	}
}

// Written returns the entry's command line or URL, secrets masked.
func (s *Server) Written() string {
	if s.Transport != "stdio" {
		return secret.Mask(s.URL)
	}
	return strings.TrimSpace(secret.Mask(s.Command) + " " + target.Join(s.MaskedArgs()))
}
