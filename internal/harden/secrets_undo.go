package harden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/secret"
	"belljar/internal/secret/store"
	"belljar/internal/target"
)

// movedSecret is a secret that a step took out of the config, as the store then had it.
type movedSecret struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// isRenewed reports whether the user has set one of a step's secrets anew, so that its copy holds a stale one.
func (s step) isRenewed() bool {
	return slices.ContainsFunc(s.Secrets, func(m movedSecret) bool {
		r, err := store.Look(m.Name)
		return err == nil && r.ID != m.ID
	})
}

// putBack writes a step's secrets into the chosen entries, and into any other that no belljar starts any more.
func (h *history) putBack(data, before []byte, s step, chosen func(string) bool) ([]byte, error) {
	config, servers, err := agents.ConfigAt(h.Name).Reread(data)
	if err != nil {
		return nil, err
	}
	doc, wrapped, values := config.Doc, h.wrapped(data), map[string]string{}
	var failed error
	value := func(name string) string {
		if !slices.ContainsFunc(s.Secrets, func(m movedSecret) bool { return m.Name == name }) {
			return secret.Stored(name)
		}
		if _, done := values[name]; !done && failed == nil {
			values[name], failed = store.Get(context.Background(), name)
			if errors.Is(failed, store.ErrMissing) {
				values[name], failed = cmp.Or(h.movedValues(before, s)[name], secret.Stored(name)), nil
			}
		}
		return values[name]
	}
	_, originals, _ := agents.ConfigAt(h.Name).Reread(before)
	for _, server := range servers {
		// An entry that the user has made since, under a policy of their own, stays confined and keeps its references.
		unwrapped := server.WrappedBy() == "" && server.Among(originals) != nil
		if (server.Among(wrapped) != nil || unwrapped) && len(server.StoredSecrets()) > 0 && chosen(server.Name) {
			if doc, err = agents.FillSecrets(doc, server, value); err != nil || failed != nil {
				return nil, fmt.Errorf("%s, line %d: %w", server.Name, server.Line(), cmp.Or(failed, err))
			}
		}
	}
	return doc.Bytes()
}

// movedValues finds a step's secrets in its copy of the config, for when the store has lost them: that
// copy is then the last, and is about to go. It moves them once more, and checks that this gives the same file.
func (h *history) movedValues(before []byte, s step) map[string]string {
	inventory, err := loadConfig(h.Name)
	config, servers, unread := agents.ConfigAt(h.Name).Reread(before)
	if err != nil || unread != nil {
		return nil
	}
	for _, server := range servers {
		names, values := map[string]string{}, map[string]string{}
		doc, err := inventory.MoveSecrets(config.Doc, server, func(_, value string) string {
			if n := len(names); names[value] == "" && n < len(s.Secrets) {
				names[value], values[s.Secrets[n].Name] = s.Secrets[n].Name, value
			}
			return names[value]
		})
		if err != nil {
			continue
		} else if after, _ := doc.Bytes(); digest(after) == s.After {
			return values
		}
	}
	return nil
}

// forgetSecrets takes out of the store what is back in the config, unless the user has set it anew or still
// refers to it. It follows the change to the config, so a kill leaves a secret in both places and never in neither.
func (h *history) forgetSecrets() {
	if !slices.ContainsFunc(h.Steps, func(s step) bool { return len(s.Secrets) > 0 }) {
		return
	}
	inventories, err := Inventories(nil)
	var inUse []string
	for _, inventory := range inventories {
		for _, s := range inventory.Servers {
			inUse = append(inUse, s.StoredSecrets()...)
		}
		for _, c := range inventory.Broken {
			inUse = append(inUse, secret.StoredIn(string(c.Data))...)
		}
	}
	data, unread := fileio.ReadText(h.File, document.MaxSize)
	if inUse = append(inUse, secret.StoredIn(string(data))...); err != nil || unread != nil {
		return
	}
	for _, s := range h.Steps {
		for _, m := range s.Secrets {
			if !slices.Contains(inUse, m.Name) && h.isBack(m.Name) {
				_ = store.Remove(context.Background(), m.Name, m.ID) // it may be gone already
			}
		}
	}
}

// isBack reports whether the config holds a stored secret's value. It does not if the user has deleted its entry.
func (h *history) isBack(name string) bool {
	r, err := store.Look(name)
	if err != nil || r.Source == store.ByRun {
		return false
	}
	value, err := r.Fetch(context.Background())
	data, _ := fileio.Read(realPath(h.Name), document.MaxSize)
	doc, unparsed := document.Parse(h.Name, data)
	return err == nil && unparsed == nil && holds(doc.Root, value)
}

func holds(n *document.Node, value string) bool {
	return n != nil && (strings.Contains(n.Text, value) ||
		slices.ContainsFunc(n.All(), func(item *document.Node) bool { return holds(item, value) }))
}

// noteReferences tells of the references that are left in entries which belljar no longer starts.
func (u *undoer) noteReferences(h *history, data []byte, undone []*agents.Server) {
	_, servers, _ := agents.ConfigAt(h.Name).Reread(data)
	for _, was := range undone {
		if s := was.Among(servers); s != nil {
			for _, name := range s.StoredSecrets() {
				u.done = append(u.done, fmt.Sprintf("%s still has %s, which only belljar fills in; write the secret there.",
					s.Name, secret.Stored(name)))
			}
		}
	}
}

// diagnoseStored finds a reference that would keep an entry from starting. It asks no keychain, and runs nothing.
func diagnoseStored(s *agents.Server, t target.Target) *fault {
	for _, name := range s.StoredSecrets() {
		if _, err := store.Look(name); errors.Is(err, store.ErrMissing) {
			return &fault{what: "its secret " + name + " is not stored", command: "belljar secret set " + name}
		} else if err != nil {
			return &fault{what: err.Error(), command: "belljar secret set " + name}
		}
		if pol, err := policy.Load(policyOf(s, t)); err == nil && !pol.Stored.Has(name) {
			return &fault{what: "it is not granted the stored secret " + name, command: pol.Command("allow", "--stored", name)}
		}
	}
	return nil
}
