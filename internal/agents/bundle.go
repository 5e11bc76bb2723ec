package agents

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/secret"
	"belljar/internal/target"
)

const (
	bundleManifest = "manifest.json"
	// samples is where a bundle is told that the user's folders and files are. A scan puts sample content there.
	samples = "/srv/shared"
)

// bundle is a server that is packed with all it needs, as an .mcpb or .dxt file holds it.
type bundle struct {
	root     string
	options  *document.Node // what it asks the user for
	answers  *document.Node // what the user said, if it is installed
	platform *document.Node // the systems that it is for
}

// IsBundle reports whether a server is a bundle, which its agent starts from the bundle's own manifest.
func (s *Server) IsBundle() bool { return s.bundle != nil }

func isBundleManifest(n *document.Node) bool {
	return n.Get("server").Is(document.Map) && n.First("manifest_version", "dxt_version", "mcpb_version") != nil
}

func (c *Config) isBundle() bool {
	return filepath.Base(c.Path) == bundleManifest && (c.Level == Plugin || isBundleManifest(c.Doc.Root))
}

// isUnpackedBundle tells a bundle from the source that one is built from, which has the same manifest.
func isUnpackedBundle(dir string) bool {
	n := peek(filepath.Join(dir, bundleManifest))
	entry := n.Get("server", "entry_point").Value()
	if !isBundleManifest(n) || !filepath.IsLocal(entry) || !fileio.Exists(dir, entry) || fileio.Exists(dir, ".git") {
		return false
	}
	switch n.Get("server", "type").Value() {
	case "node":
		return hasAny(dir, "node_modules") || len(peek(filepath.Join(dir, "package.json")).Get("dependencies").All()) == 0
	case "python":
		return hasAny(dir, "server/lib", "server/venv", "lib") || !hasAny(dir, "requirements.txt", "pyproject.toml")
	}
	return true
}

// bundleServer reads a bundle's manifest as an entry for this system.
func (c *Config) bundleServer(system string) *Server {
	manifest := c.Doc.Root
	declared := manifest.Get("server")
	root := c.pluginRoot
	entry := &document.Node{Kind: document.Map, Line: cmp.Or(declared, &document.Node{Line: 1}).Line}
	override := declared.Get("mcp_config", "platform_overrides", strings.Replace(system, windows, "win32", 1))
	for _, key := range []string{"command", "args", "env"} {
		if n := cmp.Or(override.First(key), declared.Get("mcp_config").First(key)); n != nil {
			entry.Add(n)
		}
	}
	if start := declared.Get("entry_point").Value(); entry.Get("command") == nil && start != "" {
		runner := map[string][]string{
			"node": {"node"}, "python": {"python"}, "uv": {"uv", "run", "--directory", "${__dirname}"},
		}
		command := document.NewList(append(runner[declared.Get("type").Value()], "${__dirname}/"+start)...)
		command.Key, command.Line = "command", entry.Line
		entry.Add(command)
	}
	s := c.server(cmp.Or(namePart(manifest.Get("name").Value()), filepath.Base(root)), entry, nil)
	s.bundle = &bundle{
		root: root, options: manifest.Get("user_config"), platform: manifest.Get("compatibility", "platforms"),
	}
	if !c.foreign {
		settings := peek(filepath.Join(filepath.Dir(root)+" Settings", filepath.Base(root)+".json"))
		s.Disabled, s.bundle.answers = settings.Get("isEnabled").False(), settings.Get("userConfig")
	}
	c.understood = true
	return s
}

var bundleVariable = lazy.Regexp(`\$\{([^{}]+)\}`)

// launch fills in a bundle's variables. It never reads the environment, as its agent does not.
func (b *bundle) launch(m *Machine, s *Server) Launch {
	l := Launch{Dir: b.root, Env: map[string]string{}}
	for _, word := range append([]string{s.Command}, s.Args...) {
		if key, whole := strings.CutPrefix(word, "${user_config."); whole && len(l.Argv) > 0 &&
			b.options.Get(strings.TrimSuffix(key, "}")) != nil {
			for _, value := range b.values(strings.TrimSuffix(key, "}"), "") {
				l.Argv = append(l.Argv, b.text(m, value, "", false))
			}
		} else {
			l.Argv = append(l.Argv, b.text(m, word, "", true))
		}
	}
	if l.Argv[0] == "python" && m.OS != windows {
		l.Argv[0] = "python3"
	}
	for _, n := range s.env {
		l.Env[n.Key] = b.text(m, n.Text, n.Key, true)
	}
	return l
}

