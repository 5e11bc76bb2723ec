package view

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

// Respelled reports whether a path gets around a mount by another spelling of its target, as one can on a
// file system that ignores case. It is asked of a file that has been found, and says yes if that is gone.
func (v *View) Respelled(inside string) bool {
	dir, name := v.turnsOff(inside)
	var alike []string
	for _, way := range v.ways[dir] {
		// File systems differ in which letters beyond ASCII they take for the same.
		if name != "" && (strings.EqualFold(way, name) || !isASCII(way) || !isASCII(name)) {
			alike = append(alike, way)
		}
	}
	if len(alike) == 0 {
		return false
	}
	folder, m := v.Outside(dir)
	if m == nil || m.Kind != Bind {
		return false
	}
	file, err := os.Lstat(join(folder, "/"+name))
	if err != nil {
		return true
	}
	for _, way := range alike {
		if covered, err := os.Lstat(join(folder, "/"+way)); err == nil && os.SameFile(file, covered) {
			return true
		}
	}
	// Some give each spelling an inode of its own, and a save can replace the file between the two looks.
	entries, _ := os.ReadDir(folder)
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name })
}

// turnsOff returns the first name of a path that leads to no target, or "", and the folder that holds it.
func (v *View) turnsOff(inside string) (dir, name string) {
	dir, end := "/", 0
	for name := range strings.SplitSeq(strings.TrimPrefix(inside, "/"), "/") {
		if !slices.Contains(v.ways[dir], name) {
			return dir, name
		}
		end += 1 + len(name)
		dir = inside[:end]
	}
	return dir, ""
}

func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
}
