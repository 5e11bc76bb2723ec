package supervisor

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/lineage"
)

const clockTick = 10 * time.Millisecond // USER_HZ is 100 on every supported machine

// meter measures a whole tree, through the sandbox's own /proc.
type meter struct {
	limits  sandbox.Limits
	root    *os.File
	init    string       // its id in the sandbox, where that is not 1
	mark    lineage.Mark // set where /proc is this machine's
	cgroup  cgroup
	storage []string
	scratch []string
	buffer  []byte

	cpu time.Duration // never decreases, although a process may end before it is counted

	looks int

	scratchUsed int64
	scratchFree int64 // of its file system, when it was last walked
	walked      time.Time
	walkTook    time.Duration
}

type usage struct {
	pids     []string
	threads  int
	resident int64
}

func (p *process) newMeter() *meter {
	m := &meter{limits: p.spec.Limits, root: p.root, cgroup: p.cgroup, storage: p.wall.Layout.Storage}
	if m.buffer = make([]byte, 4096); p.wall.InContainer || p.view != nil {
		m.init = strconv.Itoa(p.init.Load().Pid)
	}
	if p.view != nil {
		m.mark, m.storage, m.scratch = p.wall.View.Mark, nil, []string{p.wall.View.Storage}
	}
	for _, mount := range p.spec.Mounts {
		if mount.Mode == sandbox.Scratch {
			m.scratch = append(m.scratch, mount.Source)
		}
	}
	return m
}

// inside returns a path by which this process reaches one of the sandbox's mount points.
func (m *meter) inside(path string) string {
	return "/proc/self/fd/" + strconv.Itoa(int(m.root.Fd())) + path
}

func (m *meter) read(pid, name string) []byte {
	fd, err := unix.Openat(int(m.root.Fd()), "proc/"+pid+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	n, _ := unix.Read(fd, m.buffer)
	return m.buffer[:max(n, 0)]
}

func (m *meter) processes() (pids []string) {
	if m.mark != 0 {
		for _, pid := range m.mark.Processes() {
			pids = append(pids, strconv.Itoa(pid))
		}
		return append(pids, m.init)
	}
	entries, _ := os.ReadDir(m.inside("/proc"))
	for _, entry := range entries {
		if pid := entry.Name(); pid[0] <= '9' {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (m *meter) isInit(pid string) bool { return pid == "1" || pid == m.init }

func (m *meter) measure() usage {
	// Columns of /proc/PID/stat, counted from the one after the program's name.
	const user, system, childUser, childSystem, threads, resident = 11, 12, 13, 14, 17, 21
	var use usage
	var ticks int64
	for _, pid := range m.processes() {
		stat := m.read(pid, "stat")
		columns := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(columns) <= resident {
			continue
		}
		ticks += number(columns[childUser]) + number(columns[childSystem])
		if m.isInit(pid) {
			continue
		}
		ticks += number(columns[user]) + number(columns[system])
		use.threads += int(number(columns[threads]))
		if columns[0] == "Z" && number(columns[threads]) > 1 {
			// The main thread has exited, so its stat file shows no memory.
			pid = m.liveThread(pid)
			use.resident += m.proportionalSetSize([]string{pid})
		}
		use.resident += number(columns[resident]) * int64(os.Getpagesize())
		use.pids = append(use.pids, pid)
	}
	m.cpu = max(m.cpu, time.Duration(ticks)*clockTick)
	return use
}

func (m *meter) liveThread(pid string) string {
	threads, _ := os.ReadDir(m.inside("/proc/" + pid + "/task"))
	for _, thread := range threads {
		if thread.Name() != pid {
			return pid + "/task/" + thread.Name()
		}
	}
	return pid
}

func (m *meter) overMemory(use usage) bool {
	if use.resident > m.limits.Memory && m.proportionalSetSize(use.pids) > m.limits.Memory {
		return true
	}
	// Looking at every descriptor is slower still.
	m.looks++
	return m.looks%4 == 0 && m.memoryFiles(use.pids) > m.limits.Memory
}

// memoryFiles adds up the files from memfd_create, which hold memory without being mapped.
func (m *meter) memoryFiles(pids []string) (total int64) {
	counted := map[uint64]bool{}
	for _, pid := range pids {
		links, _ := filepath.Glob(m.inside("/proc/" + pid + "/fd/*"))
		for _, link := range links {
			var stat unix.Stat_t
			if to, _ := os.Readlink(link); strings.HasPrefix(to, "/memfd:") && unix.Stat(link, &stat) == nil && !counted[stat.Ino] {
				counted[stat.Ino], total = true, total+stat.Blocks*512
			}
		}
	}
	return total
}

// proportionalSetSize is slow but accurate: it leaves out mapped files, and counts a page
// that forked processes share only once.
func (m *meter) proportionalSetSize(pids []string) (total int64) {
	for _, pid := range pids {
		text, names := m.read(pid, "smaps_rollup"), []string{"Pss_Anon:", "Pss_Shmem:", "SwapPss:"}
		if len(text) == 0 {
			text, names = m.read(pid, "status"), []string{"RssAnon:", "RssShmem:", "VmSwap:"}
		}
		for _, name := range names {
			if _, rest, ok := strings.Cut(string(text), "\n"+name); ok {
				kilobytes, _, _ := strings.Cut(rest, " kB")
				total += number(strings.TrimSpace(kilobytes)) << 10
			}
		}
	}
	return total
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
