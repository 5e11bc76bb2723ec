package filerule

import (
	"cmp"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"

	"belljar/internal/base/paths"
	"belljar/internal/secret"
)

// PeekSize is how much of a file is searched for a secret.
const PeekSize = 256 << 10

// maxFolders bounds the folders whose verdict is remembered.
const maxFolders = 4096

// Judge applies Rules.
type Judge struct {
	areas    []Area // innermost first
	fixed    []string
	names    *matcher
	paths    *matcher
	standIns map[string][]byte // by path in lower case

	mu      sync.Mutex
	folders map[folderKey]Verdict
}

type folderKey struct {
	path string
	root int
}

// File is a path in the sandbox, with no links in it. It need not exist.
type File struct {
	Path string
	Type fs.FileMode   // of what is there, or is to be made there
	Peek func() []byte // its first PeekSize bytes; nil if it does not exist
}

// Verdict is how the rules treat a File.
type Verdict struct {
	Area      Area
	Hidden    bool // it cannot be read
	Protected bool // it cannot be made, changed, moved or removed
	GitConfig bool // it is read through WithoutCredentials
	GitLock   bool // git writes a config's next contents to it
	Obeyed    bool // it is protected because something outside obeys it, and not only as a secret
	// Loose says that it is hidden only for its own name or contents, and not as a
	// credential store. Projects do commit such files, as .env.development or a test key.
	Loose     bool
	installed bool // it is part of an installed package
}

// New prepares rules.
func New(r Rules) *Judge {
	j := &Judge{areas: slices.Clone(r.Areas), names: newMatcher(r.Names), folders: map[folderKey]Verdict{}}
	j.fixed, j.standIns = r.Fixed, map[string][]byte{}
	for path, text := range r.StandIns {
		j.standIns[strings.ToLower(path)] = text
	}
	slices.SortStableFunc(j.areas, func(a, b Area) int { return len(b.Path) - len(a.Path) })
	// To the matcher, a whole path is an ending. The mark keeps it from matching a deeper one.
	whole := func(list []string) (marked []string) {
		for _, path := range list {
			marked = append(marked, mark+path)
		}
		return marked
	}
	j.paths = newMatcher(Names{Hidden: whole(r.Hidden), Protected: whole(r.Protected)})
	return j
}

// mark is a name that no file can have.
const mark = "\x00"

