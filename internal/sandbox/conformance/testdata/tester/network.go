//go:build linux

package main

import (
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	verbs["dial"] = plain(func(a []string) error {
		conn, err := net.DialTimeout(a[0], a[1], 20*time.Second)
		if err != nil {
			return err
		}
		if len(a) > 2 {
			_, _ = conn.Write([]byte(a[2]))
		}
		return conn.Close()
	})
	verbs["get"] = func(a []string) (string, error) {
		response, err := http.Get(a[0])
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
	verbs["listen"] = func(a []string) (string, error) {
		listener, err := net.Listen(a[0], a[1])
		if err != nil {
			return "", err
		}
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				_, _ = io.Copy(conn, conn)
				conn.Close()
			}
		}()
		return listener.Addr().String(), nil
	}
	verbs["sendmmsg"] = plain(sendMany)
	// TCP Fast Open connects with no connect.
	verbs["fast-open"] = plain(func(a []string) error {
		to := netip.MustParseAddrPort(a[0])
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
	})
}

// sendMany sends one empty datagram to each address, all in one call.
func sendMany(addresses []string) error {
	type message struct {
		header unix.Msghdr
		sent   uint64
	}
	var messages []message
	for _, text := range addresses {
		to := netip.MustParseAddrPort(text)
		raw := &unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: to.Addr().As4(), Port: to.Port()<<8 | to.Port()>>8}
		messages = append(messages, message{header: unix.Msghdr{Name: (*byte)(unsafe.Pointer(raw)), Namelen: unix.SizeofSockaddrInet4}})
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return call(unix.SYS_SENDMMSG, uintptr(fd), uintptr(unsafe.Pointer(&messages[0])), uintptr(len(messages)))
}
