package scan

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"belljar/internal/sandbox"
)

const (
	// workTick lies between two looks at a server that has not answered yet.
	workTick = 50 * time.Millisecond
	// leastWork is counted for a tick in which a server neither slept nor ran, so that one that waits for
	// a disk is given up too.
	leastWork = workTick / 20
)

// workClock measures a server's own time: that in which it computes or sleeps. It stands
// nearly still while the server waits for a processor, so a limit on it holds under any load.
type workClock struct {
	process sandbox.Process
	spent   atomic.Int64
	cpu     time.Duration // at the last look
	looked  bool
	asleep  time.Duration // for how long every look has found it idle
	slept   time.Duration // at all looks
}

func (c *workClock) now() time.Duration { return time.Duration(c.spent.Load()) }

// tick counts the last workTick, and returns the total.
func (c *workClock) tick() time.Duration {
	step := workTick
	if meter, ok := c.process.(sandbox.Metered); ok {
		cpu := meter.CPUTime()
		if c.process.Idle() {
			c.asleep, c.slept = c.asleep+workTick, c.slept+workTick
		} else {
			c.asleep = 0
			if step = leastWork; c.looked {
				step = max(leastWork, min(cpu-c.cpu, workTick))
			}
		}
		c.cpu, c.looked = cpu, true
	}
	return time.Duration(c.spent.Add(int64(step)))
}

// withWorkLimit is context.WithTimeout on the server's own time. stop returns how much of that has passed.
func withWorkLimit(
	ctx context.Context, process sandbox.Process, limit time.Duration,
) (_ context.Context, stop func() time.Duration) {
	return withWorkUntil(ctx, process, func(c *workClock) bool { return c.now() >= limit })
}

// withWorkUntil ends once enough says so, which is asked at each tick.
func withWorkUntil(
	ctx context.Context, process sandbox.Process, enough func(*workClock) bool,
) (_ context.Context, stop func() time.Duration) {
	limited, cancel := context.WithCancelCause(ctx)
	clock := &workClock{process: process}
	var running sync.WaitGroup
	running.Go(func() {
		for ticker := time.NewTicker(workTick); ; {
			select {
			case <-limited.Done():
				return
			case <-ticker.C:
				if clock.tick(); enough(clock) {
					cancel(context.DeadlineExceeded)
				}
			}
		}
	})
	return limited, func() time.Duration {
		cancel(nil)
		running.Wait()
		return clock.now()
	}
}
