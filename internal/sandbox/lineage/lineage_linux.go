package lineage

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Resource is the limit that holds the mark.
const Resource = unix.RLIMIT_LOCKS

// smallest keeps a mark far from any limit that a person would set.
const smallest = 1 << 61

// New makes up a mark.
func New() Mark { return Mark(smallest + rand.Uint64N(smallest)) }

// Put marks a process, and so all that it starts.
func (m Mark) Put(pid int) error {
	return unix.Prlimit(pid, Resource, &unix.Rlimit{Cur: uint64(m), Max: uint64(m)}, nil)
}

// Has reports whether a process or thread carries the mark.
func (m Mark) Has(id int) bool {
	var limit unix.Rlimit
	return m >= smallest && id > 0 && unix.Prlimit(id, Resource, nil, &limit) == nil && limit.Max == uint64(m)
}

// Processes lists those that carry the mark.
func (m Mark) Processes() (pids []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(-1)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && m.Has(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// HasGroup reports whether a process group is the sandbox's. A group lies in one
// session, so it is wholly or not at all.
func (m Mark) HasGroup(group int) bool {
	in := func(pid int) bool { found, err := unix.Getpgid(pid); return err == nil && found == group }
	return m.Has(group) || slices.ContainsFunc(m.Processes(), in)
}

// Kill kills each process, and returns them. It kills their groups too, from which no child can be forked in time.
func (m Mark) Kill() []int {
	pids := m.Processes()
	for _, pid := range pids {
		if group, err := unix.Getpgid(pid); err == nil && group > 1 && m.Has(pid) {
			_, _ = unix.Kill(pid, unix.SIGKILL), unix.Kill(-group, unix.SIGKILL)
		}
	}
	return pids
}

// End kills until only zombies are left. It gives up on a process that is stuck in the kernel.
func (m Mark) End() {
	for start := time.Now(); slices.ContainsFunc(m.Kill(), isAlive) && time.Since(start) < 10*time.Second; {
		time.Sleep(time.Millisecond)
	}
}

func isAlive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}
