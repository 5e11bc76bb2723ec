package agenthome

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
)

const maxSignIn = 1 << 20

// ExchangeSignIn makes the agent's sign-in the same inside and outside, from the side on which it has changed.
// A refresh ends the old token, so a copy that fell behind would sign the user out.
func (h *Home) ExchangeSignIn() (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, file := range h.Machine.Files(h.Client, h.Client.Confined.SignIn...) {
		if failed := h.exchange(file); failed != nil {
			err = errors.Join(err, fmt.Errorf("keeping the agent's sign-in in %s: %w; check that file", file.Path, failed))
		}
	}
	return err
}

func (h *Home) exchange(file agents.File) error {
	users, err := fileio.Read(file.Path, maxSignIn)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	own := h.read(file.Usual)
	last, _ := os.ReadFile(h.record(file))
	switch {
	case digest(own) == digest(users):
	case digest(users) != string(last): // if both have changed, the user's counts
		if own = users; len(users) == 0 {
			err = h.root.RemoveAll(file.Usual)
		} else {
			err = h.write(file.Usual, users)
		}
	case len(own) == 0 || len(own) > maxSignIn: // it has signed out, which Close reports, or is writing the file
		return nil
	default:
		if err = os.MkdirAll(filepath.Dir(file.Path), 0o700); err == nil {
			err = fileio.Write(fileio.Real(file.Path), own, 0o600)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return remember(h.record(file), []byte(digest(own)))
}

// digest is "" for no sign-in.
func digest(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// signedOut returns the user's sign-in files whose copies the agent has removed.
func (h *Home) signedOut() (lost []string) {
	for _, file := range h.Machine.Files(h.Client, h.Client.Confined.SignIn...) {
		if users, _ := fileio.Read(file.Path, maxSignIn); len(users) > 0 && len(h.read(file.Usual)) == 0 {
			lost = append(lost, "its copy of "+homedir.Short(file.Path)+", by signing out")
		}
	}
	return lost
}

// dropSignIn leaves no token behind. The record goes first, or a kill in between would look like signing out.
func (h *Home) dropSignIn() {
	for _, file := range h.Machine.Files(h.Client, h.Client.Confined.SignIn...) {
		if os.Remove(h.record(file)) == nil {
			_ = h.root.Remove(file.Usual)
		}
	}
}
