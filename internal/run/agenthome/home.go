// Package agenthome fills the private home of a confined agent.
//
// An agent must write to files, such as ~/.claude.json, that also name what it runs. So it gets copies: the user's
// changes flow into them at each start, and nothing flows back but its sign-in. The agent can put anything in this
// home, so every file in it is reached through an os.Root.
package agenthome

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/run/homestate"
)

// Home is the private home of one agent in one project.
type Home struct {
	Dir     string // its lasting folder, which holds the home and what was last copied to that
	Client  *agents.Client
	Machine *agents.Machine
	// Clean takes out of one of the user's files what the agent must not get.
	Clean func(file string, settings Settings)
	// Approved names the project's servers that the user has approved to belljar.
	Approved []string

	root    *os.Root
	release func()
	copied  map[agents.File]Settings
	mu      sync.Mutex // held while the sign-in is exchanged
}

// Open brings the home up to date with the user's files.
func (h *Home) Open() (err error) {
	if err := os.MkdirAll(homestate.Home(h.Dir), 0o700); err != nil {
		return fmt.Errorf("making the agent's private home: %w; set BELLJAR_STATE_DIR to a folder that you can write to", err)
	}
	if h.root, err = os.OpenRoot(homestate.Home(h.Dir)); err != nil {
		return err
	}
	h.release, h.copied = homestate.Use(h.Dir), map[agents.File]Settings{}
	for _, file := range h.Machine.Files(h.Client, h.Client.Confined.Copies...) {
		if failed := h.copy(file); failed != nil {
			err = errors.Join(err, fmt.Errorf("copying %s for the agent: %w; correct that file, or remove %s",
				file.Path, failed, h.Dir))
		}
	}
	if err = errors.Join(err, h.ExchangeSignIn()); err != nil {
		h.release()
		_ = h.root.Close()
	}
	return err
}

func (h *Home) copy(file agents.File) error {
	data, err := fileio.Read(file.Path, document.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	users, err := decode(file.Usual, data)
	if err != nil {
		return err
	}
	h.Clean(file.Path, users)
	for _, o := range h.Client.Confined.Overrides {
		if o.File == "~/"+file.Usual {
			override(users, o)
		}
	}
	if list := h.Client.Confined.Approvals; list.File == "~/"+file.Usual {
		for _, name := range h.Approved {
			names, _ := users[list.Key].([]any)
			users[list.Key] = append(names, name)
		}
	}
	// Read back, so that it compares equal to what is read later.
	cleaned, err := encode(file.Usual, users)
	if err == nil {
		users, err = decode(file.Usual, cleaned)
	}
	if err != nil {
		return err
	}
	h.copied[file] = users
	now, was := cleaned, h.read(file.Usual)
	if own, damaged := decode(file.Usual, was); len(was) > 0 && damaged == nil {
		last, _ := fileio.Read(h.record(file), document.MaxSize)
		base, _ := decode(file.Usual, last)
		merged := merge(base, users, own)
		h.reset(merged, users)
		if now, err = encode(file.Usual, merged); err != nil {
			return err
		}
	}
	if !bytes.Equal(now, was) && (was != nil || data != nil || len(users) > 0) {
		err = h.write(file.Usual, now)
	}
	if err != nil {
		return err
	}
	return remember(h.record(file), cleaned)
}

// reset puts back what the agent runs, and returns the settings in which that differed.
func (h *Home) reset(own, users Settings) (differed []string) {
	for _, setting := range h.Client.Confined.Resets {
		if keys := strings.Split(setting, "/"); reset(own, users, keys) {
			differed = append(differed, slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(key, "*") })...)
		}
	}
	return differed
}

// record is where the last copy of a file is remembered, out of the agent's reach.
func (h *Home) record(file agents.File) string {
	return filepath.Join(h.Dir, "copied", filepath.FromSlash(file.Usual))
}

func remember(record string, data []byte) error {
	if old, err := os.ReadFile(record); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return fileio.Write(record, data, 0o600)
}

// read returns a file of the home, or nil where that is anything but a plain file within the limit.
func (h *Home) read(name string) []byte {
	f, err := h.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > document.MaxSize {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(f, document.MaxSize))
	return data
}

func (h *Home) write(name string, data []byte) error {
	if err := h.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	fresh := fmt.Sprint(name, ".belljar-", os.Getpid())
	_ = h.root.Remove(fresh)
	f, err := h.root.OpenFile(fresh, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return h.root.Rename(fresh, name)
}

// Close ends a run. It returns a line for each file in which the agent has changed what it runs, as that is not kept.
func (h *Home) Close() (lost []string, err error) {
	defer h.root.Close()
	for file, users := range h.copied {
		was := h.read(file.Usual)
		own, damaged := decode(file.Usual, was)
		if keys := h.reset(own, users); was != nil && damaged == nil && len(keys) > 0 {
			lost = append(lost, fmt.Sprintf("%s in its copy of %s", strings.Join(keys, ", "), homedir.Short(file.Path)))
		}
	}
	slices.Sort(lost)
	err = h.ExchangeSignIn()
	lost = append(lost, h.signedOut()...)
	if h.release(); err == nil && !homestate.InUse(h.Dir) {
		h.dropSignIn()
	}
	return lost, err
}
