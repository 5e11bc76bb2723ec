package agents

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/homedir"
	"belljar/internal/base/pathpattern"
)

// An agent's allow and deny lists can match on an entry's command or URL, which wrapping changes.

// listing is what an agent's lists make of an entry. The zero value lets it start.
type listing struct {
	deniedIn  string // a file and line
	missingIn string // the file of an allow list that does not have it
	byCommand bool   // an allow list names this very command
}

// ListConflict says why the agent's lists do not let before be replaced by after, its wrapped form, and
// what to do. It is empty if they do. stops says that the agent starts before, and would not start after.
func (inv *Inventory) ListConflict(before, after *Server) (reason string, stops bool) {
	client := before.Config.Client
	if client.Lists == "" {
		return "", false
	}
	files, err := inv.listFiles(before)
	if err != nil {
		return fmt.Sprintf("%s's lists of servers cannot be read: %v", client.Name, err), false
	}
	judge := inv.byMatchers
	if client.Lists == "requirements" {
		judge = byRequirements
	}
	switch was, now := judge(before, files), judge(after, files); {
	case was.deniedIn != "":
		return fmt.Sprintf("%s denies it (%s), and does not recognise it behind belljar; remove the entry",
			client.Name, was.deniedIn), false
	case now.deniedIn != "":
		return fmt.Sprintf("%s denies it behind belljar (%s); have that rule removed", client.Name, now.deniedIn), true
	case was.missingIn != "" && (now.missingIn != "" || !now.byCommand):
		return fmt.Sprintf("it is not on %s's allow list (%s); remove the entry, or have it added there",
			client.Name, was.missingIn), false
	case now.missingIn != "":
		return fmt.Sprintf("%s's allow list (%s) has it only without belljar; have this put there: %s",
			client.Name, now.missingIn, after.ruleToAllow()), true
	}
	return "", false
}

func (s *Server) ruleToAllow() string {
	if s.Config.Client.Lists == "requirements" {
		return fmt.Sprintf("mcp_servers.%q.identity.command = %q", s.Name, s.Command)
	}
	words := []string{fmt.Sprintf("%q", s.Command)}
	for _, arg := range s.MaskedArgs() {
		words = append(words, fmt.Sprintf("%q", arg))
	}
	return `{"serverCommand": [` + strings.Join(words, ", ") + "]}"
}

// listFiles returns the files that can hold lists for an entry, also if its own config is the only one that was named.
func (inv *Inventory) listFiles(s *Server) ([]*Config, error) {
	m, client := *inv.Machine, s.Config.Client
	m.Dir = s.dir()
	key := client.Name + "\x00" + m.Dir
	all := inv.lists[key]
	if all == nil {
		all = &Inventory{Machine: &m, seen: map[string]bool{}}
		all.discover(func(l location) bool { return l.client == client && l.level != Plugin })
		for _, place := range client.ListFiles {
			for _, pattern := range pathpattern.Expand(place.Path) {
				if base, rest := m.base(client, pattern); base != "" && place.HoldsOn(m.OS) {
					all.addListFile(&Config{Path: m.absIn(base, rest), Client: client, Level: Managed})
				}
			}
		}
		if inv.lists == nil {
			inv.lists = map[string]*Inventory{}
		}
		inv.lists[key] = all
	}
	for _, c := range all.Broken {
		if c.Level == Managed {
			return nil, c.Err
		}
	}
	return all.Configs, nil
}

func (inv *Inventory) addListFile(c *Config) {
	if c.Err = c.read(); c.Err == nil {
		inv.Configs = append(inv.Configs, c)
	} else if !errors.Is(c.Err, fs.ErrNotExist) {
		inv.Broken = append(inv.Broken, c)
	}
}

// byRequirements applies Codex's requirements.toml, which must name each server and its command or URL.
func byRequirements(s *Server, files []*Config) (l listing) {
	for _, c := range files {
		required := c.Doc.Root.Get("mcp_servers")
		// A plugin's servers have lists of their own, by the plugin's name in its marketplace.
		if !strings.HasSuffix(c.Path, "requirements.toml") || required == nil || s.Config.Level == Plugin {
			continue
		}
		identity := required.Get(s.Name, "identity")
		command := identity.Get("command")
		switch {
		case s.Transport != "stdio" && identity.Get("url") != nil && matchesValue(identity.Get("url"), s.URL):
		case s.Transport == "stdio" && (command.Value() == s.Command || command.Get("executable").Value() == s.Command &&
			slices.EqualFunc(command.Get("args").All(), s.Args, matchesValue)):
			l.byCommand = true
		default:
			l.missingIn = homedir.Short(c.Path)
		}
	}
	return l
}

func matchesValue(rule *document.Node, value string) bool {
	switch rule.Get("match").Value() {
	case "exact":
		return rule.Get("value").Value() == value
	case "prefix":
		return strings.HasPrefix(value, rule.Get("value").Value())
	case "regex":
		matched, _ := regexp.MatchString(`\A(?:`+rule.Get("expression").Value()+`)\z`, value)
		return matched
	}
	return rule.Is(document.String) && rule.Text == value
}
