package source

import (
	"runtime/debug"
	"sync"
)

const (
	largeCode       = 4 << 20
	frugalGCPercent = 25
)

var frugal struct {
	sync.Mutex
	readers int
	before  int
}

// beFrugal makes the collector run more often until done is called. A dense
// bundle takes twenty times its size, which the default setting would double.
func beFrugal() (done func()) {
	frugal.Lock()
	defer frugal.Unlock()
	if frugal.readers++; frugal.readers == 1 {
		frugal.before = debug.SetGCPercent(frugalGCPercent)
	}
	return func() {
		frugal.Lock()
		defer frugal.Unlock()
		if frugal.readers--; frugal.readers == 0 {
			debug.SetGCPercent(frugal.before)
		}
	}
}
