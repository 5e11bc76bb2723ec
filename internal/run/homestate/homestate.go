// Package homestate says where a server keeps its own state: which paths of a
// home bear its name, and what its private home already holds.
package homestate

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/catalog"
)

// Private returns the paths at and below which a confined server may write to its private home:
// caches, the folders that bear one of its names, and what it already keeps there.
// Like all paths of this package they are relative to the home, and have slashes.
func Private(privateHome string, names ...string) []string {
	all := slices.Concat(catalog.Words("home", "caches"), Own(names...), Kept(privateHome))
	slices.Sort(all)
	return slices.Compact(all)
}

// Own returns the dot-folder and the XDG folders that bear one of the names whole.
// A name that is a catalogued program's has none.
func Own(names ...string) (own []string) {
	for _, name := range spellings(names) {
		own = append(own, "."+name, "."+name+".json")
		for _, base := range []string{".config/", ".local/share/", ".local/state/", ".cache/"} {
			// Node's usual library for these folders adds the suffix.
			own = append(own, base+name, base+name+"-nodejs")
		}
	}
	return own
}

// spellings returns the ways in which the names are written as a folder's.
func spellings(names []string) (all []string) {
	for _, name := range names {
		if name == "" || name[0] == '.' || len(name) > 200 || strings.ContainsAny(name, "/\\*\x00") {
			continue
		}
		lower := strings.ToLower(name)
		all = append(all, name, lower, strings.ReplaceAll(lower, "-", "_"), strings.ReplaceAll(lower, "_", "-"))
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), catalog.IsProgram)
}

// Kept returns the files and folders of a private home that hold data, caches aside.
func Kept(privateHome string) []string {
	home, _ := os.UserHomeDir()
	return keptIn(privateHome, home, ".")
}

func keptIn(privateHome, home, dir string) (kept []string) {
	entries, _ := os.ReadDir(filepath.Join(privateHome, dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		// Of a folder that the user has too, such as Documents, only the server's part is
		// private. Otherwise a later write that is meant for the user would vanish there.
		usersToo := !strings.HasPrefix(name, ".") && fileio.IsDir(home, name)
		switch {
		case catalog.IsCache(name):
		case entry.IsDir() && (usersToo || isShared(name)):
			kept = append(kept, keptIn(privateHome, home, name)...)
		case HoldsData(filepath.Join(privateHome, name)):
			kept = append(kept, name)
		}
	}
	return kept
}

// isShared reports whether a folder holds the folders of several programs, or leads to a cache.
func isShared(dir string) bool {
	return catalog.Listed("home", "shared", dir) ||
		slices.ContainsFunc(catalog.Words("home", "caches"), func(cache string) bool {
			return strings.HasPrefix(cache, dir+"/")
		})
}

// HoldsData reports whether there is a file with content at or below a path of this machine. Empty
// files and folders do not count: a wall leaves those behind wherever it has mounted a grant.
func HoldsData(root string) (found bool) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.Size() > 0 {
				found = true
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}
