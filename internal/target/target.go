// Package target says what to scan or run. It reads file names and wrapper scripts, and runs nothing.
package target

import (
	"belljar/internal/acquire/project"
	"belljar/internal/evidence"
)

// Target is one server. Args, Env, URL and Headers may hold real secrets, so a
// Target never goes into a report, a queue or a scan's sandbox as it is.
type Target struct {
	Kind  Kind
	Name  string // the config's key, or one derived from the target
	Label string // as the user gave it, secrets masked
	Named bool   // given on the command line

	Package string   // NPM and PyPI: the name; Image: the reference
	Version string   // a version, range or tag (PyPI: "1.2" or ">=1,<2"); Git: the ref
	Bin     string   // the package's program, where it was named; Image: the entry point
	Extras  []string // PyPI extras, Go's build tags or Cargo's features
	With    []string // further packages to install beside it
	Path    string   // Directory, Archive, Wasm, ToolList; Command: the program
	URL     string   // Remote and Git

	WithFiles  []string `json:",omitzero"` // PyPI: files that list further packages
	ExtraIndex string   `json:",omitzero"` // PyPI: scheme and host of --extra-index-url, which uv asks first
	Inline     bool     `json:",omitzero"` // Command: uv installs what the script's own header asks for

	Language project.Language `json:",omitzero"` // Directory: that of the program in Bin, where the command says

	Runner string `json:",omitzero"` // the program that would fetch it, such as npx, uvx or docker
	Flags  []Flag `json:",omitzero"` // the runner's own, but for those that the other fields stand for

	Wrapper string `json:",omitzero"` // the script that the command was read from, if any

	// Tree holds the target to the packages of a pin. A pin that has no tree gives Dependencies instead.
	Tree         *evidence.Tree        `json:"-"`
	Dependencies []evidence.Dependency `json:"-"`

	Subdir   string // Git: the package's folder in the repository
	Registry string // NPM and PyPI: the registry that the command names, if any
	Script   string // the local file among Bin and Args that an interpreter or runner (node, tsx, mcp run) starts

	Args []string          // the server's own arguments
	Env  map[string]string // the variables it is given; an empty value asks for a canary
	Dir  string            // the folder against which relative paths are resolved

	EnvFiles map[string]string `json:"-"` // the file of --env-file that each such variable in Env came from

	Headers   map[string]string // Remote
	Transport string            // Remote: "http", "sse", or empty to try both
	Stored    []string          `json:"-"` // Remote: the stored secrets that URL and Headers may be given

	// OnlyPublic says that a stranger's listing gave URL or Registry, which may then not lead into a private network.
	OnlyPublic bool `json:",omitzero"`

	EngineArgs []string // Image: the options of "docker run", as flag and value pairs
	Bridge     *Target  // Remote: the local program that relays to it
	Confined   bool     // the command went through "belljar run"
	Policy     string   // the policy file that it was given there

	// Trigger is set for a Hook. Dir is then its project, and Env has the variables that the agent sets for it.
	Trigger *Trigger `json:",omitzero"`
	// PartOf is the name of the target that brings it, such as a plugin.
	PartOf string `json:",omitzero"`
	// Root is the folder of the plugin, or for a hook of the skill, that brings it. All in it is the target's to use.
	Root string `json:",omitzero"`
	// Without are the folders of a Plugin that are skills, and so targets of their own.
	Without []string `json:",omitzero"`
	// Found says that it came out of a search for what a folder, archive or repository holds, and is not searched again.
	Found bool `json:",omitzero"`
	// Part is the name of a target that was found so, beside servers of the tree's own. Set on
	// the folder, archive or repository itself, it picks that one target.
	Part string `json:",omitzero"`
	// Within is the label of the folder, archive or repository in which it was found so.
	Within string `json:",omitzero"`

	Entries []evidence.Entry // the config entries that start it
	Caveats []string         // the parts of its config entry that were ignored
	Skip    string           // why it is not to be scanned
	Err     error            // why its entry could not be understood
}
