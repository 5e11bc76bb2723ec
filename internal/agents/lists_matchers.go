package agents

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/homedir"
	"belljar/internal/base/words"
)

// The keys of lists of serverName, serverCommand and serverUrl: in managed settings,
// and in VS Code's own and its policy.
var (
	allowKeys = []string{"allowedMcpServers", "chat.mcp.allowedServers", "ChatAllowedMcpServers"}
	denyKeys  = []string{"deniedMcpServers", "chat.mcp.deniedServers", "ChatDeniedMcpServers"}
)

// rulesIn returns a file's list under one of the keys, or nil. A policy may hold it as JSON in a string.
func rulesIn(c *Config, keys []string) *document.Node {
	list := c.Doc.Root.First(keys...)
	if doc, err := document.Parse("list.json", []byte(list.Value())); list.Is(document.String) && err == nil {
		list = doc.Root
	}
	if !list.Is(document.List) {
		return nil
	}
	return list
}

// byMatchers applies such lists. Claude Code merges the allow lists; Copilot and VS Code require each.
func (inv *Inventory) byMatchers(s *Server, files []*Config) (l listing) {
	merges := s.Config.Client.Lists == "merged"
	onlyManaged := slices.ContainsFunc(files, func(c *Config) bool {
		return c.Level == Managed && c.Doc.Root.Get("allowManagedMcpServersOnly").True()
	})
	var layers []setting
	for _, c := range files {
		if c.Level == Project && !merges {
			continue
		}
		for _, rule := range rulesIn(c, denyKeys).All() {
			if inv.matchesRule(s, rule) {
				l.deniedIn = fmt.Sprintf("%s, line %d", homedir.Short(c.Path), rule.Line)
			}
		}
		switch list := rulesIn(c, allowKeys); {
		case list == nil, onlyManaged && c.Level != Managed, merges && s.Config.Level == Managed:
		case merges && len(layers) > 0:
			layers[0].Node = new(document.Node).Add(layers[0].All()...).Add(list.All()...)
			if c.Level == Managed {
				layers[0].config = c
			}
		default:
			layers = append(layers, setting{list, c})
		}
	}
	own := "serverUrl"
	if s.Transport == "stdio" {
		own = "serverCommand"
	}
	for _, layer := range layers {
		// A name counts only where no rule is of the entry's own kind.
		strict := slices.ContainsFunc(layer.All(), func(rule *document.Node) bool { return rule.Get(own) != nil })
		if !slices.ContainsFunc(layer.All(), func(rule *document.Node) bool {
			return (!strict || rule.Get(own) != nil) && inv.matchesRule(s, rule)
		}) {
			l.missingIn = homedir.Short(layer.config.Path)
		} else if strict && s.Transport == "stdio" {
			l.byCommand = true
		}
	}
	return l
}

// matchesRule compares a rule with an entry, with the variables of both filled in. No value leaves this function.
func (inv *Inventory) matchesRule(s *Server, rule *document.Node) bool {
	e := inv.expander(s, s.dir(), func(string, string) bool { return true })
	fill := func(text string) string { return e.text(text, braces|s.Config.Client.syntax) }
	switch command, pattern := rule.Get("serverCommand"), rule.Get("serverUrl").Value(); {
	case command != nil:
		return s.Transport == "stdio" && slices.EqualFunc(command.Values(), append([]string{s.Command}, s.Args...),
			func(a, b string) bool { return a == b || fill(a) == fill(b) })
	case pattern != "":
		return s.Transport != "stdio" && matchesURL(fill(pattern), fill(s.URL))
	}
	return rule.Get("serverName").Value() == s.Name
}

// matchesURL compares each part alone, so that no wildcard in a host reaches into the path. Hosts are
// compared without case or final dot, a default port may be left out, and a pattern with no path matches any.
func matchesURL(pattern, address string) bool {
	u, err := url.Parse(address)
	scheme, rest, whole := strings.Cut(pattern, "://")
	if err != nil || !whole {
		return words.MatchesWildcard(pattern, address)
	}
	host, path, hasPath := strings.Cut(rest, "/")
	usual, port := map[string]string{"http": "80", "https": "443"}[u.Scheme], ""
	if name, number, err := net.SplitHostPort(host); err == nil {
		host, port = name, number
	} else if strings.HasSuffix(host, "*") {
		port = "*"
	}
	plain := func(name string) string { return strings.TrimSuffix(strings.Trim(strings.ToLower(name), "[]"), ".") }
	return words.MatchesWildcard(strings.ToLower(scheme), u.Scheme) &&
		words.MatchesWildcard(plain(host), plain(u.Hostname())) &&
		words.MatchesWildcard(cmp.Or(port, usual), cmp.Or(u.Port(), usual)) &&
		(!hasPath || words.MatchesWildcard("/"+path, u.RequestURI()))
}
