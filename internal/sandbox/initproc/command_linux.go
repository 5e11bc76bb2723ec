package initproc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/broker"
)

// start runs the command from a thread of its own. Capabilities, Landlock and
// seccomp belong to a thread and pass to its children, so the rest of init
// stays unfiltered, and none of it needs a call on all threads, which cgo forbids.
func start(conn *Conn, plan *Plan, files *broker.Broker, streams []int, notify []byte) (pid int, err error) {
	defer func() {
		for _, fd := range streams {
			unix.Close(fd)
		}
	}()
	outside := locator(plan, files)
	if err := unix.Chdir(outside(plan.Dir)); err != nil {
		// Not wrapped: ENOENT from here would be taken for a missing program.
		return 0, errors.New("its working folder " + plan.Dir + ": " + err.Error())
	}
	program, err := lookPath(plan.Command[0], plan.Env, outside)
	if err != nil {
		return 0, err
	}
	if plan.View != nil {
		// The broker must answer while a thread waits in vfork, where a collection would wait for that thread.
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
	} else if err := setLimits(0, plan.Limits); err != nil {
		return 0, err
	}
	listeners, sent, done := make(chan Message), make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
		defer func() {
			if close(done); plan.View != nil {
				select {} // the command dies with this thread
			}
		}()
		if err = dropPrivileges(plan); err != nil {
			return
		}
		if notify != nil {
			// This thread cannot send it: sendmsg would wait for the listener's answer.
			listeners <- listen(notify, files != nil)
			if err = <-sent; err != nil {
				return
			}
		}
		if pid, err = fork(program, plan, streams); plan.View != nil {
			_ = protect() // only now, as the broker had to read the child while that shared init's memory
		}
	}()
	select {
	case m := <-listeners:
		sent <- handOver(conn, files, m)
		<-done
	case <-done:
	}
	return pid, err
}

func fork(program string, plan *Plan, streams []int) (int, error) {
	attr := &syscall.SysProcAttr{Setsid: true}
	if plan.View != nil {
		attr.Pdeathsig = unix.SIGKILL
	}
	pid, err := syscall.ForkExec(program, plan.Command, &syscall.ProcAttr{
		Env:   plan.Env,
		Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])},
		Sys:   attr,
	})
	if errors.Is(err, unix.ENOENT) {
		return 0, fmt.Errorf("the interpreter or loader that %s names: %w", program, err)
	}
	return pid, err
}

func lookPath(name string, env []string, outside func(string) string) (string, error) {
	if strings.Contains(name, "/") {
		var system unix.Statfs_t
		if unix.Statfs(outside(name), &system) == nil && system.Flags&unix.ST_NOEXEC != 0 {
			return "", errors.New("it lies on a file system that runs no programs (noexec); see 'belljar doctor'")
		}
		return name, unix.Access(outside(name), unix.X_OK)
	}
	search := "/usr/local/bin:/usr/bin:/bin"
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			search = value
		}
	}
	for dir := range strings.SplitSeq(search, ":") {
		path := dir + "/" + name
		if info, err := os.Stat(outside(path)); dir != "" && err == nil && !info.IsDir() && unix.Access(outside(path), unix.X_OK) == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("looking in PATH (%s): %w", search, unix.ENOENT)
}

// setLimits limits a process. Pid 0 is init, and so the command: Go has no way to run code between fork and exec.
func setLimits(pid int, limits []Rlimit) error {
	for _, limit := range limits {
		if limit.Resource == unix.RLIMIT_NPROC && pid == 0 {
			spareThreads()
		}
		var now unix.Rlimit
		err := unix.Getrlimit(limit.Resource, &now)
		if err == nil {
			value := min(limit.Value, now.Max)
			err = unix.Prlimit(pid, limit.Resource, &unix.Rlimit{Cur: value, Max: value}, nil)
		}
		if err != nil {
			return fmt.Errorf("setting resource limit %d: %w", limit.Resource, err)
		}
	}
	return nil
}

// spareThreads starts a few idle threads in advance. The Go runtime crashes if it
// needs a new one after the command has used up RLIMIT_NPROC.
func spareThreads() {
	const spare = 3
	var holding, released sync.WaitGroup
	holding.Add(spare)
	for range spare {
		released.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			holding.Done()
			holding.Wait()
		})
	}
	released.Wait()
}
