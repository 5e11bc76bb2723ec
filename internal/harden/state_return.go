package harden

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/acquire"
	"belljar/internal/acquire/fetch"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/harden/carry"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox/container"
	"belljar/internal/target"
)

// returner gives a server's private state back to the user, and says what it did.
type returner struct {
	server, dir string
	said        []string
	running     bool
}

func (r *returner) say(format string, args ...any) {
	r.said = append(r.said, r.server+": "+fmt.Sprintf(format, args...))
}

// returnState returns the data that a confined server has kept in its own folders and beside its code.
func returnState(t target.Target, p policy.Policy, getenv func(string) string) ([]string, error) {
	r := &returner{server: t.Name, dir: homestate.Dir(p.Name, t)}
	if !fileio.IsDir(r.dir) {
		return nil, nil
	}
	if volume := container.StateVolume(r.dir); volume != "" {
		r.say("what it stored while confined stays in the container engine's volume %s.", volume)
	}
	own := homestate.Own(homestate.Names(t, localCode(t))...)
	for _, file := range homestate.Kept(homestate.Home(r.dir)) {
		if !slices.Contains(own, file) {
			r.say("its ~/%s is not known to be its own, and stays in %s.", file, homedir.Short(homestate.Home(r.dir)))
		} else if err := r.returnFromHome(file); err != nil {
			return r.said, err
		}
	}
	record, err := carry.Load(r.dir)
	if err != nil {
		return r.said, err
	}
	folders := keptFolders(p)
	if p.Path == "" { // the policy is missing
		folders = slices.Collect(maps.Keys(record.Folders))
	}
	if len(folders) == 0 {
		return r.said, nil
	}
	for _, inside := range folders {
		f := record.Folder(inside)
		f.Origins, f.Waiting = carry.Origins(t, inside, getenv), true
	}
	record.Server = t.Name
	err = r.returnBesideCode(record)
	return r.said, err
}

// localCode finds the code of a server that is no package, without running or fetching anything.
func localCode(t target.Target) *evidence.Artifact {
	if t.Traits().Package && t.Script == "" {
		return nil
	}
	plan, err := acquire.Locate(context.Background(), t, acquire.Options{Offline: true, ForRun: true})
	if err != nil {
		return nil
	}
	return plan.Artifact
}

func (r *returner) returnFromHome(file string) error {
	home, _ := os.UserHomeDir()
	private := filepath.Join(homestate.Home(r.dir), file)
	t, want := carry.Transfer{From: private, To: filepath.Join(home, file)}, anyFile
	if !fileio.IsDir(private) {
		t.From, t.To = filepath.Dir(t.From), filepath.Dir(t.To)
		want = func(name string) bool { return name == filepath.Base(file) }
	}
	record, err := carry.Load(r.dir)
	if err != nil {
		return err
	}
	base, waited := record.Home[file]
	// Since the last undo, the server may have put a link to any folder of the user's in its place.
	linked := fileio.Real(private) != filepath.Join(fileio.Real(homestate.Home(r.dir)), file)
	if delete(record.Home, file); linked || !fileio.Exists(private) {
		return record.Save(r.dir)
	}
	t.Base = base
	running := r.isRunning()
	others, err := r.transfer(&t, want)
	switch {
	case err != nil:
		return err
	case running:
		record.Server, record.Home = r.server, maps.Collect(maps.All(record.Home))
		record.Home[file] = t.Files
		return record.Save(r.dir)
	case waited:
		if err := record.Save(r.dir); err != nil {
			return err
		}
	}
	return r.clear(private, others)
}

// isRunning reports whether an agent still runs the confined server, and says so once.
// Its state must then stay where the server writes it, for a later undo to fetch the rest.
func (r *returner) isRunning() bool {
	if !r.running && homestate.InUse(r.dir) {
		r.running = true
		r.say("it is still running, confined. Close its agent, and run 'belljar harden --undo' again " +
			"to return what it stores until then.")
	}
	return r.running
}

