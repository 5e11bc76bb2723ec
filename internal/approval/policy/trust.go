package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"belljar/internal/base/appdir"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/vcs"
	"belljar/internal/target"
)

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
	if paths.Within(f.Path, Dir()) || !vcs.Tracked(f.Path) && (resolved == f.Path || !vcs.Tracked(resolved)) {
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
