package run

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
)

// obeyedInGit are the entries of a git folder that make git run programs, or look for them elsewhere.
const obeyedInGit = "hooks config config.worktree commondir"

// protectRepository protects what names alone do not.
func (v *view) protectRepository(r gitrepo.Repository) {
	entries, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	for _, entry := range entries {
		// Git prunes the entry of a worktree that it cannot see, with all that is staged there.
		dir := filepath.Join(r.Common, "worktrees", entry.Name())
		if top := gitrepo.WorktreeOf(dir); fileio.IsDir(top) && v.grantFor(top) == nil {
			v.obey(dir)
		}
	}
	if isNamedAsGits(r.Common + "/") {
		return
	}
	_ = filepath.WalkDir(r.Common, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if fileio.Exists(dir, "HEAD") && entry.Name() != "logs" {
			for name := range strings.FieldsSeq(obeyedInGit) {
				v.obey(filepath.Join(dir, name))
			}
		}
		// Further git folders lie only in these two.
		if fileio.Exists(filepath.Dir(dir), "HEAD") && dir != r.Common &&
			!words.Listed("modules worktrees", entry.Name()) {
			return fs.SkipDir
		}
		return nil
	})
}

// isNamedAsGits reports whether a path lies in a folder that the rules know for git's by its name.
func isNamedAsGits(path string) bool { return strings.Contains(filepath.ToSlash(path), ".git/") }

// obey protects a path that git obeys, if the server could otherwise change it.
func (v *view) obey(path string) {
	path = realAsFarAsExists(path)
	// The rules for these are finer: they let git record a branch's upstream, for one.
	inGit := isNamedAsGits(path) && fileio.Exists(filepath.Dir(path), "HEAD")
	byName := inGit && words.Listed(obeyedInGit, filepath.Base(path)) || strings.Contains(path, ".git/hooks/")
	if g := v.grantFor(path); g != nil && g.write && !byName && !paths.Within(path, v.obeyed...) {
		v.obeyed = append(v.obeyed, path)
	}
}