// returnBesideCode returns the record's folders that are waiting for it.
func (r *returner) returnBesideCode(record *carry.Record) error {
	for _, inside := range slices.Sorted(maps.Keys(record.Folders)) {
		f, kept := record.Folder(inside), homestate.KeptDir(r.dir, inside)
		switch {
		case !f.Waiting:
		case !fileio.IsDir(kept) || len(f.Base) == 0 && !homestate.HoldsData(kept):
			f.Waiting = r.isRunning()
		case len(f.Origins) == 0:
			f.Waiting = false
			r.say("the files that it added to its code stay in %s.", homedir.Short(kept))
		case !f.Locate():
			r.say("it keeps its state among its code, which its package runner has yet to install. Let your agent "+
				"start it once, "+
				"and run 'belljar harden --undo' again; until then the state is in %s.", homedir.Short(kept))
		default:
			t, running := carry.Transfer{From: kept, To: f.Origin, Base: f.Base}, r.isRunning()
			others, err := r.transfer(&t, anyFile)
			if err != nil {
				return err
			}
			if f.Base, f.Waiting = t.Files, running; running || paths.Within(inside, fetch.Inside) {
				r.sayLeft(others, kept)
				continue
			}
			// Beside local code the files can be used in place from now on. The record goes
			// first, or the next undo would take the missing files for deleted by the server.
			f.Base = nil
			if err := record.Save(r.dir); err != nil {
				return err
			} else if err := r.clear(kept, others); err != nil {
				return err
			}
		}
	}
	return record.Save(r.dir)
}

// transfer copies the data files, and returns the others.
func (r *returner) transfer(t *carry.Transfer, want func(string) bool) (others []string, err error) {
	if t.Files, others, err = carry.Files(t.From, want, t.Base); err != nil {
		return nil, err
	}
	done, err := t.Merge()
	if done.Copy != "" {
		r.say("its state in %s differs from the one it had when confined. Both are kept: the confined one is in %s.",
			homedir.Short(t.To), homedir.Short(done.Copy))
	} else if err == nil && done.Changed > 0 {
		r.say("its state is back in %s.", homedir.Short(t.To))
	}
	return others, err
}

// clear takes private state that was returned out of the server's sight, where it would hide the user's copy.
func (r *returner) clear(private string, others []string) error {
	aside, err := os.MkdirTemp(r.dir, "not-returned-")
	if err == nil {
		err = os.Rename(private, filepath.Join(aside, filepath.Base(private)))
	}
	if err != nil {
		return err
	}
	if r.sayLeft(others, aside); len(others) > 0 {
		return nil
	}
	return os.RemoveAll(aside)
}

func (r *returner) sayLeft(others []string, dir string) {
	if len(others) > 0 {
		r.say("links, code and start-up files are not returned, and stay in %s: %s.", homedir.Short(dir), clip.Few(others))
	}
}

// returnWaiting returns the state that an earlier undo had to leave.
func returnWaiting(chosen func(server string) bool) (said []string, err error) {
	servers := filepath.Join(appdir.State(), "servers")
	entries, _ := os.ReadDir(servers)
	for _, entry := range entries {
		dir := filepath.Join(servers, entry.Name())
		record, failed := carry.Load(dir)
		waits := func(f *carry.Folder) bool { return f != nil && f.Waiting }
		if failed != nil {
			continue
		}
		waiting := len(record.Home) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(record.Folders)), waits)
		if !waiting || !chosen(record.Server) {
			continue
		}
		r := &returner{server: record.Server, dir: dir}
		err = errors.Join(err, r.returnBesideCode(record))
		for _, file := range slices.Sorted(maps.Keys(record.Home)) {
			err = errors.Join(err, r.returnFromHome(file))
		}
		said = append(said, r.said...)
	}
	return said, err
}
