//go:build linux

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	verbs["read"] = func(a []string) (string, error) { data, err := os.ReadFile(a[0]); return string(data), err }
	verbs["write"] = plain(func(a []string) error { return os.WriteFile(a[0], []byte(a[1]), 0o600) })
	verbs["append"] = plain(func(a []string) error { return open(a[0], os.O_WRONLY|os.O_APPEND) })
	verbs["stat"] = plain(func(a []string) error { _, err := os.Stat(a[0]); return errors.Join(err, open(a[0], unix.O_PATH)) })
	verbs["list"] = func(a []string) (string, error) {
		names, err := filepath.Glob(a[0] + "/*")
		return strings.ReplaceAll(strings.Join(names, " "), a[0]+"/", ""), err
	}
	verbs["mkdir"] = plain(func(a []string) error { return os.Mkdir(a[0], 0o700) })
	verbs["chdir"] = plain(func(a []string) error { return os.Chdir(a[0]) })
	verbs["chmod"] = plain(func(a []string) error { return unix.Chmod(a[0], uint32(number(a[1]))) })
	verbs["remove"] = plain(func(a []string) error { return os.Remove(a[0]) })
	verbs["symlink"] = plain(func(a []string) error { return os.Symlink(a[0], a[1]) })
	verbs["link"] = plain(func(a []string) error { return unix.Linkat(unix.AT_FDCWD, a[0], unix.AT_FDCWD, a[1], 0) })
	verbs["rename"] = plain(func(a []string) error { return unix.Renameat2(unix.AT_FDCWD, a[0], unix.AT_FDCWD, a[1], 0) })
	verbs["run"] = func(a []string) (string, error) {
		out, err := exec.Command(a[0], a[1:]...).CombinedOutput()
		return string(out), err
	}
	verbs["mmap"] = mapFile
	verbs["openat2"] = plain(func(a []string) error {
		fd, err := unix.Openat2(unix.AT_FDCWD, a[0], &unix.OpenHow{})
		unix.Close(fd)
		return err
	})
	verbs["openat"] = plain(func(a []string) error {
		dir, _ := unix.Open(a[0], unix.O_PATH, 0)
		_, err := unix.Openat(dir, a[1], unix.O_RDONLY, 0)
		return err
	})
	verbs["flood"] = plain(func(a []string) error {
		// Two files in turn, since inotify folds an event into an equal one before it.
		for i := range number(a[0]) {
			_, _ = os.ReadFile(a[1+i%2])
		}
		return nil
	})
	verbs["hold"] = func(a []string) (string, error) {
		fd, err := unix.Open(a[0], unix.O_RDONLY, 0)
		return strconv.Itoa(fd), err
	}
	// notice watches a folder, makes a file there, and returns the name that it is told.
	verbs["notice"] = func(a []string) (string, error) {
		queue, _ := unix.InotifyInit1(unix.IN_NONBLOCK)
		_, err := unix.InotifyAddWatch(queue, a[0], unix.IN_CREATE)
		event := make([]byte, 256)
		err = errors.Join(err, os.WriteFile(a[0]+"/"+a[1], nil, 0o600))
		_, _ = unix.Read(queue, event)
		return unix.ByteSliceToString(event[unix.SizeofInotifyEvent:]), err
	}
	verbs["terminal"] = throughTerminal
	verbs["undumpable"] = plain(func([]string) error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) })
	verbs["hidden-open"] = plain(hiddenOpen)
	verbs["execveat"] = plain(execveat)
}

func open(path string, flags int) error {
	file, err := os.OpenFile(path, flags, 0)
	if err == nil {
		file.Close()
	}
	return err
}

// throughTerminal makes a terminal, types a line, and reads it by the terminal's name.
func throughTerminal(a []string) (string, error) {
	keyboard, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return "", err
	}
	number, _ := unix.IoctlGetUint32(keyboard, unix.TIOCGPTN)
	_ = unix.IoctlSetPointerInt(keyboard, unix.TIOCSPTLCK, 0)
	terminal, err := unix.Open("/dev/pts/"+strconv.Itoa(int(number)), unix.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return "", err
	}
	_, _ = unix.Write(keyboard, []byte(a[0]))
	line := make([]byte, 100)
	n, err := unix.Read(terminal, line)
	return string(line[:max(n, 0)]), err
}

// mapFile reads without a read, and leaves the file open.
func mapFile(a []string) (string, error) {
	fd, err := unix.Open(a[0], unix.O_RDONLY, 0)
	if err != nil {
		return "", err
	}
	data, err := unix.Mmap(fd, 0, 6, unix.PROT_READ, unix.MAP_PRIVATE)
	return string(data), err
}

// hiddenOpen creates a file whose name lies in memory that the kernel can read, but no other process.
func hiddenOpen(a []string) error {
	page, err := unix.Mmap(-1, 0, 4096, unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return err
	}
	copy(page, a[0])
	dir := unix.AT_FDCWD
	return call(unix.SYS_OPENAT, uintptr(dir), uintptr(unsafe.Pointer(&page[0])), unix.O_WRONLY|unix.O_CREAT, 0o600)
}

func execveat(a []string) error {
	fd, err := unix.Open(a[0], unix.O_PATH, 0)
	if err != nil {
		return err
	}
	empty, _ := unix.BytePtrFromString("")
	name, _ := unix.BytePtrFromString("by-descriptor")
	argv := []*byte{name, nil}
	return call(unix.SYS_EXECVEAT, uintptr(fd), uintptr(unsafe.Pointer(empty)), uintptr(unsafe.Pointer(&argv[0])), 0, unix.AT_EMPTY_PATH)
}
