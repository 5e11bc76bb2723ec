package native

import (
	"cmp"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/ownthread"
	"belljar/internal/sandbox/supervisor"
)

// adoptEarly builds on the init that was started early, and returns nil if there is none. Whatever goes
// wrong on this way, that init is ended before it has a plan, and the usual way builds the sandbox or says why not.
func (w Wall) adoptEarly(spec sandbox.Spec) *supervisor.Launch {
	early := initcmd.TakeEarly()
	if early == nil {
		return nil
	}
	conn := initproc.NewConn(early.Control)
	init := &started{wall: w, process: early.Process, reap: early.Wait, output: early.Output, ended: make(chan struct{})}
	l, err := init.fit(spec, conn)
	var reply initproc.Message
	if err == nil {
		reply, err = conn.Receive()
	}
	if err != nil || reply.Kind != initproc.Hello {
		conn.Close()
		init.kill()
		init.wait()
		return nil
	}
	launch := init.launch(l)
	launch.Conn, launch.Stock = conn, supervisor.Stock{Kinds: reply.Stock, FDs: reply.FDs}
	go init.wait()
	return launch
}

// fit gives an early init its user and, for root, its staged mounts. It greets init as soon as it can, so
// that init's switch of user overlaps with the rest.
func (s *started) fit(spec sandbox.Spec, conn *initproc.Conn) (l *layout.Layout, err error) {
	s.stage = &stage{wall: s.wall.Name, spec: spec}
	st, me := s.stage, layout.User{UID: os.Geteuid(), GID: os.Getegid()}
	hello := initproc.Message{Kind: initproc.Hello, Stock: gateway.FirstSockets()}
	if me.UID != 0 {
		st.inside, st.host = me, me
		if err := s.mapUser(me, me, "deny"); err != nil {
			return nil, err
		}
		_ = conn.Send(hello)
		return st.layOut()
	}
	if !canSwitchUser() || !hasAdminCapabilities() {
		return nil, errMustStayRoot
	}
	inside := insideUser(spec)
	if err := s.mapUser(inside, layout.User{UID: unprivileged, GID: unprivileged}, "allow"); err != nil {
		return nil, err
	}
	hello.User = []int{inside.UID, inside.GID}
	_ = conn.Send(hello)
	err = ownthread.Run(func() (err error) {
		if err = s.enterMounts(); err != nil {
			return err
		}
		st.isInits = true
		if err = st.switchUser(); err == nil {
			l, err = st.layOut()
		}
		return err
	})
	return l, err
}

func (s *started) mapUser(inside, host layout.User, setgroups string) error {
	write := func(name, text string) error {
		return os.WriteFile(fmt.Sprintf("/proc/%d/%s", s.process.Pid, name), []byte(text), 0)
	}
	return cmp.Or(
		write("setgroups", setgroups),
		write("uid_map", fmt.Sprintln(inside.UID, host.UID, 1)),
		write("gid_map", fmt.Sprintln(inside.GID, host.GID, 1)))
}

// enterMounts moves the calling thread into init's mount namespace, from which no mount spreads to the machine.
func (s *started) enterMounts() error {
	dir, err := unix.Getwd()
	if err = cmp.Or(err, unix.Unshare(unix.CLONE_FS)); err != nil {
		return err
	}
	noHandle := s.process.WithHandle(func(pidfd uintptr) { err = unix.Setns(int(pidfd), unix.CLONE_NEWNS) })
	return cmp.Or(noHandle, err, unix.Chdir(dir))
}
