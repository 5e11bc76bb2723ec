package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
)

// systemRoots are in every sandbox.
var systemRoots = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives"}

// prefixParts are what a runtime needs of the prefix that it is installed in.
// The prefix as a whole is never mounted: ~/.cargo and ~/.local hold credentials.
var prefixParts = []string{"bin", "lib", "lib64", "libexec", "include", "conf", "ssl", "release", "pyvenv.cfg"}

const maxHops = 16

// Set is the programs that a sandbox is to have, beyond the system's.
type Set struct {
	mounted []string
	path    []string
}

// IsSystem reports whether every sandbox has the path.
func IsSystem(path string) bool {
	return paths.Within(path, systemRoots...)
}

// AddNamed finds a program on the user's PATH, adds it and returns its path.
func (s *Set) AddNamed(name string) (string, error) {
	path, err := Find(name)
	if err != nil {
		return "", err
	}
	// A lone link would be mounted as a file, without the libraries beside its destination.
	for hop := 0; hop < maxHops && !IsSystem(path) && !inPrefix(path) && linkOf(path) != ""; hop++ {
		path = linkOf(path)
	}
	return path, s.Add(path)
}

// inPrefix reports whether a program lies in the bin folder of an installation.
func inPrefix(program string) bool {
	dir := filepath.Dir(program)
	return filepath.Base(dir) == "bin" && !homedir.IsIn(filepath.Dir(dir))
}

// linkOf returns where a link leads, or "" for any other file.
func linkOf(path string) string {
	next, err := os.Readlink(path)
	if err != nil || filepath.IsAbs(next) {
		return next
	}
	return filepath.Join(filepath.Dir(path), next)
}

// Add adds a program with the installation around it, whatever it links to, and its interpreter.
func (s *Set) Add(program string) error {
	if dir := filepath.Dir(program); !slices.Contains(s.path, dir) &&
		!slices.Contains(strings.Split(SystemPath, ":"), dir) {
		s.path = append(s.path, dir)
	}
	for hop, path := 0, program; hop < maxHops && path != ""; hop, path = hop+1, linkOf(path) {
		s.addInstallation(path)
	}
	s.addInstallation(fileio.Real(program))
	_, err := s.AddInterpreter(program)
	return err
}

// AddInterpreter adds the program that a script names in its first line, and
// returns its path; for any other file it returns "".
func (s *Set) AddInterpreter(script string) (string, error) {
	name := Interpreter(script)
	path := name
	switch {
	case name == "":
		return "", nil
	case !filepath.IsAbs(name):
		var err error
		if path, err = Find(name); err != nil {
			return "", err
		}
	}
	// The kernel would follow a script to a script, but no real runtime needs that.
	if Interpreter(path) != "" || !isExecutable(path) {
		return path, nil
	}
	return path, s.Add(path)
}

func (s *Set) addInstallation(program string) {
	prefix := filepath.Dir(filepath.Dir(program))
	switch {
	case IsSystem(program):
	case strings.HasPrefix(program, "/nix/"):
		s.Mount("/nix/store")
		s.Mount(program)
	case strings.Contains(program, "/Cellar/"):
		// A Homebrew program links against its neighbours.
		brew, _, _ := strings.Cut(program, "/Cellar/")
		for _, part := range []string{"Cellar", "opt", "lib"} {
			s.Mount(filepath.Join(brew, part))
		}
	case inPrefix(program):
		for _, part := range prefixParts {
			if part = filepath.Join(prefix, part); isSafePrefixPart(part) {
				s.Mount(part)
			}
		}
		if fileio.Exists(prefix, "pkg", "tool") {
			s.Mount(prefix) // a Go installation, which has its library beside bin
		}
		if base := venvBase(prefix); base != "" && !s.Covers(base) && isExecutable(base) {
			s.addInstallation(base)
		}
	default:
		s.Mount(program)
	}
}

// isSafePrefixPart reports whether a part of a prefix stays in the prefix, or links to a folder of the
// same name. A hostile target could bring a prefix whose links lead to the user's files.
func isSafePrefixPart(part string) bool {
	resolved := fileio.Real(part)
	return paths.Within(resolved, fileio.Real(filepath.Dir(part))) || filepath.Base(resolved) == filepath.Base(part)
}

// venvBase returns the interpreter from which a virtual environment was made.
func venvBase(prefix string) string {
	for _, line := range firstLines(filepath.Join(prefix, "pyvenv.cfg")) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			return filepath.Join(strings.TrimSpace(value), "python3")
		}
	}
	return ""
}

// Mount adds a file or folder, unless it is missing, or is the user's home or a link to it.
func (s *Set) Mount(path string) {
	if IsSystem(path) || s.Covers(path) || !fileio.Exists(path) || homedir.IsIn(path) {
		return
	}
	s.mounted = slices.DeleteFunc(s.mounted, func(inner string) bool { return paths.Within(inner, path) })
	s.mounted = append(s.mounted, path)
}

// Covers reports whether the path lies in what was added.
func (s *Set) Covers(path string) bool {
	return paths.Within(path, s.mounted...)
}

// Mounts returns all that was added, read-only and at the same paths.
func (s *Set) Mounts() []sandbox.Mount {
	mounts := make([]sandbox.Mount, len(s.mounted))
	for i, path := range s.mounted {
		mounts[i] = sandbox.Mount{Source: fileio.Real(path), Target: path}
	}
	return mounts
}

// Path returns a PATH of the given folders, then the set's, then the system's.
func (s *Set) Path(first ...string) string {
	return strings.Join(slices.Concat(first, s.path, []string{SystemPath}), ":")
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
