package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// ErrUnreachable is wrapped by transient errors: the registry did not answer.
var ErrUnreachable = errors.New("the registry cannot be reached")

// ErrNotFound is wrapped by the error for a package that the registry does not have.
var ErrNotFound = errors.New("not found")

// Request names a package, and says how to get it.
type Request struct {
	Ecosystem evidence.Ecosystem
	Name      string
	Version   string   // a version, range or tag; empty for the latest
	Extras    []string // PyPI extras
	With      []string // further packages to install beside it
	Script    bool     // it is a script of the user's, and only With are packages
	Python    string   // the versions that a script or project requires

	Settings Settings
	Manager  Manager // under those settings

	Digest string         // where set, only the archive with this digest will do
	Tree   *evidence.Tree // where set, only these packages will do
	// Dependencies are all that a pin with no tree allows.
	Dependencies []evidence.Dependency

	Before time.Time // where set, dependencies are resolved as of then
	Only   []string  // the dependencies that Before applies to; by default all

	Offline bool
	Static  bool // nothing but the package's own archive is wanted
	Refresh bool // ask the registry even about a cached exact version
	ForRun  bool // a cached answer does not go stale, and the size of its files is not checked
}

// Settings are what the command and its entry tell the package manager.
type Settings struct {
	Runner string
	Flags  []target.Flag
	Env    map[string]string
	Dir    string // the working folder, whose project may have settings too

	// Source is the project's config or the script that they come from, if the user did not write them.
	// They may then choose versions and registries, but name no program and get no sign-in.
	Source string
	// Everywhere says that the entry is the user's for all projects, so that this one must not choose its code.
	Everywhere bool
}

// Path returns the absolute path of a file that a setting names.
func (s Settings) Path(file string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(file, "~/") {
		return home + file[1:]
	} else if !filepath.IsAbs(file) {
		file, _ = filepath.Abs(filepath.Join(s.Dir, file))
	}
	return file
}

// Environment returns belljar's own variables, which the user's package manager would inherit too.
func Environment() map[string]string {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}

// MayRead returns an error unless the settings may name the file or folder.
func (s Settings) MayRead(setting, file string) error {
	if s.Source != "" && !target.InProjectOf(s.Source, file) {
		return Refuse(setting, "names a file outside the project that it comes from")
	}
	return nil
}

// Refuse is the error for a setting that belljar cannot honour.
func Refuse(setting, why string) error {
	return fmt.Errorf("%s %s, so belljar cannot get the same code as the command would start; "+
		"remove that setting, or install the server yourself and name its program", clip.Head(secret.Mask(setting), 120), why)
}

// IsPinned reports whether a pin decides every version, so that settings say only where packages come from.
func (r Request) IsPinned() bool { return r.Tree != nil || len(r.Dependencies) > 0 }

// Asked returns what the request names besides its package, as evidence.Tree.Asked holds it.
func (r Request) Asked() (asked []string) {
	for _, extra := range r.Extras {
		asked = append(asked, "["+extra+"]")
	}
	return slices.Sorted(slices.Values(append(asked, r.With...)))
}

func (r Request) String() string {
	if r.Version == "" {
		return r.Name
	}
	return r.Name + "@" + r.Version
}

// NotFound is the error for a package that the registry lacks.
func (r Request) NotFound() error {
	return fmt.Errorf("the package %s was %w in your %s registry; check its spelling", r.Name, ErrNotFound, r.Ecosystem)
}

// NoVersion is the error for a version that the registry lacks.
func (r Request) NoVersion(latest string) error {
	return fmt.Errorf("the package %s has no version %s in your registry; its latest is %s", r.Name,
		cmp.Or(r.Version, "to install"), cmp.Or(latest, "unknown"))
}
