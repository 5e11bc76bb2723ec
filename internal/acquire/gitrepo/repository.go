package gitrepo

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
)

// Repository is where the parts of a repository lie, as real paths.
type Repository struct {
	Top    string // the work tree; for a bare repository, the same as Dir
	Dir    string // its git folder
	Common string // the folder with its objects and refs; not Dir in a linked worktree
	// Proven says that Common lies in Top, or itself names Top as its work tree. Without
	// that, all we have is the word of a .git file, which anyone who could write to Top can forge.
	Proven bool
}

// At returns the repository whose top is the given real folder.
func At(top string) (r Repository, ok bool) {
	link := filepath.Join(top, ".git")
	info, err := os.Lstat(link)
	switch {
	case err != nil:
		return Repository{top, top, top, true}, isGitDir(top)
	case fileio.IsDir(link):
		dir := fileio.Real(link)
		return Repository{top, dir, dir, paths.Within(dir, top)}, isGitDir(dir)
	case !info.Mode().IsRegular():
		return r, false
	}
	dir := pointer(link, "gitdir: ")
	r = Repository{Top: top, Dir: dir, Common: dir}
	if dir == "" {
		return r, false
	}
	if common := pointer(filepath.Join(dir, "commondir"), ""); common != "" {
		// Only one who can write to the common folder can put an entry in its list of worktrees.
		listed := filepath.Dir(dir) == filepath.Join(common, "worktrees") && !paths.Within(dir, top)
		r.Common, r.Proven = common, listed && WorktreeOf(dir) == top
	} else {
		config, _ := ReadConfig(filepath.Join(dir, "config"))
		own, _ := ReadConfig(filepath.Join(dir, "config.worktree"))
		named := append(config, own...).Last("core.worktree")
		r.Proven = named != "" && resolve(dir, named) == top
	}
	r.Proven = r.Proven && !homedir.IsIn(r.Common) || paths.Within(r.Common, top)
	return r, isGitDir(r.Common)
}

// WorktreeOf returns the work tree that an entry in a repository's list of worktrees is for.
func WorktreeOf(entry string) string {
	// Only the folder is resolved: a .git that is a link to another worktree's proves nothing.
	if named := firstLine(filepath.Join(entry, "gitdir")); filepath.Base(named) == ".git" {
		return resolve(entry, filepath.Dir(named))
	}
	return ""
}

// Around returns the repository that git finds from a real folder. It stops short
// of the home, and of a folder such as /tmp in which anyone can make one.
func Around(dir string) (Repository, bool) {
	for ; !homedir.IsIn(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&fs.ModeSticky != 0 {
			break
		}
		if r, ok := At(dir); ok {
			return r, true
		}
	}
	return Repository{}, false
}

// maxSearched bounds the folders that Below looks at, so that a start stays quick.
const maxSearched = 200

// Below returns the repositories at a real folder or up to two levels below it.
func Below(root string) (found []Repository) {
	queue := []string{root}
	for i := 0; i < len(queue); i++ {
		r, ok := At(queue[i])
		if ok {
			found = append(found, r)
		}
		// A bare repository, or one of dotfiles in the home, has other work trees below it.
		holdsOthers := !ok || r.Top == r.Dir || filepath.Base(r.Dir) == ".bare" || homedir.IsIn(r.Top)
		depth := strings.Count(queue[i][len(root):], string(filepath.Separator))
		if !holdsOthers || depth == 2 || len(queue) >= maxSearched {
			continue
		}
		for _, entry := range someEntries(queue[i]) {
			if entry.IsDir() && entry.Name()[0] != '.' && len(queue) < maxSearched {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return found
}

func someEntries(dir string) []fs.DirEntry {
	if !fileio.IsDir(dir) {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(maxSearched)
	return entries
}

func isGitDir(dir string) bool {
	return fileio.Exists(dir, "HEAD") && fileio.IsDir(dir, "objects") && fileio.IsDir(dir, "refs")
}

// pointer returns the real path that a file names after a prefix, or "".
func pointer(file, prefix string) string {
	if named, ok := strings.CutPrefix(firstLine(file), prefix); ok && named != "" {
		return resolve(filepath.Dir(file), named)
	}
	return ""
}

func firstLine(file string) string {
	data, _ := fileio.Read(file, 1<<14)
	return strings.TrimRight(string(data), "\r\n")
}

// resolve does not clean the path first: after a link, ".." means something else.
func resolve(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	return filepath.Clean(fileio.Real(path))
}
