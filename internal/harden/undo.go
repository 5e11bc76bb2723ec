package harden

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
)

// UndoOptions say what to undo.
type UndoOptions struct {
	From  []string // the configs; none for any
	Names []string // the servers; none for all
}

// undoer takes back what harden did, and says what it has done.
type undoer struct {
	UndoOptions
	done []string
	met  map[string]bool // the names that were found

	rewrote bool // a config was changed
}

func (u *undoer) chosen(name string) bool {
	u.met[name] = true
	return len(u.Names) == 0 || slices.Contains(u.Names, name)
}

// Undo takes back what harden did, returns the servers' state, and gives a sentence for each
// thing that it did. Policies and pins stay. Killed at any point, it can be run again.
func Undo(opts UndoOptions) (done []string, err error) {
	u := &undoer{UndoOptions: opts}
	if err = u.undo(); u.rewrote {
		u.done = append(u.done, "Restart your agents for that to take effect. The policies stay, for the next harden.")
	}
	return u.done, err
}

func (u *undoer) undo() (err error) {
	for _, file := range u.From {
		if !fileio.Exists(file) {
			return fmt.Errorf("there is no config %s; check the path", file)
		}
	}
	u.met = map[string]bool{}
	u.done, err = returnWaiting(u.chosen)
	for _, dir := range backupDirs() {
		h, failed := readHistory(dir)
		named := func(file string) bool {
			return backupDir(realPath(file)) == dir || failed == nil && realPath(file) == realPath(h.Name)
		}
		if len(u.From) > 0 && !slices.ContainsFunc(u.From, named) {
			continue
		} else if failed == nil {
			failed = u.undoLocked(dir, h)
		}
		err = errors.Join(err, failed)
	}
	err = errors.Join(err, u.undoShared())
	for _, name := range u.Names {
		if !u.met[name] {
			err = errors.Join(err, fmt.Errorf("harden has confined no server named %.200q; 'belljar status' shows "+
				"those that it has", name))
		}
	}
	return err
}

// undoLocked undoes one history as it is once no other belljar changes its config.
func (u *undoer) undoLocked(dir string, h *history) error {
	files := slices.DeleteFunc([]string{h.Name, h.File}, func(file string) bool { return !fileio.Exists(file) })
	return fileio.Locked(func() error {
		now, err := readHistory(dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // another has undone it meanwhile
		} else if err != nil {
			return err
		}
		return u.undoConfig(dir, now)
	}, files...)
}

// undoConfig undoes one history. The agent may have saved over a link since, so the file that it reads
// now need not be the one that was changed. Both are undone, and each is reported under its own name.
func (u *undoer) undoConfig(dir string, h *history) error {
	live := realPath(h.Name)
	if !fileio.Exists(live) && !fileio.Exists(h.File) {
		if len(u.Names) == 0 {
			u.done = append(u.done, h.Name+" is gone; its backups are in "+dir)
		}
		return nil
	}
	finished := true
	for _, file := range slices.Compact([]string{live, h.File}) {
		if fileio.Exists(file) {
			whole, err := u.undoFile(dir, h, file, file == live)
			if finished = finished && whole; err != nil {
				return err
			}
		}
	}
	if h.forgetSecrets(); !finished {
		return nil
	}
	discardKeys := h.keysOf(dir)
	// The record goes first, so that none is ever without its copies. They hold the config's secrets.
	if err := os.Remove(filepath.Join(dir, historyFile)); err != nil {
		return err
	}
	defer discardKeys()
	return os.RemoveAll(dir)
}

// undoFile unwraps the chosen entries of a file, and reports whether none that harden wrapped is left.
func (u *undoer) undoFile(dir string, h *history, file string, live bool) (whole bool, err error) {
	current, err := fileio.Read(file, document.MaxSize)
	if err != nil {
		return false, err
	}
	removeDrafts(file)
	wrapped := h.wrapped(current)
	chosen := slices.DeleteFunc(slices.Clone(wrapped), func(s *agents.Server) bool { return !u.chosen(s.Name) })
	hooks := h.wrappedHooks(current)
	chosenHooks := slices.DeleteFunc(slices.Clone(hooks), func(e wrappedEntry) bool { return !u.chosen(e.Name) })
	if whole = len(chosen) == len(wrapped) && len(chosenHooks) == len(hooks); len(chosen)+len(chosenHooks) == 0 &&
		len(u.Names) > 0 {
		return false, nil
	}
	data, exact, err := h.takeBack(dir, current, u.chosen, chosenHooks, whole)
	if err != nil {
		return false, err
	}
	// The state goes first: the entry says where it is, so a kill in between loses nothing.
	if live {
		if err := u.returnStates(h.Name, chosen); err != nil {
			return false, err
		}
	}
	name := homedir.Short(h.Name)
	if !live {
		name = homedir.Short(file) + ", to which " + name + " no longer links,"
	}
	if bytes.Equal(data, current) {
		if live {
			u.done = append(u.done, name+" holds none of harden's changes, and was left as it is.")
		}
		return whole, nil
	} else if err := replace(file, current, data); err != nil {
		return false, err
	}
	u.rewrote = true
	defer u.noteReferences(h, data, chosen)
	switch {
	case !live:
		u.done = append(u.done, name+" has lost harden's changes too.")
	case exact:
		u.done = append(u.done, name+" is restored, byte for byte.")
	case whole:
		u.done = append(u.done, name+" was edited since, so only harden's own changes were taken back.")
	default:
		for _, s := range chosen {
			u.done = append(u.done, s.Name+" is no longer confined in "+name+".")
		}
		for _, hook := range chosenHooks {
			u.done = append(u.done, hook.Name+" is no longer confined in "+name+".")
		}
	}
	return whole, nil
}
