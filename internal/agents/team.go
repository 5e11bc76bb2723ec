package agents

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// TeamFolder holds a project's policies and pins, to be committed. It is not .belljar, which git is to ignore.
const TeamFolder = ".belljar-policies"

// workspace starts a path from the project in an editor's config.
const workspace = "${workspaceFolder}/"

// ProjectRoot returns the real folder of the project that a config belongs to, or "".
func (c *Config) ProjectRoot() string {
	root := c.Dir
	if c.Level != Project {
		file, _ := filepath.Abs(c.Path)
		l, _ := locateByEnding(filepath.ToSlash(file))
		if root = l.base; c.Level != Other || l.level != Project {
			return ""
		}
	}
	if homedir.IsIn(root) {
		return ""
	}
	return fileio.Real(root)
}

// TeamPolicyFile returns the name of the file in TeamFolder, if an entry's --policy is such a relative path.
func TeamPolicyFile(arg string) string {
	if dir, file := path.Split(path.Clean(strings.TrimPrefix(arg, workspace))); dir == TeamFolder+"/" {
		return file
	}
	return ""
}

// teamPolicy returns the path of the project's policy that an argument names, or "".
func (s *Server) teamPolicy(arg string) string {
	file := TeamPolicyFile(arg)
	if file == "" || s.Config.ProjectRoot() == "" {
		return ""
	}
	return filepath.Join(s.Config.ProjectRoot(), TeamFolder, file)
}

// IsShared reports whether the entry starts under a policy of its project, by a path that holds on any machine.
func (s *Server) IsShared() bool { return s.WrappedBy() != "" && s.WrappedBy() != s.Args[2] }

// spell returns belljar and a policy as the entry is to name them.
func (s *Server) spell(belljar, policy string) (command, file string) {
	file = TeamFolder + "/" + filepath.Base(policy)
	if filepath.Base(filepath.Dir(policy)) != TeamFolder || s.teamPolicy(file) != policy {
		return belljar, policy
	}
	// An editor need not start a server in the project. In a workspace file, the variable has no one meaning.
	if s.Config.Client.syntax&editor != 0 && filepath.Base(s.Config.Path) == "mcp.json" {
		file = workspace + file
	}
	return "belljar", file
}

// LoadProject reads only the configs of the project in a folder.
func LoadProject(m *Machine, root string) *Inventory {
	there := *m
	there.Dir = root
	inv := &Inventory{Machine: &there, seen: map[string]bool{}}
	inv.discover(func(l location) bool { return l.level == Project && l.base == root })
	return inv
}

// AsWritten returns a wrapped entry's arguments after its policy, and a line on all else that it starts the
// server with. Neither depends on the machine. A written secret is masked, and counts by its digest.
func (s *Server) AsWritten() (args []string, settings string) {
	var words, hidden []string
	note := func(raw, masked string) string {
		if raw != masked {
			hidden = append(hidden, raw)
		}
		return masked
	}
	for i, masked := range s.MaskedArgs()[3:] {
		args = append(args, note(s.Args[3+i], masked))
	}
	for _, n := range slices.SortedFunc(slices.Values(s.env), func(a, b *document.Node) int {
		return strings.Compare(a.Key, b.Key)
	}) {
		words = append(words, n.Key+"="+target.Join([]string{note(n.Text, secret.MaskValue(n.Key, n.Text))}))
	}
	for _, name := range slices.Sorted(slices.Values(s.forwarded)) {
		words = append(words, name+"=${"+name+"}")
	}
	for _, key := range []string{"envFile", "cwd"} {
		if value := s.node.Get(key).Value(); value != "" {
			words = append(words, key+" "+target.Join([]string{value}))
		}
	}
	if len(hidden) > 0 {
		words = append(words, fmt.Sprintf("(written secrets %.16x)", sha256.Sum256(fmt.Appendf(nil, "%q", hidden))))
	}
	return args, strings.Join(words, " ")
}

// BeforeWrapping returns what a wrapped entry must have been, for where no backup says. Only its command
// or URL, its transport and its headers are filled in.
func (s *Server) BeforeWrapping() *Server {
	was := &Server{Name: s.Name, Config: s.Config, Project: s.Project, Transport: "stdio", node: s.node, path: s.path}
	if dash := slices.Index(s.Args, "--"); dash >= 0 && dash < len(s.Args)-1 {
		was.Command, was.Args, was.env = s.Args[dash+1], s.Args[dash+2:], s.env
		return was
	}
	was.Transport, was.URL, was.node = "http", s.Args[len(s.Args)-1], &document.Node{Kind: document.Map}
	put := func(into *document.Node, key, text string) {
		into.Add(&document.Node{Kind: document.String, Key: key, Text: text})
	}
	written := &document.Node{Kind: document.Map, Key: "headers"}
	referred := &document.Node{Kind: document.Map, Key: "env_http_headers"}
	if s.section() == "mcp_servers" {
		written.Key = "http_headers"
	}
	urlKey := "url"
	if s.Config.Client.Settings == "gemini" && !slices.Contains(s.Args, "--transport") {
		urlKey = "httpUrl" // to older releases, its url is for SSE
	}
	put(was.node, urlKey, was.URL)
	for i := 3; i < len(s.Args)-1; i++ {
		name, value, _ := strings.Cut(s.Args[i+1], ": ")
		own := slices.IndexFunc(s.env, func(n *document.Node) bool { return "$"+n.Key == value })
		switch token, isBearer := strings.CutPrefix(value, "Bearer "); {
		case s.Args[i] == "--transport":
			was.Transport = s.Args[i+1]
		case s.Args[i] != "--header":
		case own >= 0:
			put(written, name, s.env[own].Text)
		case isBearer:
			put(was.node, "bearer_token_env_var", strings.Trim(token, "${}"))
		default:
			put(referred, name, strings.Trim(value, "${}"))
		}
	}
	for _, headers := range []*document.Node{written, referred} {
		if len(headers.All()) > 0 && s.Config.Client.syntax&doubleBraces != 0 { // as Continue has them
			options := (&document.Node{Kind: document.Map, Key: "requestOptions"}).Add(headers)
			was.node.Add(options)
		} else if len(headers.All()) > 0 {
			was.node.Add(headers)
		}
	}
	if kind := s.node.First("type", "transportType", "transport"); kind.Value() == "local" {
		put(was.node, kind.Key, "remote")
	} else if kind != nil {
		put(was.node, kind.Key, was.Transport)
	}
	return was
}
