package supervisor

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/layout"
)

// Bounds on what is read of each folder in Spec.Keep.
const (
	maxKeptEntries = 4096
	maxKeptFile    = 4 << 20
	maxKeptBytes   = 16 << 20
)

// openKept opens the folders before the command can put a link in their place.
func (p *process) openKept() {
	p.kept = map[string]*os.Root{}
	top, err := os.OpenRoot("/proc/self/fd/" + strconv.Itoa(int(p.root.Fd())))
	if err != nil {
		return
	}
	defer top.Close()
	for _, dir := range p.spec.Keep {
		if root, err := top.OpenRoot(strings.TrimPrefix(p.outside(dir), "/")); err == nil {
			p.kept[dir] = root
		}
	}
}

// handOverKept runs once every process has ended, so no file changes while it is read.
func (p *process) handOverKept() {
	var files []evidence.File
	for _, dir := range p.spec.Keep {
		if root := p.kept[dir]; root != nil {
			files = append(files, readKept(root, dir, p.spec.Mounts)...)
			root.Close()
		}
	}
	if p.spec.Kept != nil && len(p.spec.Keep) > 0 {
		p.spec.Kept(files)
	}
}

// readKept takes the shallowest files first, so that a large cache crowds out no marker.
func readKept(root *os.Root, dir string, mounts []sandbox.Mount) (files []evidence.File) {
	room := int64(maxKeptBytes)
	for folders := []string{"."}; len(folders) > 0; folders = folders[1:] {
		folder, err := root.Open(folders[0])
		if err != nil {
			continue
		}
		names, _ := folder.Readdirnames(maxKeptEntries)
		folder.Close()
		slices.Sort(names)
		for _, name := range names {
			name = path.Join(folders[0], name)
			file := evidence.File{Path: path.Join(dir, name)}
			mounted := func(m sandbox.Mount) bool { return paths.Within(file.Path, layout.Target(m)) }
			info, err := root.Lstat(name)
			switch {
			case len(files) == maxKeptEntries:
				return files
			case err != nil || slices.ContainsFunc(mounts, mounted):
			case info.IsDir():
				file.Mode, folders = fs.ModeDir|info.Mode().Perm(), append(folders, name)
				files = append(files, file)
			case info.Mode().IsRegular() && info.Size() <= min(maxKeptFile, room):
				if file.Data, err = root.ReadFile(name); err == nil {
					file.Mode, room = info.Mode().Perm(), room-info.Size()
					files = append(files, file)
				}
			}
		}
	}
	return files
}
