package main

import (
	"os"
	"syscall"
)

// peakBytes returns the most memory that an ended process held.
func peakBytes(p *os.ProcessState) int64 { return p.SysUsage().(*syscall.Rusage).Maxrss << 10 }