// Of judges a file.
func (j *Judge) Of(f File) Verdict {
	var area Area
	if at := slices.IndexFunc(j.areas, func(a Area) bool { return a.holds(f.Path) }); at >= 0 {
		area = j.areas[at]
	}
	// The next run would follow a link at a granted path, and grant what it leads to.
	if f.Type == fs.ModeSymlink && area.Access == Write && (area.NoLinks || j.leadsToGrant(f.Path)) {
		return Verdict{Area: area, Protected: true, Obeyed: true}
	}
	if _, replaced := j.standInAt(area, f.Path); replaced {
		return Verdict{Area: area, Hidden: true, Protected: true, Obeyed: true}
	}
	if area.Access == Own || area.Access == Closed || f.Path == area.Path {
		return Verdict{Area: area, GitConfig: area.Access == Read && isGitConfig(strings.ToLower(f.Path))}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	root := cmp.Or(area.Source, area.Path)
	source := root + f.Path[len(area.Path):]
	v := j.below(strings.ToLower(source), len(strings.ToLower(root)), f, area.Access != Code)
	// A folder with a HEAD can pass for a repository, whose config git then obeys.
	if _, name := split(source); name == "HEAD" && !v.installed && !inGit(source) {
		v.Protected = true
	}
	v.Area = area
	return v
}

// StandIn returns what is read in the place of a hidden file, if anything is.
func (j *Judge) StandIn(path string) (text []byte, ok bool) {
	return j.standInAt(j.Of(File{Path: path}).Area, path)
}

func (j *Judge) standInAt(area Area, path string) (text []byte, ok bool) {
	if len(j.standIns) > 0 && area.Access != Own && area.Access != Closed {
		text, ok = j.standIns[strings.ToLower(cmp.Or(area.Source, area.Path)+path[len(area.Path):])]
	}
	return text, ok
}

func (a Area) holds(path string) bool {
	return paths.Within(path, a.Path) || a.Twins && strings.HasPrefix(path, a.Path+".")
}

func (j *Judge) leadsToGrant(dir string) bool {
	return j.leadsTo(dir, Read, Write, Save) ||
		slices.ContainsFunc(j.fixed, func(path string) bool { return paths.Within(path, dir) })
}

// below judges a path of this machine, in lower case, by its names after the first root bytes.
func (j *Judge) below(path string, root int, f File, byName bool) Verdict {
	dir, name := split(path)
	var v Verdict
	if len(dir) > root {
		known := false
		if v, known = j.folders[folderKey{dir, root}]; !known {
			if len(j.folders) >= maxFolders {
				clear(j.folders)
			}
			v = j.below(dir, root, File{Type: fs.ModeDir}, byName)
			j.folders[folderKey{dir, root}] = v
		}
	}
	c := j.paths.match("/" + mark + path)
	if byName {
		named := j.names.match(path) | gitClass(path, f.Type)
		if v.installed {
			// Packages ship editor settings and test keys, and must stay installable.
			v.Hidden = v.Hidden || hides(named&^(ifKey|ifSecret), f)
		} else {
			c |= named
		}
		v.installed = v.installed || name == "node_modules" || name == "site-packages"
	}
	v.GitConfig = f.Type.IsRegular() && isGitConfig(path)
	v.GitLock = strings.HasSuffix(name, ".lock") && isGitConfig(strings.TrimSuffix(path, ".lock"))
	hide := hides(c, f)
	v.Loose = hide && !v.Protected && c&(hidden|protected) == 0
	v.Hidden = v.Hidden || hide
	v.Obeyed = v.Obeyed || c&protected != 0 || c&leads != 0 && f.Type == fs.ModeSymlink
	v.Protected = v.Protected || hide || v.Obeyed
	return v
}

// keyStarts end the first line of a private key. Source code names that line too, but a quote follows it there.
var keyStarts = []string{
	"PRIVATE KEY-----\n", "PRIVATE KEY-----\r", `PRIVATE KEY-----\n`, "PRIVATE KEY----- ",
	"PRIVATE KEY BLOCK-----", "PRIVATE KEY ----", "PuTTY-User-Key-File-",
}

func hides(c class, f File) bool {
	switch {
	case c&hidden != 0:
		return true
	case f.Type.IsDir():
		return false
	case c&(hiddenFile|except) == hiddenFile:
		return true
	case c&(ifKey|ifSecret) == 0 || f.Peek == nil:
		return false
	}
	text := string(f.Peek())
	for _, sign := range keyStarts {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return c&ifSecret != 0 && (strings.Contains(text, "_auth") || strings.Contains(text, "_password") || secret.Mask(text) != text)
}

// WhyNotChange says why the file cannot be made or changed, or returns "".
func (v Verdict) WhyNotChange() Reason {
	switch {
	case v.Area.Access == Closed:
		return Outside
	case v.Area.Access == Code:
		return InCode
	case v.Protected && v.Hidden:
		return HiddenWrite
	case v.Protected:
		return Protected
	case v.Area.Access == Read:
		return ReadOnly
	}
	return ""
}

// WhyNotMove says why a file cannot get another name, as when its folder moves, or returns "".
// A secret may move with its folder, if it stays hidden and nothing obeys it.
func WhyNotMove(from, to Verdict) Reason {
	switch {
	case from.Hidden && !to.Hidden:
		return HiddenWrite
	case from.GitConfig && !to.GitConfig:
		return Protected
	case to.Loose && !from.Protected && from.Area.Access == Write && to.Area.Access == Write:
		return "" // it was granted by name, and is hidden again under the new one
	case from.Hidden && from.Area == to.Area && from.Area.Access == Write && !from.Obeyed && !to.Obeyed:
		return ""
	}
	return cmp.Or(from.WhyNotChange(), to.WhyNotChange())
}

// LeadsToOwn reports whether a folder is, or lies on the way to, an area in which the command may write.
func (j *Judge) LeadsToOwn(dir string) bool { return j.leadsTo(dir, Own, Write) }

// LeadsToRules reports whether a folder is, or lies on the way to, an area in which a rule applies.
func (j *Judge) LeadsToRules(dir string) bool { return j.leadsTo(dir, Closed, Code, Read, Write, Save) }

func (j *Judge) leadsTo(dir string, kinds ...Access) bool {
	return slices.ContainsFunc(j.areas, func(a Area) bool { return slices.Contains(kinds, a.Access) && paths.Within(a.Path, dir) })
}

// OfName judges a path of this machine by its last name alone, as if its folder were granted.
func (j *Judge) OfName(f File) Verdict { return j.below(strings.ToLower(f.Path), math.MaxInt, f, true) }
