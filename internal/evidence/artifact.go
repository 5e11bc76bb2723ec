package evidence

// Ecosystem names a package registry as OSV does.
type Ecosystem string

// The ecosystems.
const (
	NPM    Ecosystem = "npm"
	PyPI   Ecosystem = "PyPI"
	GoMod  Ecosystem = "Go"
	Crates Ecosystem = "crates.io"
)

// Artifact is the code that was scanned.
type Artifact struct {
	Ecosystem Ecosystem `json:"ecosystem,omitempty"` // empty for local code, images and modules
	Name      string    `json:"name,omitempty"`
	Version   string    `json:"version,omitempty"`
	Digest    string    `json:"digest,omitempty"`
	Dir       string    `json:"dir,omitempty"`   // the folder or file of its own code on this machine
	Image     bool      `json:"image,omitempty"` // Digest is that of a container image
	// DigestV1 is the digest of local code as a version 1 lock file has it. It covers fewer files.
	DigestV1 string `json:"digest_v1,omitempty"`

	// Published is set for a package from a registry; only then do Deprecated and Provenance mean anything.
	Published  bool   `json:"published,omitempty"`
	Deprecated string `json:"deprecated,omitempty"`
	Provenance bool   `json:"provenance,omitempty"`

	Dependencies []Dependency    `json:"dependencies,omitempty"` // resolved; empty under --static
	Scripts      []InstallScript `json:"scripts,omitempty"`      // its own and its dependencies'

	Tree *Tree `json:"tree,omitempty"` // where npm or uv resolved Dependencies
}

// Dependency is one resolved package of a server's tree.
type Dependency struct {
	Ecosystem Ecosystem `json:"ecosystem"`
	Name      string    `json:"name"`
	Version   string    `json:"version"`
	Digest    string    `json:"digest,omitempty"`
}

// InstallScript is code that a package manager would run on installing a package.
type InstallScript struct {
	Package string `json:"package"`
	Hook    string `json:"hook"` // preinstall, install, postinstall or build
	Command string `json:"command"`
	Ran     bool   `json:"ran,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	// FirstEvent and EndEvent bound the part of Run.Events that it caused.
	FirstEvent int `json:"first_event,omitempty"`
	EndEvent   int `json:"end_event,omitempty"`
}
