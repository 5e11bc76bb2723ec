package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/filter"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/view"
)

// Launcher starts init behind a wall, with control as its initcmd.ControlFD.
type Launcher func(spec sandbox.Spec, control *os.File) (*Launch, error)

// Launch is an init that has been started.
type Launch struct {
	Layout     *layout.Layout
	InitMounts bool // the wall has left the mounts to init
	HostUID    int  // who the command is, seen from outside
	Caveats    []string
	// Conn is set if init was started beforehand, and so with a control socket of its own.
	Conn *initproc.Conn
	// Stock is what such an init has made in advance. Its loopback is then up.
	Stock Stock
	// View is set by a wall with no namespaces. The supervisor removes its storage.
	View *view.Plan
	// InContainer says that the supervisor and init are root in a container that
	// they share with the command, whose gid is then HostGID.
	InContainer bool
	HostGID     int

	Ended <-chan struct{} // closed once the wall's process, and so the whole tree, has ended
	Kill  func()
	// Explain is called after Ended, when the sandbox could not be built. Its argument
	// is init's error message, which is empty if init sent none.
	Explain func(words string) error
}

// Start builds a completed spec with launch, and returns once its command runs.
func Start(ctx context.Context, wall string, spec sandbox.Spec, launch Launcher) (sandbox.Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &process{spec: spec, done: make(chan struct{}), replies: make(chan initproc.Message, 1)}
	p.protection.Wall = wall
	if err := p.launch(launch); err != nil {
		return nil, err
	}
	forget := context.AfterFunc(ctx, p.Kill)
	go p.receive()
	err := p.build()
	if err == nil {
		err = p.startCommand()
	}
	if err != nil {
		forget()
		p.Kill()
		p.finish()
		return nil, cmp.Or(ctx.Err(), err)
	}
	if !spec.Watch {
		releaseBinarySoon()
	}
	go func() {
		defer forget()
		p.enforceLimits()
		p.finish()
	}()
	return p, nil
}

// releaseBinarySoon saves memory under `run`, where a supervisor stays beside each server for days.
var releaseBinarySoon = sync.OnceFunc(func() { time.AfterFunc(initproc.ReleaseDelay, initproc.ReleaseBinary) })

func (p *process) launch(launch Launcher) error {
	ours, theirs, err := initcmd.NewControl()
	if err != nil {
		return fmt.Errorf("making the sandbox's control socket: %w", err)
	}
	conn := initproc.NewConn(ours)
	defer theirs.Close()
	if p.wall, err = launch(p.spec, theirs); err != nil || p.wall.Conn != nil {
		conn.Close()
	}
	if err != nil {
		return err
	}
	p.conn, p.ended = cmp.Or(p.wall.Conn, conn), make(chan struct{})
	if p.protection.Caveats = p.wall.Caveats; p.wall.View != nil {
		p.view, p.wall.View.Watched = view.New(p.wall.View.Mounts), p.watchedInView()
	}
	return nil
}

// build has init make the sandbox, and sets the gateway and the decoys' watches in it.
func (p *process) build() error {
	network := sync.OnceValue(p.startGateway)
	if len(p.wall.Stock.FDs) > 0 {
		go func() { _ = network() }() // it need not wait for the mounts
		defer func() { _ = network() }()
	}
	built, ok := p.ask(initproc.Message{Kind: initproc.Build, Plan: p.plan(), Files: p.wall.Layout.Files})
	if !ok || built.Kind != initproc.Built {
		p.Kill()
		<-p.wall.Ended
		return p.wall.Explain(built.Error)
	}
	p.root = os.NewFile(uintptr(built.FDs[0]), "/")
	if len(p.spec.Keep) > 0 {
		p.openKept()
	}
	init, _ := os.FindProcess(built.Sender)
	p.init.Store(init)
	if p.spec.Limits.Memory > 0 && !p.wall.InContainer {
		own, _ := os.ReadFile("/proc/self/cgroup")
		p.cgroup = joinCgroup(delegated(cgroupMount, string(own), os.Geteuid()), init.Pid, p.spec.Limits)
	}
	p.protection.Limits = p.describe()
	if err := p.observe(); err != nil {
		return err
	}
	return network()
}

