package agents

import (
	"cmp"
	"errors"
	"slices"

	"belljar/internal/agents/document"
)

// headerVariable starts the names of the variables that carry a bridged server's
// headers, which other users could read on a command line.
const headerVariable = "BELLJAR_HEADER_"

// Reread returns the config and its entries as they are in data.
func (c *Config) Reread(data []byte) (*Config, []*Server, error) {
	now := &Config{
		Path: c.Path, Client: c.Client, Level: c.Level, Named: c.Named, Dir: c.Dir, Data: data, pluginRoot: c.pluginRoot,
	}
	var err error
	if now.Doc, err = document.Parse(c.Path, data); err != nil {
		return nil, nil, c.errorAt(err)
	}
	servers, err := now.servers()
	return now, servers, err
}

// ConfigAt returns a config that Reread will read by its shape.
func ConfigAt(path string) *Config {
	return &Config{Path: path, Client: unknownClient(), Level: Other, Named: true}
}

// Among returns the entry's counterpart in another reading of its file, or nil.
func (s *Server) Among(servers []*Server) *Server {
	for _, other := range servers {
		if other.Name == s.Name && other.Project == s.Project && other.section() == s.section() {
			return other
		}
	}
	return nil
}

// Equal reports whether two entries say the same.
func (s *Server) Equal(other *Server) bool { return other != nil && document.Equal(s.node, other.node) }

func (s *Server) section() string {
	if len(s.path) == 0 {
		return ""
	}
	return s.path[0]
}

// rewriter applies edits to one entry until one fails.
type rewriter struct {
	doc  *document.Document
	path []string
	err  error
}

func (e *rewriter) at(keys []string) []string { return slices.Concat(e.path, keys) }

func (e *rewriter) set(value *document.Node, after string, keys ...string) {
	if e.err == nil {
		e.doc, e.err = e.doc.Set(e.at(keys), value, after)
	}
}

func (e *rewriter) delete(keys ...string) {
	if e.err == nil {
		e.doc, e.err = e.doc.Delete(e.at(keys))
	}
}

func (e *rewriter) prepend(values []string, after string, keys ...string) {
	if e.err == nil {
		e.doc, e.err = e.doc.Prepend(e.at(keys), values, after)
	}
}

func (e *rewriter) dropFirst(n int, keys ...string) {
	if e.err == nil {
		e.doc, e.err = e.doc.DropFirst(e.at(keys), n)
	}
}

// commandKeys returns where a local entry keeps its program and its arguments.
// Where one list holds both, program is nil.
func (s *Server) commandKeys() (program, args []string) {
	switch command := s.node.First("command", "cmd"); {
	case command.Is(document.List):
		return nil, []string{command.Key}
	case command.Is(document.Map):
		return []string{command.Key, "path"}, []string{command.Key, "args"}
	default:
		return []string{command.Key}, []string{"args"}
	}
}

// Wrap rewrites an entry to start through "belljar run" under a policy. doc is
// the entry's document, or one made from it by wrapping others.
func (inv *Inventory) Wrap(
	doc *document.Document, s *Server, belljar, policy string, flags ...string,
) (*document.Document, error) {
	if !s.node.Is(document.Map) {
		return nil, errors.New("it is a bare command line; move it under mcpServers")
	}
	e := &rewriter{doc: doc, path: s.path}
	belljar, policy = s.spell(belljar, policy)
	run := append([]string{"run", "--policy", policy}, flags...)
	if s.Transport != "stdio" {
		if err := s.checkBridgeable(inv.redactedTarget(s).URL); err != nil {
			return nil, err
		}
		s.bridge(e, belljar, run)
		return e.doc, e.err
	}
	program, args := s.commandKeys()
	if program == nil {
		e.prepend(slices.Concat([]string{belljar}, run, []string{"--"}), "", args...)
		return e.doc, e.err
	}
	command := s.Command
	if s.Config.Client.syntax&shellCommand != 0 {
		// This client expands a command, but not an argument.
		command = inv.expander(s, s.dir(), isHarmless).launch().Argv[0]
	}
	e.set(document.NewString(belljar), "", program...)
	e.prepend(append(run, "--", command), program[len(program)-1], args...)
	return e.doc, e.err
}

// WrappedBy returns the policy under which Wrap has put an entry, or "". A project's is given in full.
func (s *Server) WrappedBy() string {
	if s.Err == nil && len(s.Args) > 3 && s.Args[0] == "run" && s.Args[1] == "--policy" {
		return cmp.Or(s.teamPolicy(s.Args[2]), s.Args[2])
	}
	return ""
}

// Repoint makes a wrapped entry start belljar by another path.
func Repoint(doc *document.Document, s *Server, belljar string) (*document.Document, error) {
	e := &rewriter{doc: doc, path: s.path}
	switch program, args := s.commandKeys(); {
	case s.Command == belljar:
	case program == nil:
		e.dropFirst(1, args...)
		e.prepend([]string{belljar}, "", args...)
	default:
		e.set(document.NewString(belljar), "", program...)
	}
	return e.doc, e.err
}

// Unwrap takes back what Wrap did to an entry, and keeps what the user has
// changed in it since. original is the entry as it was before.
func Unwrap(doc *document.Document, s, original *Server) (*document.Document, error) {
	e := &rewriter{doc: doc, path: s.path}
	if original.Transport != "stdio" {
		return s.unbridge(e, original)
	}
	wrapper := slices.Index(s.Args, "--") + 1
	if wrapper == 0 || wrapper == len(s.Args) {
		return nil, errors.New("its command is no longer after --")
	}
	program, args := s.commandKeys()
	if program == nil {
		e.dropFirst(1+wrapper, args...)
		return e.doc, e.err
	}
	command := document.NewString(s.Args[wrapper])
	if was := original.node.Get(program...); was.Value() == command.Text {
		command = was
	}
	e.set(command, "", program...)
	switch was := original.node.Get(args...); {
	case wrapper+1 < len(s.Args) || !was.Is(document.Null):
		e.dropFirst(wrapper+1, args...)
	case was == nil:
		e.delete(args...)
	default:
		e.set(was, "", args...)
	}
	return e.doc, e.err
}
