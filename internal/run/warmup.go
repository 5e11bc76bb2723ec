package run

import (
	"runtime/debug"
	"time"

	"belljar/internal/catalog"
)

const (
	// A start allocates about as much as sets off Go's first collection. This percentage puts that at 12 MB.
	startGCPercent = 300
	startTime      = 200 * time.Millisecond
)

// WarmUp takes work out of the time for which the agent waits. It changes no result.
// A process calls it once, before it starts a server or a hook.
func WarmUp() {
	usual := debug.SetGCPercent(startGCPercent)
	time.AfterFunc(startTime, func() { debug.SetGCPercent(usual) })
	go catalog.Sensitive() // every view needs it, and it is parsed while the target is prepared
}
