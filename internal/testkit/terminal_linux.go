package testkit

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Terminal is a person's terminal, with a command in its foreground.
type Terminal struct {
	*os.File // what is written to it is typed

	t     testing.TB
	mu    sync.Mutex
	shown strings.Builder
}

// InTerminal starts a command in a new terminal of 40 rows and 120 columns.
func InTerminal(t testing.TB, cmd *exec.Cmd) *Terminal {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	check(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	check(err)
	own, err := os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	defer own.Close()
	term := &Terminal{File: master, t: t}
	term.Resize(40, 120)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = own, own, own
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), master.Close() })
	go func() {
		for buffer := make([]byte, 1<<16); ; {
			n, err := master.Read(buffer)
			term.mu.Lock()
			term.shown.Write(buffer[:n])
			term.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return term
}

// Resize changes the size of the window.
func (term *Terminal) Resize(rows, columns uint16) {
	_ = unix.IoctlSetWinsize(int(term.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: rows, Col: columns})
}

// Shown returns all that the command has written so far.
func (term *Terminal) Shown() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.shown.String()
}

// Await returns once the command has written a text.
func (term *Terminal) Await(text string) {
	term.t.Helper()
	for end := time.Now().Add(2 * time.Minute); !strings.Contains(term.Shown(), text); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			term.t.Fatalf("the terminal never showed %q, but:\n%q", text, term.Shown())
		}
	}
}
