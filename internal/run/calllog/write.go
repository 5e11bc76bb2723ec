package calllog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
)

const (
	// maxFile is the size at which the log is set aside. One older file is kept.
	maxFile = 16 << 20
	// maxWaiting bounds the calls that wait for a slow disk.
	maxWaiting = 4096
	// pause lets a burst of calls share one write.
	pause = 20 * time.Millisecond
	// gracePeriod is how long Close waits for the disk.
	gracePeriod = 3 * time.Second
)

// Writer appends calls from a goroutine of its own, so that no disk can hold up a call.
type Writer struct {
	Prepare func(*Call)     // is called on that goroutine, just before a call is written; it may be nil
	Failed  func(error)     // is told of the first failure
	Idle    func(last bool) // is called there after each write and Wake; it may be nil

	start       sync.Once
	wake, close chan struct{}
	done        chan struct{}

	mu      sync.Mutex
	waiting []*Call
	lost    int
}

// Add takes a call over. It never waits.
func (w *Writer) Add(c *Call) {
	w.mu.Lock()
	if len(w.waiting) < maxWaiting {
		w.waiting = append(w.waiting, c)
	} else {
		w.lost++
	}
	w.mu.Unlock()
	w.Wake()
}

// Wake has Idle called soon.
func (w *Writer) Wake() {
	w.start.Do(func() {
		w.wake, w.close, w.done = make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
		go w.serve()
	})
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Close writes what waits. It must be called once at most.
func (w *Writer) Close() {
	if w.start.Do(func() {}); w.done == nil {
		return
	}
	close(w.close)
	select {
	case <-w.done:
	case <-time.After(gracePeriod):
	}
}

func (w *Writer) serve() {
	defer close(w.done)
	var text bytes.Buffer
	warned := false
	for last := false; !last; {
		select {
		case <-w.wake:
		case <-w.close:
			last = true
		}
		if err := w.flush(&text); err != nil && !warned {
			warned = true
			w.Failed(err)
		}
		if w.Idle != nil {
			w.Idle(last)
		}
		select {
		case <-time.After(pause):
		case <-w.close:
		}
	}
}

func (w *Writer) flush(text *bytes.Buffer) error {
	w.mu.Lock()
	calls, lost := w.waiting, w.lost
	if w.waiting = nil; len(calls) > 0 {
		w.lost = 0
	}
	w.mu.Unlock()
	if len(calls) == 0 {
		return nil
	}
	text.Reset()
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	calls[0].Lost = lost
	var err error
	for _, c := range calls {
		if c.Version = Version; w.Prepare != nil {
			w.Prepare(c)
		}
		err = errors.Join(err, encoder.Encode(c))
	}
	written, failed := appendLines(escape.JSON(text.Bytes()))
	if failed != nil {
		w.mu.Lock()
		if w.lost += len(calls) - written; written == 0 {
			w.lost += lost
		}
		w.mu.Unlock()
	}
	return errors.Join(err, failed)
}

// appendLines returns how many lines were written whole. Several servers may append at once.
func appendLines(lines []byte) (written int, err error) {
	if info, err := os.Stat(Path()); err == nil && info.Size() >= maxFile {
		if err := fileio.Locked(setAside, Path()); err != nil {
			return 0, err
		}
	}
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE | syscall.O_NONBLOCK
	f, err := os.OpenFile(Path(), flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(Dir(), 0o700); err == nil {
			f, err = os.OpenFile(Path(), flags, 0o600)
		}
	}
	if err != nil {
		return 0, err
	}
	// A full disk may have left half a line, which must not spoil the next one.
	end := []byte{'\n'}
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		_, _ = f.ReadAt(end, info.Size()-1)
	}
	if end[0] != '\n' {
		_, err = f.WriteString("\n")
	}
	n := 0
	if err == nil {
		n, err = f.Write(lines)
	}
	return bytes.Count(lines[:n], []byte("\n")), errors.Join(err, f.Close())
}

// setAside looks again, since another server may have done it meanwhile.
func setAside() error {
	if info, err := os.Stat(Path()); err != nil || info.Size() < maxFile {
		return nil //nolint:nilerr // there is nothing to set aside
	}
	return os.Rename(Path(), olderPath())
}
