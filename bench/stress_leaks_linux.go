package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/testkit"
)

// holdings count what this process holds between scans.
type holdings struct {
	counts    []holding
	heap      uint64
	collected int // descriptors that only the collector closed
}

type holding struct {
	kind  string
	count int
}

// adoptOrphans, given 1, keeps a process that outlives its parent among our descendants.
func adoptOrphans(on uintptr) error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, on, 0, 0, 0) }

func settledHoldings(dir string) holdings {
	// A sandbox's root stays open past its end, until it is collected. Those are shown apart.
	time.Sleep(time.Second)
	uncollected, _ := os.ReadDir("/proc/self/fd")
	for range 2 {
		runtime.GC()
		time.Sleep(200 * time.Millisecond)
	}
	descriptors, _ := os.ReadDir("/proc/self/fd")
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	files := -1 // the folder itself
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
		files++
		return nil
	})
	h := holdings{counts: []holding{
		{"processes", len(testkit.Descendants(os.Getpid()))},
		{"descriptors", len(descriptors)},
		{"goroutines", runtime.NumGoroutine()},
		{"mounts", strings.Count(string(mounts), "\n")},
		{"files", files},
	}}
	h.collected = len(uncollected) - len(descriptors)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	h.heap = memory.HeapAlloc
	return h
}

func noLeaks(warm, end holdings) (err error) {
	fmt.Printf("%-14s %8s %8s\n", "held", "warm", "at end")
	for i, h := range end.counts {
		before := warm.counts[i].count
		fmt.Printf("%-14s %8d %8d\n", h.kind, before, h.count)
		if h.count > before {
			err = errors.Join(err, fmt.Errorf("%d %s leaked", h.count-before, h.kind))
		}
	}
	fmt.Printf("%-14s %8.1f %8.1f\n", "live heap, MB", float64(warm.heap)/1e6, float64(end.heap)/1e6)
	fmt.Printf("%-14s %8d %8d more descriptors, until the next collection\n", "collected", warm.collected, end.collected)
	if err != nil {
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
	}
	return err
}
