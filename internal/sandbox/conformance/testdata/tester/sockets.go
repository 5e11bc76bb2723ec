//go:build linux

package main

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	// One of a pair of datagram sockets can send to any path.
	verbs["send-from-pair"] = plain(func(a []string) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendmsg(pair[0], []byte("x"), nil, &unix.SockaddrUnix{Name: a[0]}, 0)
	})
	// It swaps two paths of one length in memory while it connects.
	verbs["race-connect"] = func(a []string) (string, error) {
		to, turn := append([]byte{unix.AF_UNIX, 0}, a[0]...), 0
		return race(func() { turn++; copy(to[2:], a[turn%2]) }, func() string {
			fd, _ := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
			defer unix.Close(fd)
			_ = call(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&to[0])), uintptr(len(to)))
			return ""
		})
	}
}
