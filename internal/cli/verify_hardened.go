package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/pinning"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/harden"
	"belljar/internal/target"
)

// hardenedToVerify returns the servers whose policies' pins are meant: by their names, by such a policy's
// lock file, or because there is no other lock file.
func hardenedToVerify(cmd *cobra.Command, args []string, flags *scanFlags, files recordFlags) ([]harden.Pinned, error) {
	switch {
	case cmd.ArgsLenAtDash() >= 0 || len(flags.headers) > 0:
		return nil, nil
	case cmd.Flags().Changed("lock") && len(args) == 0:
		return harden.PinnedBy(files.lock, flags.from, flags.passed)
	case cmd.Flags().Changed("lock"), fileio.Exists(files.lock) && (len(args) == 0 || slices.ContainsFunc(args, isTarget)):
		return nil, nil
	}
	return harden.PinnedServers(flags.from, args, flags.passed)
}

func verifyHardened(cmd *cobra.Command, flags *scanFlags, files recordFlags, pinned []harden.Pinned,
	parts []lock.Part) error {
	env, err := flags.variables()
	accepted, notLoaded := loadAccepted(files.accept)
	if err = errors.Join(err, notLoaded, flags.check()); err != nil {
		return err
	}
	targets := make([]target.Target, len(pinned))
	for i, p := range pinned {
		targets[i], targets[i].Env = p.Target, maps.Collect(maps.All(p.Target.Env))
		maps.Copy(targets[i].Env, env)
	}
	all := flags.scanAll(cmd, targets)
	var unchecked, next []string
	for i, p := range pinned {
		if !p.Verify(all[i], parts) {
			unchecked = append(unchecked, all[i].Name)
		} else if pinning.Drifted([]*evidence.Evidence{all[i]}) {
			next = append(next, p.UpdateCommand())
		}
	}
	accepted.accept(all)
	switch err := flags.finish(cmd, all); {
	case err != nil && !errors.Is(err, exitCode(exitFindings)):
		return err
	case len(unchecked) > 0:
		return fmt.Errorf("this scan saw none of what was pinned of %s; use the sign-in that 'belljar harden' had",
			strings.Join(unchecked, ", "))
	case !pinning.Checked(all):
		return errNothingChecked
	case len(next) > 0:
		warn(cmd.ErrOrStderr(), "there is drift from what harden pinned; to review it and pin it:\n"+strings.Join(next, "\n"))
		return exitCode(exitFindings)
	default:
		return err
	}
}
