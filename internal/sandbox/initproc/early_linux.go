package initproc

import (
	"cmp"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// WarmUp does what would otherwise delay a process's first message by half a millisecond.
func WarmUp() {
	data, _ := (&Message{Plan: &Plan{Steps: []Step{{}}}}).encode()
	_ = new(Message).decode(data)
}

// answerHello makes an early init what any other is from its start, and hands out the sockets that were asked for.
func answerHello(conn *Conn, m Message) error {
	if err := cmp.Or(switchUser(m.User), raiseLoopback()); err != nil {
		return err
	}
	reply := Message{Kind: Hello}
	for _, kind := range m.Stock {
		// One that fails is asked for again when it is needed, and gives its error then.
		if fd, err := unix.Socket(kind[0], kind[1]|unix.SOCK_CLOEXEC, kind[2]); err == nil {
			defer unix.Close(fd)
			reply.Stock, reply.FDs = append(reply.Stock, kind), append(reply.FDs, fd)
		}
	}
	return conn.Send(reply)
}

// switchUser takes all of init from root's uid and groups to the one user of its namespace.
// It keeps its capabilities there.
func switchUser(user []int) error {
	if user == nil {
		return nil
	}
	uid, gid := user[0], user[1]
	err := cmp.Or(syscall.Setgroups(nil), syscall.Setresgid(gid, gid, gid), syscall.Setresuid(uid, uid, uid),
		unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)) // a change of user has cleared that
	if err != nil {
		return fmt.Errorf("leaving root's uid: %w", err)
	}
	return nil
}
