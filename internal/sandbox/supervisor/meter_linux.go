package supervisor

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
)

const (
	clockTick = 10 * time.Millisecond // USER_HZ is 100 on every supported machine
	inodeCost = 1024                  // what an empty file costs the kernel
)

// meter measures a whole tree, through the sandbox's own /proc.
type meter struct {
	limits  sandbox.Limits
	root    *os.File
	init    string // its id in the sandbox, where that is not 1
	cgroup  cgroup
	storage []string
	scratch []string
	buffer  []byte

	cpu time.Duration // never falls, although a process can end unaccounted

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

func newMeter(root *os.File, storage []string, spec sandbox.Spec) *meter {
	m := &meter{limits: spec.Limits, root: root, storage: storage, buffer: make([]byte, 4096)}
	for _, mount := range spec.Mounts {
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

func (m *meter) measure() usage {
	// Columns of /proc/PID/stat, counted from the one after the program's name.
	const user, system, childUser, childSystem, threads, resident = 11, 12, 13, 14, 17, 21
	var use usage
	var ticks int64
	entries, _ := os.ReadDir(m.inside("/proc"))
	for _, entry := range entries {
		pid := entry.Name()
		if pid[0] > '9' {
			continue
		}
		stat := m.read(pid, "stat")
		columns := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(columns) <= resident {
			continue
		}
		ticks += number(columns[childUser]) + number(columns[childSystem])
		if pid == "1" || pid == m.init {
			continue
		}
		ticks += number(columns[user]) + number(columns[system])
		use.threads += int(number(columns[threads]))
		if columns[0] == "Z" && number(columns[threads]) > 1 {
			// Its first thread has left, and with it the figures for its memory.
			pid = m.liveThread(pid)
			use.resident += m.proportional([]string{pid})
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

// proportional is slow but fair: it leaves out mapped files, and counts a page
// that forked processes share only once.
func (m *meter) proportional(pids []string) (total int64) {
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

func (m *meter) diskFull() bool {
	m.measureScratch()
	return m.stored()+m.scratchUsed >= m.limits.Disk
}

func (m *meter) stored() (used int64) {
	for _, path := range m.storage {
		var stat unix.Statfs_t
		if unix.Statfs(m.inside(path), &stat) == nil && stat.Type == unix.TMPFS_MAGIC {
			used += int64(stat.Blocks-stat.Bfree)*stat.Bsize + int64(stat.Files-stat.Ffree)*inodeCost
		}
	}
	return used
}

// measureScratch walks the scratch folders when their file system has lost
// enough room for the limit to have been reached, and otherwise seldom.
func (m *meter) measureScratch() {
	if len(m.scratch) == 0 {
		return
	}
	var stat unix.Statfs_t
	_ = unix.Statfs(m.scratch[0], &stat)
	free := int64(stat.Bfree) * stat.Bsize
	couldBeFull := m.scratchUsed+m.scratchFree-free >= m.limits.Disk
	if !couldBeFull && time.Since(m.walked) < max(time.Second, 50*m.walkTook) {
		return
	}
	start := time.Now()
	m.scratchUsed = 0
	linked := map[uint64]bool{}
	eachFile(m.scratch, func(stat *syscall.Stat_t) {
		if !linked[stat.Ino] {
			m.scratchUsed += max(stat.Blocks*512, inodeCost)
		}
		if stat.Nlink > 1 {
			linked[stat.Ino] = true
		}
	})
	m.scratchFree, m.walked, m.walkTook = free, time.Now(), time.Since(start)
}

// hasFileOf reports whether the command's storage holds a file of just that size.
func (m *meter) hasFileOf(size int64) (found bool) {
	roots := m.scratch
	if m.limits.Disk == 0 || m.stored() >= size {
		for _, path := range m.storage {
			roots = append(roots, m.inside(path)+"/.")
		}
	}
	eachFile(roots, func(stat *syscall.Stat_t) { found = found || stat.Size == size })
	return found
}

// eachFile visits what lies below roots, without crossing into other file systems.
func eachFile(roots []string, visit func(*syscall.Stat_t)) {
	for _, root := range roots {
		var top syscall.Stat_t
		if syscall.Stat(root, &top) != nil {
			continue
		}
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			var stat syscall.Stat_t
			if syscall.Lstat(path, &stat) != nil {
				return nil
			}
			if stat.Dev != top.Dev && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
				return fs.SkipDir
			}
			visit(&stat)
			return nil
		})
	}
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
