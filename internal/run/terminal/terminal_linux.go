package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// drainLimit bounds the wait for the last output, as a process that the agent left behind may hold the terminal open.
const drainLimit = 2 * time.Second

// Run runs a command, and returns its exit status. Stdin must be a terminal, and this process a session's leader.
func Run(argv []string) (int, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH)

	// Where the wall has no terminals, the agent keeps the user's, and all its processes get the signals.
	master, own, err := open()
	if err == nil {
		defer attach(cmd, master, own)()
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("starting the agent: %w; check the command", err)
	}
	group := cmd.Process.Pid
	go func() {
		for sig := range signals {
			if sig == unix.SIGWINCH && master != nil {
				copySize(master)
			} else {
				_ = unix.Kill(-group, sig.(syscall.Signal))
			}
		}
	}()
	defer unix.Kill(-group, unix.SIGHUP) //nolint:errcheck // there may be nothing left of it
	return wait(group)
}

// open makes a terminal like the user's, and takes it as the controlling one.
func open() (master, own *os.File, err error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	fd, err := unix.Open("/dev/ptmx", flags, 0)
	if err != nil {
		return nil, nil, err
	}
	master = os.NewFile(uintptr(fd), "/dev/ptmx")
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	name := "/dev/pts/" + strconv.Itoa(int(number))
	if err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)); err == nil {
		fd, err = unix.Open(name, flags, 0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, master.Close())
	}
	own = os.NewFile(uintptr(fd), name)
	modes, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if err == nil {
		err = errors.Join(unix.IoctlSetTermios(fd, unix.TCSETS, modes), unix.IoctlSetInt(fd, unix.TIOCSCTTY, 0))
	}
	if err != nil {
		return nil, nil, errors.Join(err, own.Close(), master.Close())
	}
	copySize(master)
	return master, own, nil
}

// attach puts the new terminal in the place of the user's, until detach is called. A redirected stream stays.
func attach(cmd *exec.Cmd, master, own *os.File) (detach func()) {
	cmd.Stdin = own
	cmd.SysProcAttr.Foreground, cmd.SysProcAttr.Ctty = true, int(own.Fd())
	screen := os.Stdin
	if term.IsTerminal(unix.Stderr) {
		cmd.Stderr, screen = own, os.Stderr
	}
	if term.IsTerminal(unix.Stdout) {
		cmd.Stdout, screen = own, os.Stdout
	}
	before, notRaw := term.MakeRaw(unix.Stdin)
	shown := make(chan struct{})
	go func() { _, _ = io.Copy(master, os.Stdin) }()
	go func() {
		_, _ = io.Copy(screen, master)
		close(shown)
	}()
	return func() {
		_ = own.Close()
		select {
		case <-shown:
		case <-time.After(drainLimit):
		}
		if notRaw == nil {
			_ = term.Restore(unix.Stdin, before)
		}
	}
}

func copySize(master *os.File) {
	if size, err := unix.IoctlGetWinsize(unix.Stdin, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(int(master.Fd()), unix.TIOCSWINSZ, size)
	}
}

// wait resumes a command that is suspended, as by ^Z: there is no shell in the sandbox that could.
func wait(pid int) (int, error) {
	for {
		var status unix.WaitStatus
		switch _, err := unix.Wait4(pid, &status, unix.WUNTRACED, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case status.Stopped():
			_ = unix.Kill(-pid, unix.SIGCONT)
		case status.Signaled():
			return 128 + int(status.Signal()), nil
		default:
			return status.ExitStatus(), nil
		}
	}
}
