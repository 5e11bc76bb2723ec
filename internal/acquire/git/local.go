package git

import (
	"fmt"
	"path/filepath"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/base/fileio"
)

// History returns the folder that holds a local repository's commits, and none of its working files.
// For a linked worktree, entry is the path below that, with a leading slash, at which
// git finds the worktree's own HEAD.
func History(dir string) (common, entry string, err error) {
	own := fileio.Real(dir)
	if fileio.IsDir(own, ".git") {
		own = fileio.Real(filepath.Join(own, ".git"))
	} else if r, ok := gitrepo.At(own); ok && r.Proven {
		own = r.Dir
	} else if ok {
		return "", "", fmt.Errorf("%s names a repository that does not name it in turn; run 'git worktree repair' there, "+
			"or name that repository",
			filepath.Join(dir, ".git"))
	}
	if common = own; filepath.Base(filepath.Dir(own)) == "worktrees" && fileio.Exists(own, "commondir") {
		common, entry = filepath.Dir(filepath.Dir(own)), "/worktrees/"+filepath.Base(own)
	}
	if !fileio.IsDir(common, "objects") || !fileio.Exists(common, "HEAD") {
		return "", "", fmt.Errorf("%s is not a git repository; leave out git: to scan it as a folder", dir)
	}
	return common, entry, nil
}
