package fleet

import (
	"fmt"
	"math"
	"os"
	"path"
	"strings"

	"belljar/internal/scan"
)

// scanMemory is what one scan is expected to need: a server, and the reading of its source.
const scanMemory = 768 << 20

// DefaultJobs returns how many scans at a time suit this machine's processors and free memory.
func DefaultJobs() int {
	read := func(file string) string {
		data, _ := os.ReadFile(file) // a limit that cannot be read does not bind
		return string(data)
	}
	return int(max(1, min(int64(scan.Parallel()), freeMemory(read)/scanMemory)))
}

// freeMemory is the least of what Linux says is available and the limits of this process's cgroups.
func freeMemory(read func(file string) string) int64 {
	least := int64(math.MaxInt64)
	bound := func(text string, unit int64) {
		var n int64
		if _, err := fmt.Sscan(text, &n); err == nil {
			least = min(least, n*unit)
		}
	}
	_, available, _ := strings.Cut(read("/proc/meminfo"), "MemAvailable:")
	bound(available, 1024)
	_, group, _ := strings.Cut(read("/proc/self/cgroup"), "0::")
	for dir := path.Join("/", strings.TrimSpace(group)); ; dir = path.Dir(dir) {
		bound(read(path.Join("/sys/fs/cgroup", dir, "memory.max")), 1)
		if dir == "/" {
			return least
		}
	}
}
