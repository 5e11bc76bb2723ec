package target

import (
	"cmp"
	"errors"

	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// Kind is the form in which a server comes. Fleet databases and the names of private homes
// depend on these strings, so a kind's string never changes.
type Kind string

// kinds lists every kind, each defined in a kind_*.go file. The first that claims a path gets it.
var kinds = []kind{
	npmKind{}, pypiKind{}, imageKind{}, gitKind{}, remoteKind{},
	pluginKind{}, skillKind{}, hookKind{},
	directoryKind{}, archiveKind{}, wasmKind{}, toolListKind{}, commandKind{},
}

// Visitor has a method for each kind that can be started on this machine. Package acquire implements it.
type Visitor interface {
	NPM()
	PyPI()
	Image()
	Git()
	Directory()
	Archive()
	Wasm()
	Command()
}

// kind is everything that differs between kinds of target. Implementations embed defaults.
type kind interface {
	traits() Traits
	// parse reads SCHEME:REST, for a scheme that its traits list.
	parse(scheme, rest, dir string) (Target, error)
	// claims reports whether a file or folder is a target of this kind.
	claims(path string, isDir bool) bool
	name(t *Target) string
	format(t *Target) string
	pinned(t *Target) bool
	unversioned(t *Target) string
	// script returns the value of Target.Script for a target that came from a command.
	script(t *Target) string
	accept(v Visitor)
}

// Traits are the properties of a kind of target. Other packages ask for these, and do not compare kinds.
type Traits struct {
	NeedsWall bool // it runs as a process on this machine
	Remote    bool // it runs elsewhere, and is reached at URL
	Saved     bool // it is a saved tool list, with nothing to start
	Package   bool // it is a release in a package registry, chosen by Version
	Python    bool // it is known to run on Python before it is fetched
	Container bool // it brings its own file system, and gets only the variables that are passed to it
	Command   bool // it is a program as the user installed it, whose arguments are relative to Dir

	// Extension is set for a skill, a plugin or a hook, which speak no MCP.
	Extension evidence.Kind

	kind         Kind
	usage        string // how it is written, for error messages
	schemes      string // the prefixes that select it, separated by spaces
	wrongSchemes string // the prefixes that users try instead
}

func (k Kind) definition() kind {
	for _, def := range kinds {
		if def.traits().kind == k {
			return def
		}
	}
	return defaults{}
}

// Traits returns the properties of the target's kind.
func (t *Target) Traits() Traits { return t.Kind.definition().traits() }

// String writes the target as Parse reads it, or a local command as its
// program and script. Arguments are left out, and secrets masked.
func (t *Target) String() string { return t.Kind.definition().format(t) }

// Pinned reports whether a package, image or repository is fixed to one
// release. Every other kind of target counts as pinned.
func (t *Target) Pinned() bool { return t.Kind.definition().pinned(t) }

// Unversioned returns Package without any version that it includes, such as an image's tag.
func (t *Target) Unversioned() string { return t.Kind.definition().unversioned(t) }

// Accept calls the visitor's method for the target's kind, or none if the kind cannot be started.
func (t *Target) Accept(v Visitor) { t.Kind.definition().accept(v) }

func (t *Target) findScript() string { return t.Kind.definition().script(t) }

// defaults describe a local file that cannot be started. They also serve a Target with no kind.
type defaults struct{}

func (defaults) traits() Traits                       { return Traits{} }
func (defaults) parse(_, _, _ string) (Target, error) { return Target{}, errors.ErrUnsupported }
func (defaults) claims(string, bool) bool             { return false }
func (defaults) name(t *Target) string                { return secret.Mask(codeName(t.Path)) }
func (defaults) pinned(*Target) bool                  { return true }
func (defaults) unversioned(t *Target) string         { return t.Package }
func (defaults) script(t *Target) string              { return t.scriptGivenTo(t.Package) }
func (defaults) accept(Visitor)                       {}

func (defaults) format(t *Target) string {
	return secret.Mask(cmp.Or(t.URL, t.Path) + prefixed(" ", t.Script))
}

// prefixed returns prefix+text, or "" if text is empty.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
