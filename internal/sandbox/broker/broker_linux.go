package broker

import (
	"cmp"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"belljar/internal/base/paths"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/ownthread"
)

// Config is what a Broker needs of init.
type Config struct {
	Rules    filerule.Rules
	Writable []string // where changes are allowed; Landlock does not bind the broker
	Nested   bool     // the command may change its root
	Sockets  []string // outside Unix sockets that it may reach
	View     *View    // nil where the sandbox has namespaces
	// WritesOnlyProc says that Landlock lets the command itself open no file for writing but in /proc. Any version
	// will do: an open for writing is refused before it truncates.
	WritesOnlyProc bool
	// Unprivileged gives the calling thread the command's user, and takes its capabilities.
	Unprivileged func() error
	// Refused is called before the refused call returns. The path of a new folder ends in a slash.
	Refused func(path string, why filerule.Reason)
}

// Broker answers one sandbox's file calls.
type Broker struct {
	Config
	judge    *filerule.Judge
	listener int
	// The sandbox's /, its /proc and init's /proc/self/fd.
	root, proc, ownFDs int
	singles            []*single
	made               map[fileID]unix.StatxTimestamp // the command's own pipes, sockets, saved files and git configs
	waiting            atomic.Int32                   // opens of pipes that have no other end yet
	named              atomic.Pointer[[]string]       // by the command's latest calls; nil until the first
	touches            touches
	unfollowed         string // the path of the last question about a file, if that followed no link
	rootID             fileID
	viewing
	buffer [unix.PathMax]byte
}

type fileID struct{ device, inode uint64 }

func idOf(stat *unix.Stat_t) fileID { return fileID{stat.Dev, stat.Ino} }

// New prepares a broker. It needs init's capabilities, and must precede the command.
func New(config Config) (*Broker, error) {
	b := &Broker{Config: config, judge: filerule.New(config.Rules), made: map[fileID]unix.StatxTimestamp{}}
	for path, fd := range map[string]*int{"/": &b.root, "/proc": &b.proc, "/proc/self/fd": &b.ownFDs} {
		var err error
		if *fd, err = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
			return nil, fmt.Errorf("opening %s: %w", path, err)
		}
	}
	if config.View != nil {
		b.prepareView()
	}
	var root unix.Stat_t
	err := unix.Fstat(b.root, &root)
	b.rootID = idOf(&root)
	return b, cmp.Or(err, b.takeSingles())
}

// Serve answers the listener from a thread of its own, until the command has ended.
func (b *Broker) Serve(listener int) error {
	b.listener = listener
	// Since Linux 6.6, the two sides can take turns on one CPU.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	runtime.GOMAXPROCS(2) // one is the broker's even while it waits
	ready := make(chan error)
	ownthread.Go(func() {
		blockSignals()
		err := b.Unprivileged()
		if ready <- err; err != nil {
			return
		}
		for c := (&call{Broker: b, pidfds: map[uint32]int{}}); c.receive(); {
			c.answer()
		}
	})
	return <-ready
}

// BeginCall implements the method of sandbox.Process.
func (b *Broker) BeginCall(named []string) {
	const remembered = 64 // as calls can overlap
	if before := b.named.Load(); before != nil {
		named = append(named, (*before)[:min(len(*before), remembered)]...)
	}
	b.named.Store(&named)
}

func (b *Broker) isNamed(path string) bool {
	named := b.named.Load()
	return named != nil && paths.Within(path, *named...)
}

// refuse reports a refusal, and returns the error that the command gets.
func (b *Broker) refuse(path string, why filerule.Reason) error {
	b.Refused(path, why)
	if why == filerule.Protected || why == filerule.ReadOnly || why == filerule.InCode {
		return unix.EROFS
	}
	return unix.EACCES
}
