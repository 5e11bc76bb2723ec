package scan

import (
	"context"
	"time"

	"belljar/internal/sandbox"
	"belljar/internal/scan/clock"
)

const (
	// maxSkips bounds the jumps of the clock in one call, since a timer that repeats always offers another.
	maxSkips = 256
	// skipLook is the time before the first look at whether a call sleeps. Most have ended by then.
	skipLook = 5 * time.Millisecond
)

// Hurry keeps the files that the server has written, and goes back to the true clock if it does not start.
func (s *subject) Hurry(ctx context.Context) error {
	s.retire(ctx)
	spec, left := s.spec, s.current.left
	s.spec = func() sandbox.Spec {
		kept := spec()
		kept.Files = withLeftovers(kept, left)
		return kept
	}
	defer func() { s.spec = spec }()
	s.clock.Skips = true
	return s.restartOrUndo(func() { s.spec, s.clock.Skips = spec, false })
}

// skipSleeps moves the server's clock on whenever it is idle, until ctx ends. The function that it returns waits for that.
func (s *subject) skipSleeps(ctx context.Context) (wait func()) {
	if !s.clock.Skips {
		return func() {}
	}
	process, done := s.current.process, make(chan struct{})
	go func() {
		defer close(done)
		for skips, pause := 0, skipLook; skips < maxSkips; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if pause = min(2*pause, workTick); s.settler.staysIdle(process) && ctx.Err() == nil {
				_ = process.Signal(clock.Skip) // if it has ended, so will the call
				skips, pause = skips+1, idleGap/4
			}
		}
	}()
	return func() { <-done }
}
