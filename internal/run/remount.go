package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

// remounter keeps the protected paths protected behind a wall without rules. The kernel
// drops a mount when its file is replaced from outside, as an editor's save does.
type remounter struct {
	view     *view
	reporter *reporter
	watcher  *folderWatcher // nil if nothing is granted

	mu       sync.Mutex
	known    map[string]fs.FileInfo // each protected file as it was last seen; nil unless its folder cannot be watched
	process  sandbox.Process
	features sandbox.Features // of its wall
	stop     func(why error)
}

func (s *session) newRemounter(v *view) *remounter {
	r := &remounter{view: v, reporter: s.reporter}
	if v.rules != nil {
		return r
	}
	var dirs []string
	for _, grant := range v.grants {
		dirs = append(dirs, grant.source)
	}
	for _, c := range v.protected {
		dirs = append(dirs, filepath.Dir(c.path))
	}
	if slices.Sort(dirs); len(dirs) > 0 {
		var err error
		if r.watcher, err = watchFolders(slices.Compact(dirs)); err != nil {
			s.say("cannot watch the granted folders (%v), so a credential file that is made while %s runs is not masked",
				err, s.name)
			r.doWithoutWatcher()
		}
	}
	return r
}

// doWithoutWatcher has catchUp look at each protected file itself.
func (r *remounter) doWithoutWatcher() {
	r.watcher, r.known = nil, map[string]fs.FileInfo{}
	r.replaced()
}

// replaced returns the protected paths that lead to another file than when it was last called.
func (r *remounter) replaced() (paths []string) {
	for _, c := range r.view.protected {
		// A file that is removed and made again can get its old number.
		now, err := os.Lstat(c.path)
		was := r.known[c.path]
		if err == nil && (was == nil || !os.SameFile(was, now) || !now.IsDir() && !was.ModTime().Equal(now.ModTime())) {
			r.known[c.path], paths = now, append(paths, c.path)
		}
	}
	return paths
}

func (r *remounter) start(process sandbox.Process, features sandbox.Features, stop func(error)) {
	r.process, r.features, r.stop = process, features, stop
	if r.watcher != nil {
		go func() {
			for r.watcher.await() {
				r.catchUp()
			}
		}()
	}
}

// catchUp handles every change so far. The relay also calls it before each tool
// call, so a call never finds unprotected what was saved before it.
func (r *remounter) catchUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watcher == nil {
		if r.known != nil {
			for _, path := range r.replaced() {
				r.arrived(path)
			}
		}
		return
	}
	arrived, lost := r.watcher.take()
	if lost {
		for _, c := range r.view.protected {
			arrived = append(arrived, c.path)
		}
	}
	for _, path := range arrived {
		r.arrived(path)
	}
}

func (r *remounter) arrived(path string) {
	info, err := os.Lstat(path)
	if err != nil {
		return
	}
	c := protectedPath{path, shieldFor(path, info.Mode().Type())}
	known := slices.IndexFunc(r.view.protected, func(old protectedPath) bool { return old.path == path })
	if known >= 0 {
		c.shield = max(c.shield, r.view.protected[known].shield)
	} else if info.Mode()&(os.ModeSocket|os.ModeNamedPipe) != 0 {
		return // it may be the server's own
	}
	mounts := r.view.mountsFor(c)
	if c.shield == unshielded || len(mounts) == 0 {
		return
	}
	if known < 0 && r.view.grantFor(path) != nil && r.view.grantFor(path).write {
		r.reportNewConfig(path)
	}
	if known < 0 && c.shield == frozen && isInGit(path) || info.Mode()&os.ModeSymlink != 0 {
		return
	}
	for _, m := range mounts {
		r.remount(path, m)
	}
}

// reportNewConfig reports a config that did not exist when the server started. Its name
// was reserved, so the user probably made it, but a reservation can be raced.
func (r *remounter) reportNewConfig(path string) {
	switch name := filepath.Base(path); {
	case name == "commondir" && filepath.Base(filepath.Dir(path)) == ".git":
		// Git never creates one there, and it would make git use another folder's config and hooks.
		r.stop(fmt.Errorf("%s appeared, and was removed: it makes git obey another config", path))
		_ = os.RemoveAll(path)
	case byName().OfName(filerule.File{Path: slashed(path), Type: fs.ModeIrregular}).Obeyed || isInGit(path):
		r.reporter.notice(path, "it appeared while the server could write there; "+
			"if neither you nor your agent made it, read it before anything obeys it")
	}
}

func (r *remounter) remount(path string, m sandbox.Mount) {
	select {
	case <-r.process.Done():
		return
	default:
	}
	err := errors.New("this wall cannot do that")
	if r.features.Restrict {
		err = r.process.Restrict(m)
	}
	if _, gone := os.Lstat(path); err != nil && gone == nil {
		r.stop(fmt.Errorf("%s was saved and could not be shielded again (%w); start the server anew", path, err))
	}
}

func (r *remounter) close() {
	if r.watcher != nil {
		if r.process != nil {
			r.catchUp()
		}
		r.watcher.close()
	}
}
