package landlock

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"belljar/internal/base/fileio"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/view"
)

// newStorage makes the sandbox's throwaway folder: in memory, if there is room and programs can run there.
func newStorage(size int64) (dir string, err error) {
	const shared, usualSize = "/dev/shm", 1 << 30
	places := []string{os.TempDir()}
	var system unix.Statfs_t
	if unix.Statfs(shared, &system) == nil && system.Flags&unix.ST_NOEXEC == 0 &&
		int64(system.Bavail)*system.Bsize >= cmp.Or(size, usualSize) {
		places = slices.Insert(places, 0, shared)
	}
	for _, place := range places {
		if dir, err = os.MkdirTemp(place, view.StoragePrefix); err == nil {
			return filepath.Abs(fileio.Real(dir))
		}
	}
	return "", fmt.Errorf("making its throwaway folder: %w", err)
}

// translate turns a layout into a view's mounts, and the files that init must make on this machine.
func translate(l *layout.Layout, storage string) (mounts []view.Mount, files []initproc.File, err error) {
	const folder = fs.ModeDir | 0o755
	shown, index := view.New(nil), map[string]int{}
	add := func(m view.Mount) {
		shown.Add(m)
		index[m.Target], mounts = len(mounts), append(mounts, m)
	}
	for _, step := range l.Steps {
		covered, above := shown.Outside(step.Target)
		own := path.Join(storage, "root", step.Target)
		switch _, missing := os.Lstat(covered); {
		case step.Kind == initproc.Seal:
			mounts[index[step.Target]].Writable = false
		case above == nil || missing == nil:
		case step.Kind == initproc.Link:
			files = append(files, initproc.File{Path: covered, Link: step.Source})
		case step.File || step.Kind == initproc.Blank: // a mount's name must be listed in its folder
			files = append(files, initproc.File{Path: covered, Mode: 0o444})
		default:
			files = append(files, initproc.File{Path: covered, Mode: folder})
		}
		switch step.Kind {
		case initproc.Tmpfs:
			files = append(files, initproc.File{Path: own, Mode: folder})
			add(view.Mount{Target: step.Target, Source: own, Writable: true})
		case initproc.Blank:
			if covered != own {
				files = append(files, initproc.File{Path: path.Dir(own), Mode: folder}, initproc.File{Path: own, Mode: 0o444})
			}
			add(view.Mount{Target: step.Target, Source: own})
		case initproc.Bind:
			source, err := filepath.Abs(step.Source)
			if err != nil {
				return nil, nil, err
			}
			add(view.Mount{Target: step.Target, Source: fileio.Real(source), Kind: view.Bind, Writable: step.Writable})
		case initproc.Device:
			add(view.Mount{Target: step.Target, Source: fileio.Real(step.Source), Kind: view.Device, Writable: true})
		case initproc.Proc:
			add(view.Mount{Target: step.Target, Source: "/proc", Kind: view.Proc})
		}
	}
	for _, file := range l.Files {
		file.Path, _ = shown.Outside(file.Path)
		files = append(files, file)
	}
	if fileio.Exists("/dev/ptmx") {
		add(view.Mount{Target: "/dev/pts", Source: "/dev/pts", Kind: view.Device, Writable: true})
		add(view.Mount{Target: "/dev/pts/ptmx", Source: fileio.Real("/dev/ptmx"), Kind: view.Device, Writable: true})
	}
	return mounts, files, nil
}
