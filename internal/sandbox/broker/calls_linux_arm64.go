package broker

import "golang.org/x/sys/unix"

var legacyCalls, legacySingleCalls, legacyViewCalls []int

func (*call) handleLegacy() error { return unix.ENOSYS }

func (c *call) handleLegacyInView() error { return c.handleCommon() }
