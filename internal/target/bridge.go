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
			name, value, _ := strings.Cut(arg, ":")
			headers[strings.TrimSpace(name)] = c.expandBraces(strings.TrimSpace(value))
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

// expandBraces fills in ${NAME}, as the bridge does in its headers.
func (c *command) expandBraces(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return os.Expand(text, func(name string) string {
		value, _ := c.lookup(name)
		return value
	})
}
