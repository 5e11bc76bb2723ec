package agents

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"belljar/internal/document"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// token is a secret that an entry hands over, with its value or, where that is
// unknown, its variable.
type token struct {
	evidence.GivenToken
	value string
}

// tokens finds the secrets that are written in an entry, and those that it refers to.
func (inv *Inventory) tokens(s *Server, t target.Target) []token {
	var found []token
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
		value = inv.Machine.Env[name]
		found = append(found, token{evidence.GivenToken{Mention: m, Broad: secret.Broad(value)}, cmp.Or(value, "$"+name)})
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
	return found
}

func sortedValues(m map[string]string) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Values(m))
}

// holder is one server's use of a token.
type holder struct {
	name, starts string
	token        *evidence.GivenToken
}

// tokenHolders lists the holders of each token.
type tokenHolders map[string][]holder

func (h tokenHolders) add(e *evidence.Entry, tokens []token) {
	for i, t := range tokens {
		h[t.value] = append(h[t.value], holder{e.Name, e.Starts, &e.Setup.Tokens[i]})
	}
}

// maxShared bounds the names that are kept of a token's other holders.
const maxShared = 8

// markShared notes who else holds each token. One server that several agents start shares nothing.
func (h tokenHolders) markShared() {
	for _, holders := range h {
		for _, one := range holders {
			for _, other := range holders {
				if len(one.token.SharedWith) == maxShared {
					break
				}
				if other.name != one.name && other.starts != one.starts && !slices.Contains(one.token.SharedWith, other.name) {
					one.token.SharedWith = append(one.token.SharedWith, other.name)
				}
			}
		}
	}
}
