//go:build !unix

package confine

import (
	"os"
	"syscall"
)

var passedSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM}
