package initcmd

import (
	"os"
	"runtime"
	"sync"
	"syscall"
)

// Early is an init that was started before anything was known of its sandbox. It waits in
// new namespaces, in which no user is mapped yet, and does nothing until it is told to.
type Early struct {
	Process *os.Process
	Control int      // the supervisor's end
	Output  *os.File // collects its stderr

	reap  chan struct{}
	state chan *os.ProcessState
}

const earlyVariable = "BELLJAR_EARLY_INIT"

func init() {
	if IsEarly() {
		mapHeap(1 << 20)
	}
}

// IsEarly tells an init whether it is an Early one.
func IsEarly() bool { return os.Getenv(earlyVariable) != "" }

// waiting holds the outcome of StartEarly until it is taken: an init, or nil if none could be started.
var waiting struct {
	sync.Mutex
	init chan *Early
}

// StartEarly starts an init in the background, unless one waits already.
// The next sandbox behind the builtin wall takes it. A failure is left to that wall to meet again and explain.
func StartEarly() {
	waiting.Lock()
	defer waiting.Unlock()
	if waiting.init != nil {
		return
	}
	started := make(chan *Early, 1)
	waiting.init = started
	go func() {
		// Init dies with the thread that started it, so no other goroutine may use that and end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		e := start()
		if started <- e; e != nil {
			<-e.reap
			state, _ := e.Process.Wait()
			e.state <- state
		}
	}()
	mapHeap(2 << 20)
}

func start() *Early {
	ours, theirs, err := NewControl()
	if err != nil {
		return nil
	}
	defer theirs.Close()
	e := &Early{Control: ours, reap: make(chan struct{}), state: make(chan *os.ProcessState, 1)}
	attr := InNamespaces()
	attr.Setsid, attr.Pdeathsig = true, syscall.SIGKILL
	// With no maps to write, Go need not copy belljar's memory.
	attr.Cloneflags |= syscall.CLONE_VM | syscall.CLONE_VFORK
	if os.Geteuid() == 0 {
		attr.AmbientCaps = append(attr.AmbientCaps, capSetUID, capSetGID) // to leave root's uid
	}
	var pid int
	var output *os.File
	if e.Output, output, err = os.Pipe(); err == nil {
		defer output.Close()
		out := output.Fd()
		// It is read only after init's end, which a long crash report must not stall.
		_ = syscall.SetNonblock(int(out), true)
		// Not os.StartProcess, which first tries the kernel out with another process.
		pid, err = syscall.ForkExec("/proc/self/exe", []string{"belljar", Argument}, &syscall.ProcAttr{
			Dir: "/", Files: []uintptr{out, out, out, theirs.Fd()}, Sys: attr,
			Env: []string{"GOMAXPROCS=2", earlyVariable + "=1"}, // as the broker would set it
		})
	}
	if err != nil {
		_, _ = syscall.Close(ours), e.Output.Close()
		return nil
	}
	e.Process, _ = os.FindProcess(pid) // never fails on Linux
	return e
}

// TakeEarly returns the init that waits, if there is one. The caller must Wait for it.
func TakeEarly() *Early {
	waiting.Lock()
	started := waiting.init
	waiting.init = nil
	waiting.Unlock()
	if started == nil {
		return nil
	}
	return <-started
}

// Wait returns once init has ended. Until it is called, no other process can get init's id.
func (e *Early) Wait() *os.ProcessState {
	close(e.reap)
	return <-e.state
}

// DropEarly ends an init that no sandbox has taken.
func DropEarly() {
	if e := TakeEarly(); e != nil {
		_, _, _ = e.Process.Kill(), syscall.Close(e.Control), e.Output.Close()
		e.Wait() // or it would be left to the first process, which in many containers collects none
	}
}