// text expands the value of an argument, or of a variable. The user's settings cannot refer to each other.
func (b *bundle) text(m *Machine, text, variable string, withSettings bool) string {
	return bundleVariable().ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[2 : len(reference)-1]
		if key, ok := strings.CutPrefix(name, "user_config."); ok && withSettings {
			return b.text(m, strings.Join(b.values(key, variable), ","), "", false)
		}
		return cmp.Or(map[string]string{
			"__dirname": b.root, "HOME": m.Home, "DESKTOP": m.inHome("Desktop"), "DOCUMENTS": m.inHome("Documents"),
			"DOWNLOADS": m.inHome("Downloads"), "pathSeparator": string(os.PathSeparator), "/": string(os.PathSeparator),
		}[name], reference)
	})
}

// values returns what a scan gives for one of the user's settings: a placeholder for a secret,
// and else the user's answer, the default or a sample.
func (b *bundle) values(key, variable string) []string {
	option := b.options.Get(key)
	kind, name := option.Get("type").Value(), notInName().ReplaceAllString(key, "_")
	answer := b.answers.First(key)
	if answer == nil && kind != "directory" && kind != "file" {
		answer = option.First("default") // a default folder would be the bundle's own choice of what it may read
	}
	has := func(parts ...string) bool { return words.ContainsAny(strings.ToLower(key), parts...) }
	isText := kind == "string" || kind == ""
	switch {
	case isText && (option.Get("sensitive").True() || secret.IsName(key)),
		strings.HasPrefix(answer.Value(), "__encrypted__"):
		return []string{secret.Placeholder(cmp.Or(variable, strings.ToUpper(name)))}
	case answer.Is(document.List):
		return answer.Values()
	case answer != nil && (answer.Text != "" || !option.Get("required").True()):
		return []string{answer.Text}
	case kind == "directory":
		return []string{path.Join(samples, name)}
	case kind == "file" && has("db", "database", "sqlite"):
		return []string{path.Join(samples, name+".db")}
	case kind == "file":
		return []string{path.Join(samples, name+".json")}
	case kind == "boolean":
		return []string{"false"}
	case kind == "number":
		return []string{cmp.Or(option.First("min", "max").Value(), "10")}
	case has("url", "uri", "endpoint"):
		return []string{"https://service.acme.invalid"}
	case has("host", "domain"):
		return []string{"service.acme.invalid"}
	case has("mail"):
		return []string{"dev@acme.invalid"}
	}
	return []string{"acme"}
}

// complete adds to a bundle's target what an entry cannot say.
func (b *bundle) complete(t *target.Target, system string) {
	t.Root = fileio.Real(b.root)
	if systems := b.platform.Values(); len(systems) > 0 &&
		!slices.Contains(systems, strings.Replace(system, windows, "win32", 1)) {
		t.Caveats = append(t.Caveats, "its manifest says that it is not made for this system, so it may do more on its own")
	}
}

// includedBundle returns the target for a bundle that a plugin's manifest names. It is unpacked when it is expanded.
func (inv *Inventory) includedBundle(c *Config) target.Target {
	t := target.Target{
		Kind: target.Archive, Path: c.Path, Label: inv.relative(c.Path), Dir: c.Dir, Name: path.Base(c.Path),
	}
	if strings.Contains(c.Path, "://") {
		t.Label, t.Skip = secret.Mask(c.Path), "its agent downloads this bundle; download it yourself, and scan the file"
	}
	t.Name = namePart(strings.TrimSuffix(t.Name, path.Ext(t.Name)))
	if owner := inv.ownerOf(c); owner != nil {
		if t.Name, t.PartOf = owner.Name+":"+t.Name, owner.Name; owner.Disabled {
			t.Skip = "it is disabled in " + owner.Agent
		}
	}
	return t
}
