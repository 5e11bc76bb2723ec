package run

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/appdir"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
)

// maxFolders bounds the search for sensitive files in one granted folder, which goes shallowest first.
const maxFolders = 20_000

// protectedPath is a real path that is masked or read-only inside a grant.
type protectedPath struct {
	path   string
	shield shield
}

// protectFiles shows the grants for a wall without rules. Mounts mask the
// sensitive files that a search finds in them, or make them read-only.
func (s *session) protectFiles(v *view) {
	for _, g := range v.grants {
		v.mounts = append(v.mounts, g.mount())
	}
	found := s.ownFiles()
	if len(v.grants) > 0 {
		v.configs = s.agentConfigs()
	}
	for _, path := range slices.Concat(v.configs, v.obeyed) {
		if fileio.Exists(path) {
			found[path] = max(found[path], frozen)
		}
	}
	for _, path := range v.offLimits.Secrets {
		found[path] = masked
	}
	var searched []string
	for _, g := range v.grants {
		if paths.Within(g.source, searched...) {
			continue
		}
		searched = append(searched, g.source)
		if !v.search(g.source, found) {
			s.say("%s holds more than %d folders; credential files in the deepest are not masked", escape.Line(g.source), maxFolders)
		}
	}
	mounted := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		c := protectedPath{path, found[path]}
		mounts := v.mountsFor(c)
		if len(mounts) == 0 {
			continue
		}
		v.protected = append(v.protected, c)
		for _, m := range mounts {
			v.mountParents(m.Target, c, mounted)
		}
		v.mounts = append(v.mounts, mounts...)
	}
}

// search adds the sensitive paths below root to found, and reports whether it saw them all.
func (v *view) search(root string, found map[string]shield) bool {
	queue := []string{root}
	for seen := 0; len(queue) > 0 && seen < maxFolders; seen, queue = seen+1, queue[1:] {
		dir := queue[0]
		if g := v.grantFor(dir); filepath.Base(dir) == ".git" && g != nil && g.write {
			_ = os.Mkdir(filepath.Join(dir, "hooks"), 0o755)
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			how := max(found[path], shieldFor(path, entry.Type()))
			if how != unshielded && entry.Type()&os.ModeSymlink != 0 {
				// A link cannot be mounted over, so its target is protected.
				if resolved, err := filepath.EvalSymlinks(path); err == nil {
					found[resolved] = max(found[resolved], how)
				}
			} else if how != unshielded {
				found[path] = how
			}
			if entry.IsDir() && (how != masked || v.grantsByName(path)) && !skipsSearch(path) {
				queue = append(queue, path)
			}
		}
	}
	return len(queue) == 0
}

// skipsSearch reports whether a folder is too large to search, and holds none of the user's own files.
func skipsSearch(dir string) bool {
	name := filepath.Base(dir)
	return slices.Contains([]string{"node_modules", "site-packages", "__pycache__"}, name) || dir == appdir.Cache() ||
		isInGit(filepath.Dir(dir)) && slices.Contains([]string{"objects", "refs", "logs", "hooks", "lfs"}, name)
}

// grantsByName reports whether the policy grants this very path, which removes its protection.
func (v *view) grantsByName(path string) bool {
	return slices.ContainsFunc(v.grants, func(g grant) bool { return g.source == path })
}

// mountsFor returns the mounts that protect a path, at each place where the server sees it.
func (v *view) mountsFor(c protectedPath) (mounts []sandbox.Mount) {
	if v.grantsByName(c.path) {
		return nil
	}
	for i, g := range v.grants {
		at := g.target + strings.TrimPrefix(c.path, g.source)
		switch {
		case !paths.Within(c.path, g.source) || v.grantFor(at) != &v.grants[i]:
		case c.shield == masked:
			mounts = append(mounts, sandbox.Mount{Target: at, Mode: sandbox.Masked, Live: true})
		case g.write && !v.isProtected(filepath.Dir(c.path), g.source):
			mounts = append(mounts, sandbox.Mount{Source: c.path, Target: at, Live: true})
		}
	}
	return mounts
}

// isProtected reports whether a path, or a folder between it and root, is protected.
func (v *view) isProtected(path, root string) bool { return v.protectionOver(path, root) != nil }

func (v *view) protectionOver(path, root string) *protectedPath {
	for i, c := range slices.Backward(v.protected) {
		if paths.Within(path, c.path) && paths.Within(c.path, root) {
			return &v.protected[i]
		}
	}
	return nil
}

// mountParents makes mount points of the folders above a protected path, since those cannot
// be renamed. Otherwise the server could move .git aside, and create one with its own hooks.
func (v *view) mountParents(at string, c protectedPath, mounted map[string]bool) {
	g := v.grantFor(at)
	// A mask moves with its folder. If the file's name alone marks it, the next run masks it again.
	if !g.write || c.shield == masked && shieldFor("/"+filepath.Base(at), 0) == masked {
		return
	}
	for dir := filepath.Dir(at); dir != g.target && paths.Within(dir, g.target); dir = filepath.Dir(dir) {
		source := g.source + dir[len(g.target):]
		if !mounted[dir] && !v.isProtected(source, g.source) && !v.showsCode(dir) {
			mounted[dir] = true
			v.mounts = append(v.mounts, sandbox.Mount{Source: source, Target: dir, Mode: sandbox.Writable})
		}
	}
}

// showsCode reports whether a path lies in a runtime that stays read-only inside a writable grant.
func (v *view) showsCode(path string) bool {
	return slices.ContainsFunc(v.mounts, func(m sandbox.Mount) bool {
		at := cmp.Or(m.Target, m.Source)
		return m.Mode == sandbox.ReadOnly && !m.Live && paths.Within(path, at) && v.grantFor(at) != nil
	})
}
