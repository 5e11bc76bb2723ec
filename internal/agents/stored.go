package agents

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/secret/store"
	"belljar/internal/target"
)

// StoredSecrets returns the names of the stored secrets that an entry refers to.
func (s *Server) StoredSecrets() []string {
	texts := append([]string{s.URL}, s.Args...)
	for _, n := range slices.Concat(s.env, s.headers) {
		texts = append(texts, n.Text)
	}
	return secret.StoredIn(texts...)
}

// MayHaveStored reports whether an entry's own word is enough for it to get a stored secret. Any
// file but the user's own may be a stranger's, and gets only those that the user has passed.
func (s *Server) MayHaveStored(name string, passed []string) bool {
	return s.Config.Level == User || slices.Contains(passed, name)
}

// CanMoveSecrets reports whether harden can move an entry's secrets, once it has confined that. In a
// project's file they may be the team's, and no one else has this user's store.
func (s *Server) CanMoveSecrets() bool {
	c := s.Config
	return c.Level == User || c.Level == Other && c.ProjectRoot() == "" && s.Transport == "stdio" &&
		!slices.ContainsFunc(s.env, func(n *document.Node) bool { return strings.HasPrefix(n.Key, headerVariable) })
}

// withoutStored gives a launch what stands in for each stored secret. It fetches none.
func (e *expander) withoutStored(l Launch) Launch {
	fill := func(text string) string {
		return secret.FillStored(text, func(name string) string {
			switch {
			case e.stored == nil:
				return likeStored(name)
			case slices.Contains(*e.stored, name):
				return secret.Stored(name)
			}
			return e.unknown(name)
		})
	}
	for i, arg := range l.Argv {
		l.Argv[i] = fill(arg)
	}
	for _, values := range []map[string]string{l.Env, l.Headers} {
		for name, value := range values {
			values[name] = fill(value)
		}
	}
	l.URL = fill(l.URL)
	return l
}

// likeStored returns a made-up value of a stored secret's kind.
func likeStored(name string) string {
	if r, err := store.Look(name); err == nil && r.Like != "" {
		return r.Like
	}
	return secret.Like("")
}

// storedTokens returns the stored secrets that an entry hands over.
func (s *Server) storedTokens() (found []token) {
	for _, name := range s.StoredSecrets() {
		m := s.mention(secret.Stored(name), "")
		m.Text = name
		for _, n := range slices.Concat(s.env, s.headers) {
			if strings.Contains(n.Text, secret.Stored(name)) {
				m.Text, m.Line = s.meaningOf(n.Key), n.Line
			}
		}
		found = append(found, token{
			evidence.GivenToken{Mention: m, Broad: secret.Broad(likeStored(name))}, secret.Stored(name),
		})
	}
	return found
}

// referAdvice says how to get a written secret out of an entry.
func (s *Server) referAdvice() string {
	if !s.CanMoveSecrets() || s.Disabled {
		return s.Config.Client.Remedies.Refer
	}
	words := []string{"belljar", "harden", "--move-secrets"}
	if s.Config.Named {
		words = append(words, "--from", s.Config.Path)
	}
	return "move it out with '" + target.Join(words) + "'; otherwise " + s.Config.Client.Remedies.Refer
}

// meaningOf returns the header that a bridge's variable carries, or else the variable's own name.
func (s *Server) meaningOf(variable string) string {
	for _, arg := range s.Args {
		if header, ok := strings.CutSuffix(arg, ": $"+variable); ok && strings.HasPrefix(variable, headerVariable) {
			return header
		}
	}
	return variable
}

// MoveSecrets puts a reference in the place of each secret that is written in a wrapped entry. name
// is given the secret with the variable, header or flag that it goes by, and returns its name in the store.
func (inv *Inventory) MoveSecrets(doc *document.Document, s *Server, name func(as, value string) string,
) (*document.Document, error) {
	if s.WrappedBy() == "" {
		return nil, errors.New("only belljar fills in a stored secret, and it does not start this entry")
	}
	e, syntax := inv.expander(s, s.dir(), isHarmless), s.Config.Client.syntax
	var holder []string
	move := func(as, value string) string {
		// The agent would have changed it on its way, or it is the default in one of the agent's references.
		inDefault := slices.ContainsFunc(holder, func(text string) bool {
			before, _, found := strings.Cut(text, value)
			return found && strings.Contains(before[strings.LastIndexByte(before, '}')+1:], "${")
		})
		if value == "" || inDefault || e.text(value, syntax) != value || syntax&dollar != 0 && strings.Contains(value, "$") {
			return value
		}
		return secret.Stored(name(as, value))
	}
	variable := func(key, text string) string {
		if holder = []string{text}; secret.HasPlaceholder(text) {
			return text
		}
		return secret.Replace(s.meaningOf(key), text, move)
	}
	return s.editTexts(doc, variable, func(args []string) []string {
		if holder = args; slices.ContainsFunc(args, secret.HasPlaceholder) {
			return args
		}
		policy := slices.Index(args, "--policy") + 2
		own := s.replaceEnvSecrets(args[policy:], func(key string) string {
			return move(key, s.env[slices.IndexFunc(s.env, func(n *document.Node) bool { return n.Key == key })].Text)
		})
		return slices.Concat(args[:policy], secret.ReplaceArgs(own, move))
	})
}

// FillSecrets puts what with returns in the place of each reference to a stored secret in a local entry.
func FillSecrets(doc *document.Document, s *Server, with func(name string) string) (*document.Document, error) {
	if s.Transport != "stdio" || s.Err != nil {
		return doc, nil
	}
	return s.editTexts(doc, func(_, text string) string { return secret.FillStored(text, with) },
		func(args []string) []string {
			for i, arg := range args {
				args[i] = secret.FillStored(arg, with)
			}
			return args
		})
}

// editTexts changes the strings among a local entry's variables and arguments.
func (s *Server) editTexts(doc *document.Document, variable func(key, text string) string,
	arguments func([]string) []string) (*document.Document, error) {
	e, envKeys := &rewriter{doc: doc, path: s.path}, []string{"command", "env"}
	if n := s.node.First("env", "envs", "environment"); n != nil {
		envKeys = []string{n.Key}
	}
	for _, n := range s.env {
		if !n.Is(document.String) {
			continue
		} else if text := variable(n.Key, n.Text); text != n.Text {
			e.set(document.NewString(text), "", slices.Concat(envKeys, []string{n.Key})...)
		}
	}
	_, argKeys := s.commandKeys()
	nodes := s.node.Get(argKeys...).All()
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = n.Text
	}
	for i, text := range arguments(texts) {
		if text != nodes[i].Text && nodes[i].Is(document.String) {
			e.set(document.NewString(text), "", slices.Concat(argKeys, []string{strconv.Itoa(i)})...)
		}
	}
	return e.doc, e.err
}
