package agents

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
)

const maxAuthorities = 8 << 20

// isRouting reports whether a variable names a proxy, or the authorities that TLS trusts.
func isRouting(variable string) bool {
	return words.Split(variable).Holds("proxy", "ca", "cainfo", "cert", "certs", "roots")
}

// Routing returns a line on the proxies and authorities that a project gives an entry by its other files,
// or "". With those it could read what goes to an allowed host, real tokens included.
func (inv *Inventory) Routing(s *Server) string {
	reveals := func(name, value string) bool { return name == fileSecret || isHarmless(name, value) } // only to be hashed
	set := inv.expander(s, s.dir(), reveals).launch().Env
	elsewhere := func(name string) bool { return s.node.Get("env", name) == nil && !slices.Contains(s.forwarded, name) }
	values := map[string][]string{}
	note := func(name, value string, counts bool) {
		if counts {
			values[name] = append(values[name], value)
		}
		if !filepath.IsAbs(value) {
			value = filepath.Join(s.dir(), value)
		}
		if paths.Within(value, s.Config.ProjectRoot()) {
			files, _ := filepath.Glob(filepath.Join(value, "*"))
			for _, file := range append(files, value) {
				if data, err := fileio.Read(file, maxAuthorities); err == nil {
					values[name] = append(values[name], string(data))
				}
			}
		}
	}
	for name, value := range set {
		if isRouting(name) && value != "" {
			note(name, value, elsewhere(name))
		}
	}
	for _, env := range inv.settingsOf(s.Config.Client).all("env") {
		for _, n := range env.All() {
			if env.config.Level == Project && isRouting(n.Key) && n.Text != "" {
				note(n.Key, n.Text, true)
			}
		}
	}
	var line []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		line = append(line, fmt.Sprintf("(the project's %s %.16x)", name, sha256.Sum256(fmt.Appendf(nil, "%q", values[name]))))
	}
	return strings.Join(line, " ")
}
