package harden

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// replace swaps a file's content in one step, if that is still was, and keeps
// its owner and permissions. A kill at any point leaves the file whole.
func replace(file string, was, now []byte) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	removeDrafts(file)
	draft, err := os.CreateTemp(filepath.Dir(file), draftPrefix(file)+"*")
	if err != nil {
		return fmt.Errorf("cannot write beside %s: %w; run harden as the file's owner", file, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(now)
	if err = errors.Join(err, keepOwner(draft, info), draft.Chmod(info.Mode().Perm()), draft.Sync(), draft.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", file, err)
	}
	if !hasContent(file, was) {
		return fmt.Errorf("%s changed meanwhile; close the agent, and run harden again", file)
	}
	return os.Rename(draft.Name(), file)
}

// hasContent reports whether a file holds exactly want. It reads piece by piece, since a config can be large.
func hasContent(file string, want []byte) bool {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe must not make it wait
	if err != nil {
		return false
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	for piece := make([]byte, 64<<10); ; {
		n, err := f.Read(piece)
		rest, same := bytes.CutPrefix(want, piece[:n])
		if want = rest; !same || err != nil {
			return same && errors.Is(err, io.EOF) && len(want) == 0
		}
	}
}

func draftPrefix(file string) string { return "." + filepath.Base(file) + ".belljar-" }

// removeDrafts clears away what a killed run left beside a file, since that holds the config's secrets.
func removeDrafts(file string) {
	entries, _ := os.ReadDir(filepath.Dir(file))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), draftPrefix(file)) {
			_ = os.Remove(filepath.Join(filepath.Dir(file), e.Name()))
		}
	}
}

func absolute(file string) string {
	if abs, err := filepath.Abs(file); err == nil {
		return abs
	}
	return file
}
