package gateway

import (
	"errors"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestAFailedJoinLeavesNoConnectPending(t *testing.T) {
	const closed = 7 // TCP_CLOSE
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	dropAll := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET}}
	if err := unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &dropAll); err != nil {
		t.Fatal(err)
	}
	if _, err := pairWith(socket, time.Millisecond); !errors.Is(err, unix.ETIMEDOUT) {
		t.Errorf("got %v, want a timeout", err)
	}
	if info, err := unix.GetsockoptTCPInfo(socket, unix.SOL_TCP, unix.TCP_INFO); err != nil || info.State != closed {
		t.Errorf("the socket is left as %+v, %v", info, err)
	}
}
