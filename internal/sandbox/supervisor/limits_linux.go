package supervisor

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/base/bytesize"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
)

// The watchdog samples more often while the tree is busy.
const (
	busyInterval = 40 * time.Millisecond
	idleInterval = 320 * time.Millisecond
)

// rlimits are the kernel's backstops. Most lie a little past the limit itself,
// so that the watchdog sees it being passed, and can name it.
func rlimits(l sandbox.Limits, contained bool) []initproc.Rlimit {
	limits := []initproc.Rlimit{{Resource: unix.RLIMIT_CORE}}
	add := func(resource int, limit, value int64) {
		if limit > 0 {
			limits = append(limits, initproc.Rlimit{Resource: resource, Value: uint64(value)})
		}
	}
	// Not RLIMIT_AS, which breaks WebAssembly. Even this counts memory that is never touched.
	add(unix.RLIMIT_DATA, l.Memory, l.Memory+max(l.Memory, 1<<30))
	add(unix.RLIMIT_CPU, int64(l.CPU), int64(l.CPU/time.Second)+2)
	add(unix.RLIMIT_FSIZE, l.FileSize, l.FileSize)
	add(unix.RLIMIT_NOFILE, int64(l.OpenFiles), int64(l.OpenFiles))
	if !contained { // where it would count all of the user's processes, outside too
		add(unix.RLIMIT_NPROC, int64(l.Processes), int64(l.Processes)+spareProcesses)
	}
	return limits
}

// spareProcesses covers init's threads and the wall's own process.
const spareProcesses = 16

// describe lists the limits that apply, and by what means.
func (p *process) describe() []string {
	l := p.spec.Limits
	var list []string
	add := func(limit int64, text string, args ...any) {
		if limit > 0 {
			list = append(list, fmt.Sprintf(text, args...))
		}
	}
	both := "rlimit and watchdog"
	if p.cgroup != "" {
		add(l.Memory, "memory %s (cgroup)", bytesize.Format(l.Memory))
	} else {
		add(l.Memory, "memory %s (%s)", bytesize.Format(l.Memory), both)
	}
	add(int64(l.CPU), "CPU time %v (%s)", l.CPU, both)
	if p.wall.InContainer {
		both = "engine and watchdog"
	} else if p.wall.HostUID == 0 || p.view != nil {
		both = "watchdog" // the kernel exempts root, and outside a namespace counts all of a user's
	}
	add(int64(l.Processes), "%d processes (%s)", l.Processes, both)
	if both = "tmpfs size and watchdog"; p.view != nil {
		both = "watchdog"
	}
	add(l.Disk, "disk %s (%s)", bytesize.Format(l.Disk), both)
	add(l.FileSize, "file size %s (rlimit)", bytesize.Format(l.FileSize))
	add(int64(l.OpenFiles), "%d open files (rlimit)", l.OpenFiles)
	add(int64(l.Wall), "wall time %v (timer)", l.Wall)
	return list
}

// enforceLimits waits for the command to end, or for a limit to be hit, and ends the tree.
func (p *process) enforceLimits() {
	defer p.Kill()
	l := p.spec.Limits
	m := p.newMeter()
	var deadline, tick <-chan time.Time
	if l.Wall > 0 {
		deadline = time.After(l.Wall)
	}
	for interval := busyInterval; p.limit == ""; {
		if l.Memory > 0 || l.CPU > 0 || l.Processes > 0 || l.Disk > 0 {
			tick = time.After(interval)
		}
		select {
		case <-deadline:
			p.limit = fmt.Sprintf("wall time limit of %v", l.Wall)
		case <-tick:
			before := m.cpu
			p.limit = m.exceeded()
			if interval = min(2*interval, idleInterval); m.cpu != before {
				interval = busyInterval
			}
		case <-p.ended:
			if p.exited != nil {
				p.limit = m.limitBehind(unix.WaitStatus(p.exited.Status), p.exited.Peak)
			} else if p.cgroup.outOfMemory() {
				p.limit = m.memoryLimit()
			}
			return
		}
	}
}

// exceeded names a limit that the tree is now past, if there is one.
func (m *meter) exceeded() string {
	l := m.limits
	use := m.measure()
	switch {
	case l.Processes > 0 && use.threads > l.Processes:
		return fmt.Sprintf("limit of %d processes", l.Processes)
	case m.cgroup.outOfMemory(), l.Memory > 0 && m.overMemory(use):
		return m.memoryLimit()
	case l.CPU > 0 && m.cpu > l.CPU:
		return fmt.Sprintf("CPU time limit of %v", l.CPU)
	case l.Disk > 0 && m.diskFull():
		return "disk limit of " + bytesize.Format(l.Disk)
	}
	return ""
}

// limitBehind names the limit that caused a failure between two samples, if one did.
func (m *meter) limitBehind(status unix.WaitStatus, peak int64) string {
	l := m.limits
	if status == 0 {
		return ""
	}
	if limit := m.exceeded(); limit != "" {
		return limit
	}
	switch {
	case l.Memory > 0 && peak > l.Memory:
		return m.memoryLimit()
	case l.FileSize > 0 && (status.Signal() == unix.SIGXFSZ || m.hasFileOf(l.FileSize)):
		// Node, Python and Go ignore the signal, and exit with an error of their own.
		return "file size limit of " + bytesize.Format(l.FileSize)
	}
	return ""
}

func (m *meter) memoryLimit() string { return "memory limit of " + bytesize.Format(m.limits.Memory) }
