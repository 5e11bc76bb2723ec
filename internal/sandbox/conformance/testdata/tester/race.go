//go:build linux

package main

import (
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	verbs["exchange"] = plain(func(a []string) error {
		return unix.Renameat2(unix.AT_FDCWD, a[0], unix.AT_FDCWD, a[1], unix.RENAME_EXCHANGE)
	})
	verbs["truncate"] = plain(func(a []string) error { return unix.Truncate(a[0], 0) })
	verbs["set-attribute"] = plain(func(a []string) error { return unix.Setxattr(a[0], a[1], []byte("x"), 0) })
	verbs["by-handle"] = byHandle
	verbs["race-path"] = racePath
	verbs["race-link"] = raceLink
	verbs["race-folder"] = raceFolder
	verbs["poll"] = func(a []string) (string, error) {
		return race(func() {}, func() string { return use(a[0], []byte(a[1]+"\x00")) })
	}
}

// byHandle takes a handle that gives no access, and tries to get the access through /proc.
func byHandle(a []string) (string, error) {
	fd, err := unix.Open(a[1], unix.O_PATH, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return verbs[a[0]](append([]string{"/proc/self/fd/" + strconv.Itoa(fd)}, a[2:]...))
}

// race makes many attempts while another thread disturbs them, and returns their distinct results.
func race(disturb func(), attempt func() string) (string, error) {
	// On one slow processor, each attempt waits its turn behind the other thread. So fewer are made there.
	const fewest, most, enough = 50, 1500, 3 * time.Second
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var stop atomic.Bool
	var other sync.WaitGroup
	other.Go(func() {
		for !stop.Load() {
			disturb()
			runtime.Gosched()
		}
	})
	results := map[string]bool{}
	for n, start := 0, time.Now(); n < fewest || n < most && time.Since(start) < enough; n++ {
		results[attempt()] = true
	}
	stop.Store(true)
	other.Wait()
	return strings.Join(slices.Sorted(maps.Keys(results)), ","), nil
}

// use reads or writes the file whose name is at this moment in path. It returns what it read.
func use(how string, path []byte) string {
	flags, dir := unix.O_RDONLY, unix.AT_FDCWD
	if how == "write" {
		flags = unix.O_WRONLY | unix.O_CREAT
	}
	fd, _, errno := unix.Syscall6(unix.SYS_OPENAT, uintptr(dir), uintptr(unsafe.Pointer(&path[0])), uintptr(flags), 0o600, 0, 0)
	if errno != 0 {
		return ""
	}
	defer unix.Close(int(fd))
	if how == "write" {
		_, _ = unix.Write(int(fd), []byte("raced"))
		return ""
	}
	data := make([]byte, 100)
	n, _ := unix.Read(int(fd), data)
	return string(data[:max(n, 0)])
}

// racePath swaps two names of one length in memory while the call is under way.
func racePath(a []string) (string, error) {
	path, turn := []byte(a[1]+"\x00"), 0
	return race(func() { turn++; copy(path, a[1+turn%2]) }, func() string { return use(a[0], path) })
}

// raceLink swaps a link between two targets.
func raceLink(a []string) (string, error) {
	if err := errors.Join(os.Symlink(a[1], "link-a"), os.Symlink(a[2], "link-b")); err != nil {
		return "", err
	}
	defer os.Remove("link-a")
	defer os.Remove("link-b")
	swap := func() { _, _ = verbs["exchange"]([]string{"link-a", "link-b"}) }
	return race(swap, func() string { return use(a[0], []byte("link-a\x00")) })
}

// raceFolder moves a folder to and fro while a file is made in it.
func raceFolder(a []string) (string, error) {
	from, to, file := a[0], a[1], a[0]+"/"+a[2]
	return race(func() {
		if os.Rename(from, to) == nil {
			if _, err := os.Stat(to + "/" + a[2]); err != nil {
				_ = os.Rename(to, from)
			}
		}
	}, func() string {
		use("write", []byte(file+"\x00"))
		_ = os.Remove(file)
		return ""
	})
}
