package initproc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/inject"
	"belljar/internal/sandbox/view"
)

func init() {
	if len(os.Args) != 2 || os.Args[1] != initcmd.Argument {
		return
	}
	_ = os.WriteFile("/proc/self/comm", []byte("belljar-init"), 0) // or ps would show a descriptor's number
	if initcmd.IsEarly() {
		WarmUp() // it has time to spare
	}
	conn := NewConn(initcmd.ControlFD)
	if err := serve(conn); err != nil {
		errno, _ := errors.AsType[unix.Errno](err)
		_ = conn.Send(Message{Kind: Failed, Error: err.Error(), Errno: int(errno)})
	}
	// The kernel now ends every other process of the namespace.
	unix.Exit(0)
}

// streams is how many standard streams a command has.
const streams = 3

// serve handles the supervisor's messages until it disconnects or dies.
func serve(conn *Conn) error {
	var plan *Plan
	var command int
	var files *broker.Broker
	orphaned := true
	defer func() {
		if plan == nil || plan.View == nil {
			return
		}
		if endTree(plan.View, files); orphaned {
			_ = view.Remove(plan.View.Storage)
		}
	}()
	for {
		m, err := conn.Receive()
		if err != nil {
			return err
		}
		switch m.Kind {
		case Hello:
			err = answerHello(conn, m)
		case Build:
			plan = m.Plan
			err = build(conn, plan, m.Files)
		case Socket:
			err = makeSocket(conn, m.Socket)
		case Start:
			if files, err = newBroker(conn, plan, m.FDs); err != nil {
				return err
			}
			if command, err = start(conn, plan, files, m.FDs[:streams], m.Notify); err == nil {
				err = conn.Send(Message{Kind: Started})
				go reap(conn, command, files)
				time.AfterFunc(ReleaseDelay, ReleaseBinary)
			}
		case Restrict:
			reply := Message{Kind: Restrict}
			if err := restrict(m.Plan.Steps[0]); err != nil {
				reply.Error = err.Error()
			}
			err = conn.Send(reply)
		case BeginCall:
			files.BeginCall(m.Paths)
			err = conn.Send(Message{Kind: BeginCall, Touched: files.TakeTouched()})
		case Sync:
			err = conn.Send(Message{Kind: Sync, Touched: files.TakeTouched()})
		case Signal:
			if plan.View == nil || plan.View.Mark.Has(command) {
				_ = unix.Kill(command, unix.Signal(m.Signal))
			}
		case Ports:
			err = conn.Send(Message{Kind: Ports, Ports: files.Ports()})
		case End:
			orphaned = false
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func build(conn *Conn, plan *Plan, files []File) error {
	unix.Umask(0o022)
	if plan.Unnamed {
		hideName()
	}
	if err := closeOnExec(); err != nil {
		return err
	}
	if len(plan.Steps) > 0 {
		if err := buildRoot(plan.Steps, plan.Hostname); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := file.Create(); err != nil {
			return err
		}
	}
	if plan.View != nil {
		endOnSignals(conn)
	} else if err := cmp.Or(finishMounts(plan.ReadOnly), protect()); err != nil {
		return err
	}
	// In a container or with a view, init is not a namespace's first process.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("adopting orphans: %w", err)
	}
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root)
	return conn.Send(Message{Kind: Built, FDs: []int{root}})
}

// protect keeps the command, which shares init's uid, out of init's memory and descriptors.
func protect() error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("protecting init: %w", err)
	}
	return nil
}

// hideName blanks the command line. os.Args point into the memory from which /proc reads it.
func hideName() {
	_ = os.WriteFile("/proc/self/comm", []byte("init"), 0)
	for _, arg := range os.Args {
		clear(unsafe.Slice(unsafe.StringData(arg), len(arg)))
	}
}

// closeOnExec keeps the command from inheriting descriptors that belljar's own caller left open.
func closeOnExec() error {
	if unix.CloseRange(initcmd.ControlFD, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC) == nil {
		return nil
	}
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= initcmd.ControlFD {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

func makeSocket(conn *Conn, args []int) error {
	fd, err := unix.Socket(args[0], args[1]|unix.SOCK_CLOEXEC, args[2])
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return conn.Send(Message{Kind: Socket, Errno: int(errno)})
	}
	defer unix.Close(fd)
	return conn.Send(Message{Kind: Socket, FDs: []int{fd}})
}

// reap collects the command and every orphan. Init stays after the command's
// end, so that the supervisor can see what is left before it hangs up.
func reap(conn *Conn, command int, files *broker.Broker) {
	var peak int64
	for {
		var status unix.WaitStatus
		var usage unix.Rusage
		pid, err := inject.Reap(&status, &usage)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
		peak = max(peak, usage.Maxrss<<10)
		if pid == command {
			_ = conn.Send(Message{Kind: Exited, Status: uint32(status), Peak: peak, Touched: files.TakeTouched()})
			command = -1
		}
	}
}
