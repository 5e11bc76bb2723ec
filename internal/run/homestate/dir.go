package homestate

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

// MaxSeed bounds a data file that comes with a server's code.
const MaxSeed = 256 << 20

// Dir is the lasting folder of the server with that name and target. The release
// is no part of the folder's name, so it survives an update.
func Dir(name string, t target.Target) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{name, string(t.Kind), t.Package, t.Path, t.Script, t.URL,
		t.Subdir}))
	name = strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
			return r
		}
		return -1
	}, strings.ToLower(name))
	below := filepath.Join("servers", fmt.Sprintf("%.40s-%x", name, sum[:8]))
	// An agent that passes no XDG_STATE_HOME may have started it before its policy said where the state is.
	if usual := filepath.Join(appdir.Usual().State, below); !fileio.Exists(appdir.State(), below) && fileio.IsDir(usual) {
		return usual
	}
	return filepath.Join(appdir.State(), below)
}

// Home is the private home in a server's Dir.
func Home(dir string) string { return filepath.Join(dir, "home") }

// KeptDir holds what a server has stored in a folder of its code, given by its path in the sandbox.
func KeptDir(dir, inside string) string {
	return filepath.Join(dir, fmt.Sprintf("kept-%.8x", sha256.Sum256([]byte(inside))))
}

// Seed gives a server, once, a copy of its own of a data file that comes with its code.
func Seed(dir, inside string, read func(limit int64) ([]byte, error)) error {
	own, done := filepath.Join(KeptDir(dir, filepath.Dir(inside)), filepath.Base(inside)), KeptDir(dir, inside)
	if fileio.Exists(done) {
		return nil
	}
	if !HoldsData(own) {
		data, err := read(MaxSeed)
		if err == nil {
			err = fileio.Write(own, data, 0o600)
		}
		if err != nil {
			return fmt.Errorf("copying a file that the server changes: %w; take it out of the policy's keep", err)
		}
	}
	return os.MkdirAll(done, 0o700)
}

// Follow keeps a seeded file in step with the user's own, which has the given data, unless both have changed.
func Follow(dir, inside string, data []byte) (bothChanged bool, err error) {
	own, mark := filepath.Join(KeptDir(dir, filepath.Dir(inside)), filepath.Base(inside)), KeptDir(dir, inside)
	mark = filepath.Join(mark, "followed")
	digest := func(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
	last, _ := os.ReadFile(mark)
	if string(last) == digest(data) {
		return false, nil
	}
	switch private, _ := fileio.Read(own, MaxSeed); {
	case len(last) == 0, digest(private) == digest(data):
	case digest(private) != string(last) || InUse(dir):
		return true, nil
	default:
		err = fileio.Write(own, data, 0o600)
	}
	if err != nil {
		return false, err
	}
	return false, fileio.Write(mark, []byte(digest(data)), 0o600)
}
