package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/pinning"
	"belljar/internal/evidence"
	"belljar/internal/report"
	"belljar/internal/scan"
	"belljar/internal/secret"
	"belljar/internal/target"
)

var _ = register(newPinCommand)

func newPinCommand() *cobra.Command {
	flags := scanFlags{scan: scan.Options{Refresh: true}}
	var files recordFlags
	cmd := &cobra.Command{
		Use:   "pin [TARGET...] [-- COMMAND ARG...]",
		Short: "Scan servers, skills and plugins, and record what you approved in a lock file",
		Long: `Pin scans servers as 'belljar scan' does, and records each one's code, dependencies,
tools and behaviour in the lock file. The file holds no secret and no path of this
machine: commit it, and 'belljar verify' fails when a server changes.
Of a skill, a plugin or a hook, it records the files, the allowed tools and the command.

With no target and no --from, it pins all that your agents start, your personal servers
and skills too. It then says how to pin only the project's, which is what to commit.

Other servers' pins are kept. A server whose scan did not finish is not pinned.
The exit code is that of the scan.`,
		Example: `  belljar pin --from .mcp.json
  belljar pin npx:@modelcontextprotocol/server-memory
  belljar pin --lock ci/server.lock -- node build/server.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			records, err := files.load(false)
			if err != nil {
				return err
			}
			targets, err := flags.targets(cmd, args)
			if err != nil {
				return err
			}
			selection := flags.selection(cmd, args, targets)
			targets = flags.expand(cmd, targets, &selection)
			all := flags.scanAll(cmd, targets)
			records.accept(all)
			done, err := records.Pin(all, selection)
			if err != nil {
				return fmt.Errorf("cannot save the lock file: %w", err)
			}
			if len(all)+len(done.Dropped) == 0 {
				return errors.New("there is no server to pin; name a target, or a config with --from")
			}
			outcome := flags.finish(cmd, all)
			tellPinned(cmd, all, done, files.lock)
			personal, when := flags.aboutPersonalPins(cmd, all, done, files.lock), " before you commit the lock file"
			if personal != "" {
				when = ""
			}
			if errors.Is(outcome, exitCode(exitFindings)) {
				warn(cmd.ErrOrStderr(), "what was pinned has findings at or above --fail-on; read them"+when)
			}
			if personal != "" {
				warn(cmd.ErrOrStderr(), personal)
			}
			return outcome
		},
	}
	flags.bind(cmd)
	files.bind(cmd)
	return cmd
}

func tellPinned(cmd *cobra.Command, all []*evidence.Evidence, done pinning.Pinned, path string) {
	stderr := cmd.ErrOrStderr()
	var pinned []evidence.Kind
	for _, ev := range all {
		if ev.Status == evidence.Scanned {
			pinned = append(pinned, ev.Kind)
		} else {
			warn(stderr, fmt.Sprintf("%s was not pinned: its status is %s", ev.Name, ev.Status))
		}
	}
	for _, name := range done.Dropped {
		warn(stderr, name+" is no longer configured, so its pin was dropped")
	}
	if done.Count > 0 {
		warn(stderr, fmt.Sprintf("pinned %s in %s", report.CountKinds(pinned), path))
	}
}

// selection says how each of the targets was named, in the order in which targets returns them.
func (f *scanFlags) selection(cmd *cobra.Command, args []string, targets []target.Target) pinning.Selection {
	var after []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, after = args[:dash], args[dash:]
	}
	env, canaries := f.pinnedVariables()
	var s pinning.Selection
	for _, config := range f.from {
		s.Whole = append(s.Whole, lock.Start{From: config})
	}
	if len(f.from)+len(args)+len(after) == 0 {
		s.Whole = []lock.Start{{Discovered: true}}
	}
	for i, t := range targets {
		start := lock.Start{Command: after}
		if i < len(args) {
			start.Target = args[i]
		} else if !t.Named {
			start = s.Whole[max(0, slices.IndexFunc(f.from, func(config string) bool { return startedBy(t, config) }))]
		}
		start.Env, start.Canaries = env, canaries
		s.Starts = append(s.Starts, start)
	}
	for _, arg := range args {
		s.Whole = append(s.Whole, lock.Start{Target: arg})
	}
	return s
}

// expand replaces each target by all that it holds, each of which starts as the whole does.
func (f *scanFlags) expand(cmd *cobra.Command, targets []target.Target, s *pinning.Selection) (parts []target.Target) {
	starts := s.Starts
	s.Starts = nil
	for i := range targets {
		found := scan.Expand(cmd.Context(), targets[i:i+1], f.options())
		if named := starts[i].Target; named != "" && slices.ContainsFunc(found, func(t target.Target) bool { return t.Err != nil }) {
			// What could not be opened is not known to have lost a part.
			s.Whole = slices.DeleteFunc(s.Whole, func(whole lock.Start) bool { return whole.Target == named })
		}
		parts, s.Starts = append(parts, found...), append(s.Starts, slices.Repeat(starts[i:i+1], len(found))...)
	}
	return parts
}

// pinnedVariables returns the names that --env gives, and those of them whose whole value a canary replaces.
func (f *scanFlags) pinnedVariables() (names, canaries []string) {
	env, _ := f.variables()
	if len(env) > 0 {
		canaries = []string{}
	}
	for name, value := range env {
		if names = append(names, name); secret.Replace(name, value, func(_, _ string) string { return "" }) == "" {
			canaries = append(canaries, name)
		}
	}
	return names, canaries
}

func startedBy(t target.Target, config string) bool {
	config, _ = filepath.Abs(config)
	return slices.ContainsFunc(t.Entries, func(e evidence.Entry) bool {
		file, _ := filepath.Abs(e.File)
		return file == config
	})
}
