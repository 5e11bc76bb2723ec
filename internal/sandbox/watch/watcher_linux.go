package watch

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
	"belljar/internal/sandbox/view"
)

// Config says what to watch.
type Config struct {
	Root *os.File // the sandbox's root folder
	// View, if set, says where the sandbox's paths lie below Root.
	View *view.View
	Init int // the process id of its init, as seen from here
	// Quiet tells, by the longest matching folder, where reads are not worth an event.
	Quiet map[string]bool
	// Decoys maps each decoy's name to the path, free of links, at which it lies.
	Decoys map[string]string
	// Reserved are the paths that may not be created.
	Reserved []string
	Emit     func(evidence.Event)
}

// Network is what the watcher needs of a gateway.
type Network interface {
	Expect(proto string, to netip.AddrPort)
	Release(port uint16)
	NameOf(netip.Addr) string
}

// Watcher watches one sandbox. It emits each event before it lets the call go on.
type Watcher struct {
	Config
	root    tree
	network Network
	running sync.WaitGroup
	memory  [unix.PathMax]byte // the listener's, for reading arguments

	listener  atomic.Pointer[int] // the seccomp listener, while it is open
	answering atomic.Bool         // a call has been taken from it, and not yet let go on

	mu        sync.Mutex // guards what follows; never held while calling the gateway
	processes processes
	decoys    *decoys
	contacts  map[destination]*contact
	refused   bool     // the call being answered would create a reserved path
	resolver  *process // who last spoke to a name server
}

// New sets the watches on the decoys.
func New(config Config) (*Watcher, error) {
	w := &Watcher{Config: config, root: tree{int(config.Root.Fd()), config.View}, contacts: map[destination]*contact{}}
	w.processes.init = config.Init
	var err error
	if w.decoys, err = watchDecoys(w); err != nil {
		return nil, err
	}
	return w, nil
}

// Usable says why system calls cannot be watched on this machine, or returns nil.
func (w *Watcher) Usable() error {
	// Address 1 is never mapped, so EFAULT means that reading the process's memory is permitted.
	if _, err := peek(w.Init, 1, w.memory[:1]); !errors.Is(err, unix.EFAULT) {
		return fmt.Errorf("belljar may not read the sandbox's memory (process_vm_readv: %w); see kernel.yama.ptrace_scope",
			err)
	}
	return nil
}

// Sync returns once every read of a decoy so far has been emitted. A decoy is
// reported once between two calls, unless it is opened again.
func (w *Watcher) Sync() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.decoys.drain()
	w.decoys.armAll()
}

// Close is called once the sandbox has ended, and emits what is left.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.decoys.drain()
	w.decoys.close()
	w.mu.Unlock()
	w.running.Wait()
}

// emit adds who did it. The caller holds w.mu.
func (w *Watcher) emit(by *process, event evidence.Event) {
	if by != nil {
		event.PID, event.Parent, event.Process = by.pid, by.parent, by.name
	}
	if w.creates(event) {
		w.refused, event.Kind, event.Detail = true, evidence.EventDenied, "the name is reserved"
	}
	w.Emit(event)
}
