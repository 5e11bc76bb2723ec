package harden

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
)

// takeBack returns a config's content without the wrappers that harden put around the chosen entries.
// With whole, which says that those are all, it gives the very bytes where nothing was edited since.
func (h *history) takeBack(dir string, data []byte, chosen func(string) bool, hooks []wrappedEntry,
	whole bool) (_ []byte, exact bool, err error) {
	var before []byte
	for _, s := range slices.Backward(h.Steps) {
		switch before, err = h.before(dir, s); {
		case err != nil:
			return nil, false, err
		case whole && digest(data) == s.After && !s.isRenewed() || bytes.Equal(data, before):
			data = before
		case len(s.Secrets) > 0:
			if data, err = h.putBack(data, before, s, chosen); err != nil {
				return nil, false, fmt.Errorf("%s was left as it is, since a secret cannot be put back: %w", h.Name, err)
			}
		default:
			if data, err = unwrap(h.Name, data, before, s.Entries, chosen); err != nil {
				return nil, false, fmt.Errorf("%s was edited since, and was left as it is: %w; its backups are in %s", h.Name,
					err, dir)
			}
			ofStep := slices.DeleteFunc(slices.Clone(hooks), func(hook wrappedEntry) bool {
				return !slices.ContainsFunc(s.Entries, func(e wrappedEntry) bool { return e.Policy == hook.Policy })
			})
			if data, err = unwrapHooks(h.Name, data, ofStep); err != nil {
				return nil, false, fmt.Errorf("%w; its backups are in %s", err, dir)
			}
		}
	}
	return data, bytes.Equal(data, before), nil
}

// wrapped returns the entries of a config's content that still start under a policy that harden gave them.
func (h *history) wrapped(data []byte) []*agents.Server {
	_, servers, _ := agents.ConfigAt(h.Name).Reread(data)
	return slices.DeleteFunc(servers, func(s *agents.Server) bool {
		return !slices.ContainsFunc(h.Steps, func(st step) bool {
			return slices.ContainsFunc(st.Entries, func(e wrappedEntry) bool { return e.Policy == s.WrappedBy() })
		})
	})
}

// unwrap takes one step's entries out of their wrappers, in a file that has changed since.
func unwrap(name string, data, before []byte, entries []wrappedEntry, chosen func(string) bool) ([]byte, error) {
	_, originals, err := agents.ConfigAt(name).Reread(before)
	if err != nil {
		return nil, err
	}
	config, servers, err := agents.ConfigAt(name).Reread(data)
	if err != nil {
		return nil, err
	}
	doc := config.Doc
	for _, s := range servers {
		if original := originalOf(s, originals, entries); original != nil && chosen(s.Name) {
			if doc, err = agents.Unwrap(doc, s, original); err != nil {
				return nil, fmt.Errorf("%s, line %d: %w", s.Name, s.Line(), err)
			}
		}
	}
	return doc.Bytes()
}

// originalOf finds what an entry was before a step wrapped it. One that was
// renamed since is known by its policy.
func originalOf(s *agents.Server, originals []*agents.Server, entries []wrappedEntry) *agents.Server {
	at := slices.IndexFunc(entries, func(e wrappedEntry) bool { return e.Policy == s.WrappedBy() })
	if at < 0 {
		return nil
	}
	if same := s.Among(originals); same != nil {
		if same.WrappedBy() != "" {
			return nil // an earlier step's, or the user's own
		}
		return same
	}
	for _, original := range originals {
		if original.Name == entries[at].Name && original.Project == entries[at].Project {
			return original
		}
	}
	return nil
}

// returnStates returns the state of entries that are about to be unwrapped.
func (u *undoer) returnStates(config string, entries []*agents.Server) error {
	inventory, err := loadConfig(config)
	if len(entries) == 0 || err != nil {
		return nil // nothing is started from it
	}
	p := &Plan{inventory: inventory, belljar: "belljar"}
	for _, entry := range entries {
		s := entry.Among(inventory.Servers)
		if s == nil {
			continue
		}
		seen := *s
		seen.Command, seen.Disabled = p.belljar, false
		t, env := inventory.Target(&seen), p.environment(s)
		pol, err := policy.Load(s.WrappedBy())
		if err != nil {
			pol = policy.Policy{Name: strings.TrimSuffix(filepath.Base(s.WrappedBy()), ".toml")}
		}
		for i, kept := range pol.Keep {
			if pol.Root() != "" && strings.HasPrefix(kept.Value, policy.Project) {
				pol.Keep[i].Value = policy.Expand(kept.Value, pol.Root(), "")
			}
		}
		said, err := returnState(t, pol, func(name string) string { return env[name] })
		if u.done = append(u.done, said...); err != nil {
			return fmt.Errorf("the state of %s could not be returned, so %s was left as it is: %w; close your "+
				"agents, and try again",
				s.Name, config, err)
		}
	}
	return nil
}
