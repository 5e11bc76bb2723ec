package agents

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
)

const maxAuthorities = 8 << 20

// projectVariables returns the variables that a project's settings set for all that an agent starts.
func (inv *Inventory) projectVariables(c *Client) (variables []*document.Node) {
	for _, env := range inv.settingsOf(c).all("env") {
		if env.config.Level == Project {
			variables = append(variables, env.All()...)
		}
	}
	return variables
}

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
	for _, n := range inv.projectVariables(s.Config.Client) {
		if isRouting(n.Key) && n.Text != "" {
			note(n.Key, n.Text, true)
		}
	}
	var line []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		line = append(line,
			fmt.Sprintf("(the project's %s %.16x)", name, sha256.Sum256(fmt.Appendf(nil, "%q", values[name]))))
	}
	return strings.Join(line, " ")
}

// steersBelljar reports whether a variable decides what belljar takes for approved, or where it keeps that.
func steersBelljar(variable string) bool {
	variable = strings.ToUpper(variable)
	return strings.HasPrefix(variable, "BELLJAR_") && !strings.HasPrefix(variable, headerVariable) ||
		slices.Contains([]string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}, variable)
}

// SteersBelljar returns a variable that steers belljar and that a project sets for one of its entries, or "".
func (inv *Inventory) SteersBelljar(s *Server) string {
	set := inv.expander(s, s.dir(), isHarmless).launch().Env
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(name string) bool {
		return slices.Contains(s.forwarded, name) && s.node.Get("env", name) == nil // its value is the user's
	})
	for _, n := range inv.projectVariables(s.Config.Client) {
		names = append(names, n.Key)
	}
	if at := slices.IndexFunc(names, steersBelljar); at >= 0 {
		return names[at]
	}
	return ""
}
