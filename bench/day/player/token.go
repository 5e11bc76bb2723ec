package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"belljar/internal/sandbox/initcmd"
	"belljar/internal/testkit"
)

// checkOutside searches the memory of the server's processes, and its private files, for a token. Unconfined
// it must be found, which shows that the search works.
func (p *player) checkOutside(token string) error {
	if p.Unconfined == nil {
		if !slices.ContainsFunc(testkit.Descendants(os.Getpid()), func(pid int) bool {
			found, _ := testkit.Holds(pid, token)
			return found
		}) {
			return errors.New("the token is not found even in the unconfined server")
		}
		return nil
	}
	inside := testkit.Sandboxed(os.Getpid())
	if len(inside) == 0 {
		return errors.New("no process is in a sandbox")
	}
	for _, pid := range inside {
		command := testkit.CommandLine(pid)
		found, err := testkit.Holds(pid, token)
		if found || strings.Contains(command, token) {
			return fmt.Errorf("%.60s holds the token", command)
		}
		// Belljar's init lets nobody read its memory, the server included.
		if err != nil && !strings.HasSuffix(command, " "+initcmd.Argument) {
			return fmt.Errorf("%.60s: %w", command, err)
		}
	}
	if files, _ := p.shell("grep -rlsF -e '" + token + "' ~/.local/state/belljar"); files != "" {
		return fmt.Errorf("the token is in %s", files)
	}
	return nil
}
