//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	verbs["call"] = plain(func(a []string) error {
		var args []uintptr
		for _, text := range a[1:] {
			n, err := strconv.Atoi(text)
			if err != nil { // a text is passed by its address
				memory, _ := unix.Mmap(-1, 0, len(text)+4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
				copy(memory, text)
				n = int(uintptr(unsafe.Pointer(&memory[0])))
			}
			args = append(args, uintptr(n))
		}
		return call(uintptr(number(a[0])), args...)
	})
	verbs["ia32"] = plain(func([]string) error {
		if result := getpid32(); result < 0 {
			return unix.Errno(-result)
		}
		return nil
	})
	verbs["nest"] = plain(func([]string) error {
		cmd := exec.Command(os.Args[0], "env")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: 1, HostID: os.Getuid(), Size: 1}},
		}
		return cmd.Run()
	})
	verbs["env"] = func([]string) (string, error) { return strings.Join(os.Environ(), " "), nil }
	verbs["session"] = func([]string) (string, error) { id, err := unix.Getsid(0); return fmt.Sprint(id == os.Getpid()), err }
	// All that /proc tells of any process.
	verbs["proc"] = func([]string) (string, error) {
		var all strings.Builder
		for _, name := range []string{"environ", "cmdline"} {
			paths, _ := filepath.Glob("/proc/[0-9]*/" + name)
			for _, path := range paths {
				data, _ := os.ReadFile(path)
				all.Write(data)
			}
		}
		links, _ := filepath.Glob("/proc/[0-9]*/fd/*")
		for _, link := range links {
			to, _ := os.Readlink(link)
			all.WriteString(to + "\n")
		}
		return all.String(), nil
	}
}

//go:uintptrescapes
func call(number uintptr, args ...uintptr) error {
	a := append(args, 0, 0, 0, 0, 0, 0)
	if _, _, errno := unix.Syscall6(number, a[0], a[1], a[2], a[3], a[4], a[5]); errno != 0 {
		return errno
	}
	return nil
}
