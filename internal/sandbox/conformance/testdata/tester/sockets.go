//go:build linux

package main

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	verbs["overfill"], verbs["first-interface"] = overfill, firstInterface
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

// overfill connects to a port of its own until the backlog is full. It tells how that
// fails, in what state it leaves the socket, and whether that can connect once there is room.
func overfill([]string) (string, error) {
	const closed = 7 // TCP_CLOSE
	at := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 3000}
	listener, _ := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err := errors.Join(unix.Bind(listener, at), unix.Listen(listener, 1)); err != nil {
		return "", err
	}
	for range 2000 {
		fd, _ := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
		full := unix.Connect(fd, at)
		if full == nil {
			unix.Close(fd)
			continue
		}
		if info, err := unix.GetsockoptTCPInfo(fd, unix.SOL_TCP, unix.TCP_INFO); err != nil || info.State != closed {
			return fmt.Sprint(full, ", not closed"), err
		}
		_, _, err := unix.Accept(listener)
		return fmt.Sprint(full, ", closed, then connected"), errors.Join(err, unix.Connect(fd, at))
	}
	return "never full", nil
}

// firstInterface tells its name, address, flags and MTU, as ioctls give them.
func firstInterface([]string) (string, error) {
	fd, _ := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	entries := new([40]byte)
	list := struct {
		size    int64
		entries *[40]byte
	}{int64(len(entries)), entries}
	err := call(unix.SYS_IOCTL, uintptr(fd), unix.SIOCGIFCONF, uintptr(unsafe.Pointer(&list)))
	name := unix.ByteSliceToString(entries[:16])
	flags, _ := unix.NewIfreq(name)
	mtu, _ := unix.NewIfreq(name)
	err = errors.Join(err, unix.IoctlIfreq(fd, unix.SIOCGIFFLAGS, flags), unix.IoctlIfreq(fd, unix.SIOCGIFMTU, mtu))
	return fmt.Sprintf("%s %v %#x %d", name, entries[20:24], flags.Uint16(), mtu.Uint32()), err
}
