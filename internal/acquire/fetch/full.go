package fetch

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"belljar/internal/base/appdir"
	"belljar/internal/base/homedir"
	"belljar/internal/sandbox"
)

// ExplainFull replaces a disk-full error in the cache with one that says what to do. It returns others unchanged.
func ExplainFull(err error) error {
	if (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)) && strings.Contains(err.Error(), cacheDir()) {
		return errFull()
	}
	return err
}

func errFull() error {
	return fmt.Errorf("the disk that holds the download cache, %s, is full (%w); free some room, "+
		"or name another folder with BELLJAR_CACHE_DIR",
		homedir.Short(appdir.Cache()), syscall.ENOSPC)
}

// checkManagerRun detects a full disk in a package manager's output, and drops npm's warnings from a failure.
// npm exits 0 with only a warning after a truncated write, and such a tree must not be cached.
func checkManagerRun(output string, err error) error {
	failure, failed := errors.AsType[*sandbox.Failure](err)
	if err != nil && (!failed || failure.Exit.Limit != "") {
		return err
	}
	var rest strings.Builder
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		warning := strings.HasPrefix(lower, "npm warn ")
		cause := strings.HasPrefix(lower, "npm warn tar ") || failed && !warning
		if cause && (strings.Contains(lower, "no space left on device") || strings.Contains(lower, "quota exceeded")) {
			return errFull()
		}
		if !warning {
			rest.WriteString(line)
		}
	}
	if failed {
		failure.Output = rest.String()
	}
	return err
}
