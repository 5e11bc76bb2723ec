package policy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"belljar/internal/base/appdir"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/target"
)

const maxIndex = 256 << 20

// UntrustedError refuses a policy whose author may not be the user.
type UntrustedError struct {
	Path   string
	review Review
}

func (e *UntrustedError) Error() string {
	if RootOf(e.Path) == "" {
		return fmt.Sprintf("the policy %s came with a repository, and you have not accepted it as it is now; "+
			"review it with: %s", e.Path, e.Command())
	}
	return fmt.Sprintf("%s is not approved: %s. Review it with: %s", e.Path, e.Why(), e.Command())
}

// Why says what keeps a team policy from being used.
func (e *UntrustedError) Why() string {
	switch r := e.review; {
	case r.Err != nil:
		return r.Err.Error()
	case len(r.Changes) > 0:
		return "since its review, " + clip.Few(r.Changes)
	}
	return "it came with the project, and you have not reviewed it"
}

// Command is the one that reviews the policy, together with the rest of its project's.
func (e *UntrustedError) Command() string {
	return target.Join([]string{"belljar", "allow", cmp.Or(RootOf(e.Path), e.Path)})
}

// CheckTrust returns an *UntrustedError unless the policy is Trusted.
func (f *File) CheckTrust() error {
	switch {
	case f.Trusted():
		return nil
	case f.Root() == "":
		return &UntrustedError{Path: f.Path}
	}
	return &UntrustedError{f.Path, f.Review()}
}

// Trusted reports whether the policy is the user's own, or was accepted with this
// very text. A team policy is trusted for as long as it exceeds nothing that was approved.
func (f *File) Trusted() bool {
	if f.Root() != "" {
		return len(f.Review().Covering) > 0
	}
	resolved := fileio.Real(f.Path)
	if paths.Within(f.Path, Dir()) || !tracked(f.Path) && (resolved == f.Path || !tracked(resolved)) {
		return true
	}
	return fileio.Exists(f.receipt())
}

// Accept records that the user trusts the policy as it is now.
func (f *File) Accept() error {
	if f.Root() != "" {
		return f.acceptTeam()
	} else if f.Trusted() {
		return nil
	}
	return fileio.Write(f.receipt(), []byte(f.Path+"\n"), 0o600)
}

func (f *File) receipt() string {
	sum := sha256.Sum256(append([]byte(fileio.Real(f.Path)+"\x00"), f.Text...))
	return filepath.Join(appdir.Config(), "accepted-policies", fmt.Sprintf("v1-%x", sum))
}

// tracked reports whether a file belongs to a repository around it, and where
// that cannot be told, that it does. It does not run git, which would obey the
// repository's own config.
func tracked(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rel, _ := filepath.Rel(dir, path)
		if fileio.Exists(dir, ".git") && inIndex(gitDir(dir), filepath.ToSlash(rel)) || fileio.IsDir(dir, ".hg") ||
			fileio.IsDir(dir, ".svn") {
			return true
		}
	}
	return false
}

// gitDir follows the .git file of a linked work tree or a submodule.
func gitDir(root string) string {
	dir := filepath.Join(root, ".git")
	text, _ := fileio.Read(dir, 4096)
	to, linked := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	switch {
	case !linked:
		return dir
	case filepath.IsAbs(to):
		return to
	}
	return filepath.Join(root, to)
}

func inIndex(gitDir, name string) bool {
	index, err := fileio.Read(filepath.Join(gitDir, "index"), maxIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	// Only an unsplit index of version 2 or 3 spells out every name, after its length.
	shared, _ := filepath.Glob(filepath.Join(gitDir, "sharedindex.*"))
	if len(index) < 8 || index[7] > 3 || len(shared) > 0 {
		return true
	}
	return bytes.Contains(index, append([]byte{byte(len(name))}, name+"\x00"...)) ||
		index[7] == 3 && bytes.Contains(index, []byte("\x00"+name+"\x00"))
}
