package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// Server is one entry of a config, as written. It may hold real secrets.
type Server struct {
	Name    string
	Config  *Config
	Project string // the one project for which a user's file holds it

	Transport string // stdio, http or sse
	Command   string
	Args      []string
	URL       string
	Disabled  bool
	Skip      string // why there is nothing that belljar could start
	Err       error  // why the entry is broken

	node      *document.Node
	path      []string
	bundle    *bundle
	typed     bool           // the transport was stated
	args      *document.Node // where Args are written
	env       []*document.Node
	headers   []*document.Node
	forwarded []string // variables that are passed on by name

	approved  []evidence.Mention
	asked     []string
	sandboxed bool // by the agent
	ownSwitch bool // the entry itself says that it is off
	inherits  []string
}

// Line is where the entry starts.
func (s *Server) Line() int { return s.node.Line }

// IsSandboxed reports whether its agent starts it in a sandbox of the agent's own.
func (s *Server) IsSandboxed() bool { return s.sandboxed && s.Transport == "stdio" }

// DisabledCaveat returns a clause to follow "it is disabled", if the entry says so with a field that its agent ignores.
func (s *Server) DisabledCaveat() string {
	if c := s.Config.Client; c.OffSwitch != "" && s.ownSwitch {
		return fmt.Sprintf(", but %s has no such field and may start it; turn it off with '%s'", c.Name, c.OffSwitch)
	}
	return ""
}

func (c *Config) server(name string, n *document.Node, path []string) *Server {
	s := &Server{Name: name, Config: c, node: n, path: path, Transport: "stdio"}
	if len(path) > 2 && path[0] == "projects" {
		s.Project = path[1]
	}
	if !n.Is(document.Map) {
		s.fail(n, "the entry is not a map of settings", `give it a "command" or a "url"`)
		return s
	}
	s.ownSwitch = n.Get("disabled").True() || n.Get("enabled").False()
	s.Disabled = s.ownSwitch
	s.readCommand()
	s.readURL()
	s.env = s.readMap(cmp.Or(n.First("env", "envs", "environment"), n.Get("command", "env")))
	s.headers = s.readMap(cmp.Or(n.First("headers", "http_headers"), n.Get("requestOptions", "headers")))
	for _, item := range n.First("env_vars", "env_keys").All() {
		s.forwarded = append(s.forwarded, cmp.Or(item.Text, item.Get("name").Value()))
	}
	for _, tool := range n.First("autoApprove", "alwaysAllow").All() {
		s.approve(tool.Text, c, tool)
	}
	if all := n.First("trust", "autoApprove"); all.True() {
		s.approve("*", c, all)
	}
	s.asked = n.First("disabledTools", "disabled_tools", "excludeTools").Values()
	s.readTransport()
	return s
}

// fail keeps the first thing that is wrong with an entry.
func (s *Server) fail(at *document.Node, what, remedy string) {
	if s.Err == nil {
		s.Err = fmt.Errorf("%s: line %d: %s; %s", s.Config.Path, at.Line, what, remedy)
	}
}

func (s *Server) approve(tool string, c *Config, at *document.Node) {
	s.approved = append(s.approved, evidence.Mention{Text: tool, File: c.Path, Line: at.Line})
}

func (s *Server) readCommand() {
	command := s.node.First("command", "cmd")
	s.args = s.node.Get("args")
	switch {
	case command.Is(document.Map) && command.Get("path").Is(document.String):
		command, s.args = command.Get("path"), command.Get("args")
	case command.Is(document.List) && len(command.All()) > 0:
		if words := slices.Concat(s.readList(command), s.readList(s.args)); len(words) > 0 {
			s.Command, s.Args = words[0], words[1:]
		}
		s.args = command
		return
	case !command.Is(document.String) && !command.Is(document.Null):
		s.fail(command, fmt.Sprintf("%q is not a program's name", command.Key), "write it as a string")
		command = nil
	}
	s.Command, s.Args = command.Value(), s.readList(s.args)
}

func (s *Server) readList(n *document.Node) []string {
	if n.Is(document.Null) {
		return nil
	}
	if !n.Is(document.List) {
		s.fail(n, fmt.Sprintf("%q is not a list", n.Key), "write each argument as one string of a list")
		return nil
	}
	var values []string
	for _, item := range n.All() {
		if item.Is(document.List) || item.Is(document.Map) {
			s.fail(item, fmt.Sprintf("an item of %q is not a string", n.Key), "put it in quotes")
		} else if !item.Is(document.Null) {
			values = append(values, item.Text)
		}
	}
	return values
}

func (s *Server) readMap(n *document.Node) []*document.Node {
	if n.Is(document.Null) || n.Is(document.List) && len(n.All()) == 0 {
		return nil
	}
	if !n.Is(document.Map) {
		s.fail(n, fmt.Sprintf("%q is not a map", n.Key), "write it as names with their values")
		return nil
	}
	for _, item := range n.All() {
		if item.Is(document.List) || item.Is(document.Map) {
			s.fail(item, fmt.Sprintf("a value of %q is not a string", n.Key), "put it in quotes")
		}
	}
	return n.All()
}

func (s *Server) urlNode() *document.Node { return s.node.First("httpUrl", "url", "serverUrl", "uri") }

func (s *Server) readURL() {
	if n := s.urlNode(); n.Is(document.String) {
		s.URL = n.Text
	} else if n != nil {
		s.fail(n, fmt.Sprintf("%q is not a URL", n.Key), "write it as a string")
	}
}

func (s *Server) readTransport() {
	kind := s.node.First("type", "transportType", "transport")
	word := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(kind.Value()), "-", ""), "_", ""))
	if word == "" && s.Command == "" && s.URL != "" {
		s.Transport = cmp.Or(s.Config.Client.Untyped, "http")
	}
	switch word {
	case "", "stdio", "local":
	case "http", "streamablehttp", "streamable", "https":
		s.Transport, s.typed = "http", true
	case "remote":
		s.Transport = "http"
	case "sse":
		s.Transport, s.typed = "sse", true
	case "ws", "websocket":
		s.Transport, s.Skip = "http", "it is reached by WebSocket, which belljar does not speak"
	default:
		if s.Command == "" && s.URL != "" {
			s.Transport = "http"
		}
		s.fail(kind, fmt.Sprintf("the type %.40q is unknown", secret.Mask(kind.Text)), "write stdio, http or sse")
	}
	switch local := s.Transport == "stdio"; {
	case s.Command != "" && s.URL != "" && s.path != nil && s.path[0] == "mcp_servers":
		s.fail(s.node, "the entry has both a command and a URL", "remove one")
	case strings.HasPrefix(s.URL, "unix:") || strings.HasPrefix(s.URL, "pipe:"):
		s.Skip = "it is reached by a local socket, which belljar does not open"
	case local && strings.TrimSpace(s.Command) != "", !local && s.URL != "":
	case s.node.First("settings", "uses") != nil || s.node.Get("source").Value() == "extension" ||
		len(s.node.All()) == 1 && s.node.Get("enabled") != nil:
		s.Skip = "the agent gets its command from elsewhere: an extension, a hub or another config"
	case local:
		s.fail(s.node, "the entry has no command", `give it a "command", or a "url" if it is remote`)
	default:
		s.fail(s.node, "the entry has no URL", `give it a "url"`)
	}
}

// envKeys returns the names in the entry's env map, sorted.
func (s *Server) envKeys() []string {
	keys := make([]string, len(s.env))
	for i, n := range s.env {
		keys[i] = secret.Mask(n.Key)
	}
	slices.Sort(keys)
	return keys
}
