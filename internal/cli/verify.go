package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/pinning"
	"belljar/internal/scan"
	"belljar/internal/target"
)

var _ = register(newVerifyCommand)

var errNothingChecked = errors.New("nothing was checked, since no pinned server could be scanned; " +
	"pin one with 'belljar pin' or 'belljar harden'")

func newVerifyCommand() *cobra.Command {
	flags := scanFlags{scan: scan.Options{Refresh: true}}
	var files recordFlags
	var only []string
	cmd := &cobra.Command{
		Use:   "verify [TARGET...] [-- COMMAND ARG...]",
		Short: "Scan servers again, and fail if they differ from the lock file",
		Long: `Verify scans servers again and compares them with their pins: code and
dependencies, tools, prompts and instructions, and behaviour. Changed text is
shown as [-old-]{+new+}. With no target, it checks all that the lock file holds.
Where there is no lock file, it checks the servers that 'belljar harden' pinned.
A pinned server can also be named, as 'belljar list' shows it.

Exit codes: 0 no drift, 1 any drift, 2 the job could not be done, or nothing was
checked. Other findings are shown, but fail it only if you give --fail-on.`,
		Example: `  belljar verify
  belljar verify --from .mcp.json --format sarif
  belljar verify --only surface,behaviour -- node build/server.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			parts, err := parseParts(only)
			if err != nil {
				return err
			}
			if pinned, err := hardenedToVerify(cmd, args, &flags, files); err != nil {
				return err
			} else if len(pinned) > 0 {
				return verifyHardened(cmd, &flags, files, pinned, parts)
			}
			records, err := files.load(true)
			if err != nil {
				_, unknown := namedTargets(cmd, args, nil)
				return cmp.Or(unknown, err)
			}
			targets, selection, err := flags.pinnedTargets(cmd, args, records.Lock)
			if err != nil {
				return err
			}
			targets = flags.expand(cmd, targets, &selection)
			targets, uncovered := records.ToVerify(targets, selection)
			if uncovered > 0 {
				warn(cmd.ErrOrStderr(), files.lock+" is from before skills, plugins and hooks were pinned, so those are not checked; "+
					"'belljar pin' adds them")
			}
			if err := records.Supply(targets); err != nil {
				return err
			}
			probed, ran := records.Depth()
			flags.scan.NoProbe, flags.scan.Static = flags.scan.NoProbe || !probed, flags.scan.Static || !ran
			all, unchecked := records.Verify(flags.scanAll(cmd, targets), selection, parts)
			records.accept(all)
			switch err := flags.finish(cmd, all); {
			case err != nil && !errors.Is(err, exitCode(exitFindings)):
				return err
			case len(unchecked) > 0:
				return fmt.Errorf("this scan saw none of what was pinned of %s; use the flags and the sign-in that 'belljar pin' had", strings.Join(unchecked, ", "))
			case !pinning.Checked(all):
				return errNothingChecked
			case pinning.Drifted(all):
				warn(cmd.ErrOrStderr(), "there is drift from "+files.lock+"; if you approve of it, run 'belljar pin' again")
				return exitCode(exitFindings)
			default:
				warn(cmd.ErrOrStderr(), "there is no drift from "+files.lock)
				return err
			}
		},
	}
	flags.bind(cmd)
	files.bind(cmd)
	flags.failOn, cmd.Flag("fail-on").DefValue = "never", "never"
	cmd.Flags().StringSliceVar(&only, "only", nil, "compare only these `parts`: surface, behaviour, artifact")
	return cmd
}

func parseParts(names []string) ([]lock.Part, error) {
	if len(names) == 0 {
		return lock.Parts, nil
	}
	var parts []lock.Part
	for _, name := range names {
		part := lock.Part(strings.NewReplacer("behavior", "behaviour", "artefact", "artifact").Replace(strings.ToLower(strings.TrimSpace(name))))
		if !slices.Contains(lock.Parts, part) {
			return nil, fmt.Errorf("--only takes surface, behaviour and artifact, not %q", name)
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// pinnedTargets returns the servers that the command line names, or else those of the lock file.
func (f *scanFlags) pinnedTargets(cmd *cobra.Command, args []string, pins *pinning.Lock) ([]target.Target, pinning.Selection, error) {
	named := len(f.from) == 0 && cmd.ArgsLenAtDash() < 0 && !slices.ContainsFunc(args, isTarget) && pins.KeepOnly(args)
	if !named && (len(args)+len(f.from) > 0 || len(pins.Servers) == 0) {
		targets, err := f.targets(cmd, args)
		return targets, f.selection(cmd, args, targets), err
	}
	env, err := f.variables()
	if err = errors.Join(err, f.check()); err != nil {
		return nil, pinning.Selection{}, err
	}
	targets, selection, err := pins.Targets(f.passed)
	if named {
		targets, selection = pins.OnlyPinned(targets, selection)
	}
	giveVariables(targets, env)
	if err == nil && len(f.headers) > 0 {
		// The lock file may be a stranger's, and would choose where the header goes.
		err = errors.New("--header goes only to a server that you name; give its URL")
	}
	return targets, selection, err
}
