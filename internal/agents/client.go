// Package agents finds, reads and rewrites the configs of coding agents.
package agents

import (
	"slices"
	"sync"

	"belljar/internal/catalog"
)

// Client is a coding agent of the catalogue, with the names in its entry resolved.
type Client struct {
	*catalog.Agent
	syntax syntax
	// apply applies the settings outside an entry that bear on it. It may be nil.
	apply func(s *Server, settings settings)
}

// Clients returns every known client. A new one is an entry in the catalogue's agents.toml.
var Clients = sync.OnceValue(func() (clients []*Client) {
	for i := range catalog.Agents() {
		a := &catalog.Agents()[i]
		c := &Client{Agent: a, apply: applierNamed(a.Settings)}
		for _, name := range a.Syntax {
			c.syntax |= syntaxNamed(name)
		}
		clients = append(clients, c)
	}
	return clients
})

// Unknown is the name of the client of a file that is shaped like many clients' configs.
const Unknown = "unknown"

func unknownClient() *Client {
	return &Client{
		Agent: &catalog.Agent{
			Name:     Unknown,
			Sections: []string{"mcpServers", ""},
			Remedies: catalog.Remedies{
				Refer:   "refer to a variable in its place (${NAME} or ${env:NAME}), and set that outside the file",
				Inherit: "turn on its setting that strips credentials, or start it without them",
				Ask:     `take it out of the server's "autoApprove" or "alwaysAllow", and remove "trust"`,
			},
		},
		syntax: braces | envColon | editor | bareBraces | doubleBraces,
	}
}

// Title is the heading over the entries of the named client.
func Title(client string) string {
	if client == Unknown {
		return "Config"
	}
	return client
}

// Level says whose file a config is.
type Level string

// The levels. Only a User's file is the user's own to change.
const (
	User    Level = "user"
	Project Level = "project"
	Plugin  Level = "plugin"
	Managed Level = "managed"
	Other   Level = "other" // named with --from, at no place that a client is known to use
)

// syntax is the set of ways in which a client refers to variables.
type syntax uint16

const (
	braces       syntax = 1 << iota // ${VAR} and ${VAR:-default}
	dollar                          // $VAR
	percent                         // %VAR%, on Windows
	envColon                        // ${env:VAR}
	editor                          // ${workspaceFolder}, ${userHome}, ${input:id}
	tilde                           // a leading ~
	bareBraces                      // {env:VAR} and {file:path}
	doubleBraces                    // ${{ secrets.NAME }}
	onlyInEnv                       // all of these hold only in env and headers
	shellCommand                    // but ~ and $VAR hold in the command
	fromEntry                       // they hold only in a remote entry, and name its own variables
)

// syntaxNamed resolves a name of the catalogue. They stand in the order of the constants.
func syntaxNamed(name string) syntax {
	at := slices.Index([]string{
		"braces", "dollar", "percent", "env-colon", "editor", "tilde", "bare-braces", "double-braces",
		"only-in-env", "shell-command", "from-entry",
	}, name)
	if at < 0 {
		panic("agents.toml: unknown syntax " + name)
	}
	return 1 << at
}
