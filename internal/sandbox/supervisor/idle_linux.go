package supervisor

import (
	"bytes"
	"os"
	"slices"
	"time"
)

// Idle lists the threads twice. If all were asleep both times, and none was
// scheduled in between, then all were asleep at once while the watcher and the
// gateway were asked. One list would miss work that passes from thread to thread.
func (p *process) Idle() (idle bool) {
	root, err := p.root.SyscallConn()
	if err == nil {
		// Control keeps the folder open, should the sandbox end meanwhile.
		err = root.Control(func(uintptr) {
			m := p.newMeter()
			before, asleep := m.sleepers()
			if !asleep || p.watcher != nil && !p.watcher.Idle() || p.line != nil && !p.line.Idle() || !p.gateway.Idle() {
				return
			}
			after, asleep := m.sleepers()
			idle = asleep && slices.Equal(before, after)
		})
	}
	return idle || err != nil // the folder is closed once the sandbox has ended
}

// CPUTime implements sandbox.Metered.
func (p *process) CPUTime() (used time.Duration) {
	if root, err := p.root.SyscallConn(); err == nil {
		_ = root.Control(func(uintptr) { // it fails once the sandbox has ended
			m := p.newMeter()
			m.measure()
			used = m.cpu
		})
	}
	return used
}

// sleeper is a thread that is asleep.
type sleeper struct {
	id       string
	switches string // its counts of context switches, as the kernel prints them
}

// sleepers lists the command's threads. It gives up at one that is runnable or waits for a disk.
func (m *meter) sleepers() (all []sleeper, asleep bool) {
	for _, pid := range m.processes() {
		if m.isInit(pid) && m.mark == 0 { // with a view, a thread of init's may be at work for the command
			continue
		}
		threads, _ := os.ReadDir(m.inside("/proc/" + pid + "/task"))
		for _, thread := range threads {
			status := m.read(pid, "task/"+thread.Name()+"/status")
			_, state, _ := bytes.Cut(status, []byte("\nState:\t"))
			if len(state) == 0 || state[0] == 'R' || state[0] == 'D' {
				return nil, false
			}
			_, switches, _ := bytes.Cut(state, []byte("\nvoluntary_ctxt_switches:"))
			all = append(all, sleeper{thread.Name(), string(switches)})
		}
	}
	return all, len(all) > 0
}
