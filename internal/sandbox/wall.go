package sandbox

import (
	"context"
	"net"
	"os"
	"time"

	"belljar/internal/sandbox/gateway"
)

// Wall is one way to build a Spec.
type Wall interface {
	Name() string
	Features() Features
	// Start returns once the command runs. Cancelling ctx kills the whole tree.
	Start(ctx context.Context, spec Spec) (Process, error)
}

// Features say what a wall can do beyond what every wall does. Callers go by
// them, never by a wall's name or type. Package conformance checks each one.
type Features struct {
	Network      bool // Spec.Network and Process.Dial work; without it, nothing can connect
	EngineImages bool // it runs a Spec.Image
	FileDenials  bool // every file that it refuses raises an EventDenied, not only a reserved one
	FileRules    bool // Spec.Rules work on this machine, and each refusal by them raises an EventDenied
	Restrict     bool // Process.Restrict works
	InputWait    bool // Process.WaitingForInput works
	// SharesUser says that the command has belljar's own user and process ids. It then runs no
	// Spec.Root, and cannot be Nested.
	SharesUser bool
}

// Process is a running sandbox. When the command ends, so does all that it started.
type Process interface {
	// Protection says what this sandbox was really given.
	Protection() Protection
	// Done is closed once the tree has ended and every event has been emitted.
	Done() <-chan struct{}
	// Wait waits for Done and says how the command ended. It may be called again.
	Wait() Exit
	// Signal passes a signal to the command.
	Signal(sig os.Signal) error
	// Kill ends the whole tree.
	Kill()
	// Sync returns once all that has happened so far has been emitted.
	Sync()
	// Idle reports whether only a timer or new input can make the command act:
	// none of its threads can run, and none waits for the wall to answer it.
	Idle() bool
	// BeginCall tells a sandbox with Spec.Rules that the command has started and is given a job.
	// The job names these paths of throwaway storage, and expects to find them later, so writing them fails.
	BeginCall(named []string)
	// SetNetworkFailing makes a sinkhole refuse connections, or answer them again.
	SetNetworkFailing(failing bool)
	// SetHosts changes what an allow list lets through.
	SetHosts(hosts gateway.Hosts) error
	// Listening returns the TCP ports that Dial can reach.
	Listening() ([]int, error)
	// Dial connects to a TCP port on the sandbox's own loopback.
	Dial(ctx context.Context, port int) (net.Conn, error)
	// Restrict masks m's Target or, if m is ReadOnly, makes it read-only. The path must hold no link.
	// Without Features.Restrict, the error is errors.ErrUnsupported.
	Restrict(m Mount) error
	// WaitingForInput is closed once the command has read some input, and has then only
	// waited for more for a while. Without Features.InputWait, it is never closed.
	WaitingForInput() <-chan struct{}
}

// Metered is a Process whose use of the processor can be read.
type Metered interface {
	// CPUTime returns what the whole tree has used so far.
	CPUTime() time.Duration
}

// Protection is what a wall could set up on this machine.
type Protection struct {
	Wall    string
	Image   string // the digest of the image that ran, for a Spec.Image
	Watched bool
	Limits  []string // "memory 2 GiB (cgroup)"
	Caveats []string
}

// Exit is how a command ended.
type Exit struct {
	Code   int    // 128 plus the signal's number where one ended it
	Signal string // its name, or empty
	Limit  string // the limit that was hit, such as "memory limit of 2 GiB"
}
