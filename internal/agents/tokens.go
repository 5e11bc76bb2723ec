package agents

import (
	"maps"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// token is a secret that an entry hands over.
type token struct {
	evidence.GivenToken
	identity string // the same for entries that share it; empty if it cannot be shared
}

// tokens finds the secrets that are written in an entry, and those that it refers to.
func (inv *Inventory) tokens(s *Server, t target.Target) []token {
	found := s.storedTokens()
	at := s.node
	written := func(name, value string) string {
		m := s.mention(value, "")
		if m.Text = name; at != s.node {
			m.Line = at.Line
		}
		found = append(found, token{evidence.GivenToken{Mention: m, Written: true, Broad: secret.Broad(value)}, value})
		return value
	}
	secret.ReplaceArgs(append([]string{s.Command, s.URL}, s.Args...), written)
	for _, at = range slices.Concat(s.env, s.headers, s.node.First("auth", "oauth", "settings").All()) {
		secret.Replace(at.Key, at.Text, written)
	}

	referred := func(name, value string) string {
		if value != "" || slices.ContainsFunc(found, func(t token) bool { return t.Text == name }) {
			return value
		}
		m := s.mention(name, "")
		if i := slices.IndexFunc(s.env, func(n *document.Node) bool { return strings.Contains(n.Text, name) }); i >= 0 {
			m.Line = s.env[i].Line
		}
		// What the agent asks the user for goes by the variable that it is put in.
		for _, n := range s.env {
			if strings.HasPrefix(n.Text, "${input:") && t.Env[n.Key] == secret.Placeholder(name) {
				m.Text, m.Line = n.Key, n.Line
			}
		}
		given := evidence.GivenToken{Mention: m, Broad: secret.Broad(inv.Machine.Env[name])}
		found = append(found, token{given, inv.identityOf(s, name)})
		return ""
	}
	if t.Bridge != nil {
		t = *t.Bridge
	}
	for _, text := range slices.Concat(t.Args, []string{t.URL}, sortedValues(t.Env), sortedValues(t.Headers)) {
		if secret.HasPlaceholder(text) {
			secret.Replace("", text, referred)
		}
	}
	if s.node.Get("envFile") != nil { // whose secrets are read without their values
		for _, name := range slices.Sorted(maps.Keys(t.Env)) {
			if t.Env[name] == "" && secret.IsName(name) {
				referred(name, "")
			}
		}
	}
	return found
}

// identityOf tells apart the secrets that entries refer to: by the variable's value or, if
// the agent may have a value that belljar does not see, by its name.
func (inv *Inventory) identityOf(s *Server, variable string) string {
	value, set := inv.Machine.Env[variable]
	if set {
		if secret.MaskValue(variable, value) == value {
			return "" // it is empty, or a word such as "none"
		}
		return value
	}
	texts := append([]string{s.Command, s.URL}, s.Args...)
	for _, n := range slices.Concat(s.env, s.headers) {
		texts = append(texts, n.Text)
	}
	hasDefault := func(text string) bool { return secret.HasDefault(text, variable) }
	if variable == fileSecret || slices.ContainsFunc(texts, hasDefault) {
		return ""
	}
	return "$" + variable
}

// writtenEnv returns the entry's variables as its file has them.
func (s *Server) writtenEnv() map[string]string {
	env := make(map[string]string, len(s.env))
	for _, n := range s.env {
		env[n.Key] = n.Text
	}
	return env
}

// replaceEnvSecrets replaces the values of the entry's secret variables in its arguments.
func (s *Server) replaceEnvSecrets(args []string, with func(name string) string) []string {
	return secret.ReplaceRepeats(args, s.writtenEnv(), with)
}

// MaskedArgs returns the arguments with each secret as ****.
func (s *Server) MaskedArgs() []string { return secret.MaskCommand(s.Args, s.writtenEnv()) }

func sortedValues(m map[string]string) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Values(m))
}