func (p *process) plan() *initproc.Plan {
	l := p.wall.Layout
	plan := &initproc.Plan{
		Writable: l.Writable, Sockets: l.Sockets, Rules: p.spec.Rules, Nested: p.spec.Nested, Unnamed: p.spec.Watch,
		Command: p.spec.Command, Dir: p.spec.Dir, Env: p.spec.Env,
		Limits: rlimits(p.spec.Limits, p.wall.InContainer || p.view != nil), View: p.wall.View, Landlock: initproc.LandlockVersion(),
		Filter: filter.Enforce(p.filterOptions()),
	}
	if p.wall.InitMounts {
		plan.Steps, plan.Hostname = l.Steps, p.spec.Network.Host()
	}
	if limit := p.spec.Limits.Processes; p.view != nil && limit > 0 {
		load, _ := os.ReadFile("/proc/loadavg")
		plan.Limits = append(plan.Limits, initproc.Rlimit{Resource: unix.RLIMIT_NPROC, Value: processBackstop(limit, string(load))})
	}
	if p.wall.InContainer {
		plan.RunAs = []int{p.wall.HostUID, p.wall.HostGID}
	} else if p.wall.HostUID == 0 {
		plan.ReadOnly = append([]string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"}, layout.Devices...)
	}
	return plan
}

func (p *process) filterOptions() filter.Options {
	has := func(test func(sandbox.Mount) bool) bool { return slices.ContainsFunc(p.spec.Mounts, test) }
	writes := has(func(m sandbox.Mount) bool { return m.Mode == sandbox.Writable || m.Mode == sandbox.Scratch })
	opts := filter.Options{
		Nested:        p.spec.Nested,
		LimitedMemory: p.spec.Limits.Memory > 0,
		WritesAsRoot:  writes && os.Geteuid() == 0 && (!p.wall.InContainer || p.wall.HostUID == 0),
	}

	if p.view != nil {
		opts.Shared, opts.NoUnixDatagrams = true, true
		return opts
	}

	// A socket can appear in the user's folders at any time, and no mount option stops a connect.
	granted := has(func(m sandbox.Mount) bool { return m.Mode == sandbox.Writable || m.Live })
	if granted && initproc.LandlockVersion() < initproc.LandlockSockets {
		p.brokersSockets = p.spec.Rules != nil && broker.SocketsUsable()
		opts.NoUnixDatagrams = p.brokersSockets
		opts.NoUnixSockets = !p.brokersSockets && !p.spec.UnixSockets && !p.spec.Nested && len(p.wall.Layout.Sockets) == 0
		if !opts.NoUnixSockets && !p.brokersSockets {
			p.caveat("this kernel cannot keep it from a Unix socket that appears later in a granted folder")
		}
	}
	if initproc.LandlockVersion() < initproc.LandlockUsable {
		p.caveat("this kernel has no Landlock, so the namespaces are the only fence around files")
	}
	return opts
}

// startCommand answers only once the watcher runs: the exec itself waits for it.
func (p *process) startCommand() error {
	streams, release, err := p.streams()
	if err != nil {
		return err
	}
	defer release()
	if p.view != nil {
		line, err := p.openLine()
		if err != nil {
			return err
		}
		defer unix.Close(line)
		streams = append(streams, line)
	}
	reply, ok := p.ask(initproc.Message{Kind: initproc.Start, FDs: streams, Notify: p.notifyProgram()})
	switch {
	case !ok:
		return errors.New("the sandbox ended before its command started")
	case reply.Kind != initproc.Started:
		return &sandbox.CommandError{Command: p.spec.Command[0], Cause: reply.Error, Missing: unix.Errno(reply.Errno) == unix.ENOENT}
	}
	return nil
}

func (p *process) streams() (fds []int, release func(), err error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range []*os.File{p.spec.Stdin, p.spec.Stdout, p.spec.Stderr} {
		fd := int(cmp.Or(file, null).Fd())
		// Opening /dev/stderr opens the pipe anew, which only its owner may do.
		var fs unix.Statfs_t
		if p.wall.HostUID != os.Geteuid() && unix.Fstatfs(fd, &fs) == nil && fs.Type == unix.PIPEFS_MAGIC {
			_ = unix.Fchown(fd, p.wall.HostUID, -1)
		}
		fds = append(fds, fd)
	}
	return fds, func() { null.Close() }, nil
}

func (p *process) caveat(text string) { p.protection.Caveats = append(p.protection.Caveats, text) }
