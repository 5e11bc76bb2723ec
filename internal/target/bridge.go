package target

import (
	"os"
	"strings"
)

// isBridge reports whether the target is mcp-remote, which only relays stdio to a URL.
func (t *Target) isBridge() bool {
	return t.Kind == NPM && t.Package == "mcp-remote" && t.Registry == "" && len(t.With) == 0 ||
		t.Kind == Command && program(t.Path) == "mcp-remote"
}

// bridged returns the remote server behind a bridge, or the bridge if it names none.
func (c *command) bridged(bridge Target) Target {
	var remote Target
	headers, transport := map[string]string{}, ""
	for i, arg := range bridge.Args {
		switch before := bridge.Args[max(i-1, 0)]; {
		case before == "--header":
			c.addHeader(headers, arg)
		case before == "--transport":
			if only, ok := strings.CutSuffix(arg, "-only"); ok {
				transport = only
			}
		case remote.URL == "" && before != "--resource":
			remote, _ = Endpoint(arg)
		}
	}
	if remote.URL == "" {
		return bridge
	}
	remote.Headers, remote.Transport, remote.Bridge = headers, transport, &bridge
	remote.Dir, remote.Confined, remote.Policy = bridge.Dir, bridge.Confined, bridge.Policy
	return remote
}

// addHeader reads "Name: value", where a bridge fills in ${VARIABLE}, and belljar also a lone $VARIABLE.
func (c *command) addHeader(headers map[string]string, header string) {
	name, value, _ := strings.Cut(header, ":")
	value = strings.TrimSpace(value)
	if strings.Contains(value, "${") || c.confined && strings.HasPrefix(value, "$") {
		value = os.Expand(value, func(name string) string {
			value, _ := c.lookup(name)
			return value
		})
	}
	headers[strings.TrimSpace(name)] = value
}
