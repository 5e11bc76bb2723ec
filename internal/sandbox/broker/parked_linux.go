package broker

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// maxParked bounds the calls that wait at once.
const maxParked = 256

// parked is a call on a socket that would block. The broker must not, so it tries again, less and less often.
type parked struct {
	notification
	since, due time.Time
}

func (c *call) park() error {
	if len(c.parked) >= maxParked {
		return unix.ENOBUFS
	}
	now := time.Now()
	c.parked = append(c.parked, parked{c.notification, now, now.Add(200 * time.Microsecond)})
	return errAnswered
}

// untilRetry returns how long the broker may sleep.
func (c *call) untilRetry(limit time.Duration) time.Duration {
	for _, p := range c.parked {
		limit = min(limit, max(time.Until(p.due), 0))
	}
	return limit
}

func (c *call) retryParked() {
	for i := range c.parked {
		p := &c.parked[i]
		if time.Now().Before(p.due) {
			continue
		}
		err := errAnswered
		if c.notification, c.waited = p.notification, time.Since(p.since); !c.abandoned() {
			err = c.handle()
		}
		switch {
		case !errors.Is(err, errLater):
		case c.hasSignal():
			err = unix.EINTR
		default:
			p.due = time.Now().Add(min(c.waited, 200*time.Millisecond))
			c.dropHeld()
			continue
		}
		c.reply(0, err)
		c.dropHeld()
		p.due = time.Time{}
	}
	c.parked, c.waited = slices.DeleteFunc(c.parked, func(p parked) bool { return p.due.IsZero() }), 0
}

// hasSignal reports whether the caller has a signal to handle. Only a fatal one ends its wait for the broker.
func (c *call) hasSignal() bool {
	set := func(field string) uint64 { bits, _ := strconv.ParseUint(c.status(field), 16, 64); return bits }
	return (set("SigPnd")|set("ShdPnd"))&^set("SigBlk") != 0
}

// blocks reports whether a call on a socket is to wait on, given the option that holds its time limit.
func (c *call) blocks(socket, option int) bool {
	flags, _ := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	limit, err := unix.GetsockoptTimeval(socket, unix.SOL_SOCKET, option)
	return flags&unix.O_NONBLOCK == 0 && err == nil && (limit.Nano() == 0 || c.waited < time.Duration(limit.Nano()))
}
