// Package view translates between the paths that a command uses and this machine's, for
// a wall that cannot mount anything. All paths are absolute, clean and free of links.
package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/sandbox/filerule"
)

// StoragePrefix starts the name of each sandbox's throwaway folder. No view shows one inside a mounted folder.
const StoragePrefix = "belljar-view-"

// Kind is what a Mount shows.
type Kind int

// The kinds of mount.
const (
	Storage Kind = iota // a part of the sandbox's throwaway folder
	Bind                // a file or folder of this machine
	Device              // devices, which can be opened but not changed
	Proc                // this machine's /proc, of which only a part is shown
)

// Mount puts Source at Target.
type Mount struct {
	Target, Source string
	Kind           Kind
	Writable       bool `json:",omitempty"`
}

// View is a table of mounts.
type View struct {
	byTarget map[string]*Mount
	bySource map[string][]*Mount
	held     map[string]bool     // on this machine: each source and mount point, and the folders above them
	ways     map[string][]string // by folder of the view, the names in it that are or lead to a target
}

// New makes a view of mounts, parents first. The first is at the root.
func New(mounts []Mount) *View {
	v := &View{
		byTarget: map[string]*Mount{}, bySource: map[string][]*Mount{}, held: map[string]bool{}, ways: map[string][]string{},
	}
	for _, m := range mounts {
		v.Add(m)
	}
	return v
}

// Add lays a mount over what is there.
func (v *View) Add(m Mount) {
	covered, _ := v.Outside(m.Target)
	for _, at := range []string{covered, m.Source} {
		for ; len(at) > 1 && !v.held[at]; at = parent(at) {
			v.held[at] = true
		}
	}
	for at := m.Target; len(at) > 1; at = parent(at) {
		if dir, name := parent(at), path.Base(at); !slices.Contains(v.ways[dir], name) {
			v.ways[dir] = append(v.ways[dir], name)
		}
	}
	v.byTarget[m.Target], v.bySource[m.Source] = &m, append(v.bySource[m.Source], &m)
}

// Outside returns where a path lies on this machine, or "", and the mount that holds it.
func (v *View) Outside(inside string) (string, *Mount) {
	for at := inside; at != ""; at = parent(at) {
		m := v.byTarget[at]
		if m == nil {
			continue
		}
		rest := below(inside, at)
		if m.Kind == Bind && strings.Contains(strings.ToLower(rest), "/"+StoragePrefix) {
			return "", m
		}
		return join(m.Source, rest), m
	}
	return "", nil
}

// Inside returns the path at which a file of this machine is shown, or "". Of several it takes
// the file's own path, and else the one through the closest mount.
func (v *View) Inside(outside string) string {
	if same, _ := v.Outside(outside); same == outside {
		return outside
	}
	var unreachable string
	for at := outside; at != ""; at = parent(at) {
		for _, m := range v.bySource[at] {
			inside := join(m.Target, below(outside, at))
			if back, _ := v.Outside(inside); back != outside {
				continue // another mount covers it
			} else if !paths.Within(inside, filerule.SingleFolders) {
				return inside
			}
			unreachable = inside
		}
	}
	return unreachable
}

// Holds reports whether moving or removing a path of this machine would change what a mount shows or covers.
func (v *View) Holds(outside string) bool { return v.held[outside] }

// parent returns "" for the root.
func parent(path string) string {
	if end := strings.LastIndexByte(path, '/'); end >= 0 && path != "/" {
		return path[:max(end, 1)]
	}
	return ""
}

// below returns the part of path after dir, which is empty or starts with a slash.
func below(path, dir string) string {
	if path == dir {
		return ""
	}
	return path[len(strings.TrimSuffix(dir, "/")):]
}

func join(dir, rest string) string { return cmp.Or(strings.TrimSuffix(dir, "/")+rest, "/") }
