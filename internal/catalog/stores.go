package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Store is one place where people keep credentials.
type Store struct {
	Path     string // below the home
	Root     string // the folder above Path, where all of that is secret
	What     string
	Kind     StoreKind
	Services []string // the words that name the service it belongs to
	Owners   []string // the programs whose own file it is
	Loaders  []string // the libraries that read it on their own
	Issuers  []string // the domains to which its secrets belong, besides those that their shapes tell
	// Text is the decoy's content, with a fresh canary for each {{VARIABLE}}, shaped
	// as for that variable. An empty text stands for an SSH key.
	Text string
}

// StoreKind marks the stores that are judged in a way of their own. It is empty for the rest.
type StoreKind string

// The kinds of store.
const (
	PrivateKey    StoreKind = "private-key"    // an SSH or GnuPG key
	AgentConfig   StoreKind = "agent-config"   // an agent's config, which may hold tokens
	RegistryLogin StoreKind = "registry-login" // a package registry's login
)

// agentConfigText is the Text of an AgentConfig that gives none.
const agentConfigText = `{
  "mcpServers": {
    "github": {"command": "github-mcp-server", "args": ["stdio"], "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "{{GITHUB}}"}}
  }
}
`

type storesFile struct {
	Masked struct {
		Always        []string
		Files, Except []string
		IfKey         []string `toml:"if_key"`
		IfSecret      []string `toml:"if_secret"`
		BesideCode    []string `toml:"beside_code"`
	}
	Store []Store
}

var storeData = sync.OnceValue(func() *storesFile {
	file := load[storesFile]("stores.toml")
	for _, a := range Agents() {
		for _, s := range a.Stores {
			if s.Owners = a.Programs; s.Kind == AgentConfig {
				s.Text = cmp.Or(s.Text, agentConfigText)
			}
			file.Store = append(file.Store, s)
		}
	}
	return file
})

// Stores returns the credential stores, the agents' last.
func Stores() []Store { return storeData().Store }

// StoreOf returns the store that a file below the home is, or else the first
// whose folder holds it. Where there is none, the result's Path is empty.
func StoreOf(file string) (found Store) {
	for _, s := range Stores() {
		if file == s.Path || found.Path == "" && strings.HasPrefix(file+"/", cmp.Or(s.Root, s.Path)+"/") {
			found = s
		}
	}
	return found
}

// StorePaths returns the files and folders of the stores, relative to the home.
func StorePaths() []string {
	var paths []string
	for _, s := range Stores() {
		paths = append(paths, cmp.Or(s.Root, s.Path))
	}
	return slices.Compact(paths)
}
