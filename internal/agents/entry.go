package agents

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// Entries describes each of Servers, in their order, with no secret in it.
func (inv *Inventory) Entries() []evidence.Entry {
	entries := make([]evidence.Entry, len(inv.Servers))
	tokens := make([][]token, len(inv.Servers))
	Each(len(entries), func(i int) { entries[i], tokens[i] = inv.entry(inv.Servers[i]) })
	holders := tokenHolders{}
	for i := range entries {
		holders.add(&entries[i], tokens[i])
	}
	holders.markShared()
	return entries
}

// entry describes a server, and returns the tokens that it holds while it is in use.
func (inv *Inventory) entry(s *Server) (evidence.Entry, []token) {
	e := evidence.Entry{
		Name: s.Name, Agent: s.Config.Client.Name, File: s.Config.Path, Line: s.Line(),
		Level: string(s.Config.Level), Project: s.Project,
		Transport: s.Transport, Command: secret.Mask(s.Command), Args: s.MaskedArgs(),
		EnvKeys: s.envKeys(), URL: secret.Mask(s.URL), Disabled: s.Disabled,
	}
	if s.Err != nil {
		e.Error = new(s.Err.Error())
	}
	t := inv.redactedTarget(s)
	setup := &evidence.Setup{Remedies: evidence.Remedies(s.Config.Client.Remedies), Idle: s.Err != nil || s.Skip != ""}
	if setup.Remedies.Refer = s.referAdvice(); t.Err == nil && !setup.Idle {
		e.Starts = t.String()
	}
	switch {
	case t.Confined:
		e.ConfinedBy, e.Policy = "belljar", t.Policy
	case t.Traits().Container:
		e.ConfinedBy = "container"
	case s.sandboxed:
		e.ConfinedBy = "agent"
	}
	if s.Transport == "stdio" && !setup.Idle && !t.Confined && !t.Traits().Container {
		e.Inherits = slices.DeleteFunc(slices.Clone(s.inherits), func(name string) bool { return slices.Contains(e.EnvKeys, name) })
	}
	tokens := inv.tokens(s, t)
	for _, token := range tokens {
		if !slices.Contains(e.Given, token.Text) {
			e.Given = append(e.Given, token.Text)
		}
		// A secret in the file is exposed even while its server is off.
		if token.Written || !s.Disabled {
			setup.Tokens = append(setup.Tokens, token.GivenToken)
		}
	}
	if e.Setup = setup; s.Disabled || setup.Idle {
		return e, nil
	}
	inv.inspect(s, t, setup)
	return e, tokens
}

// mention places text on the line of the argument that holds it, or else on the entry's.
func (s *Server) mention(text, note string) evidence.Mention {
	at := cmp.Or(s.node.First("command", "cmd"), s.urlNode(), s.node)
	if i := slices.IndexFunc(s.args.All(), func(n *document.Node) bool { return strings.Contains(n.Text, text) }); i >= 0 {
		at = s.args.All()[i]
	}
	return evidence.Mention{Text: secret.Mask(text), Note: note, File: s.Config.Path, Line: at.Line}
}
