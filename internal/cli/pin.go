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

With no target and no --from, a lock file in a project gets what the project's own configs
start. One that lies elsewhere, as with --lock ~/belljar.lock, gets all that your agents start.

Other servers' pins are kept. A server whose scan did not finish is not pinned.
The exit code is that of the scan.`,
		Example: `  belljar pin
  belljar pin --from .mcp.json
  belljar pin npx:@modelcontextprotocol/server-memory
  belljar pin --lock ci/server.lock -- node build/server.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			records, err := files.load(false)
			if err != nil {
				return err
			}
			targets, selection, note, err := flags.targetsToPin(cmd, args, records.Lock)
			if err != nil {
				return err
			}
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
			tellPinned(cmd, all, selection, done, files.lock)
			if note != "" {
				warn(cmd.ErrOrStderr(), note)
			}
			if errors.Is(outcome, exitCode(exitFindings)) {
				warn(cmd.ErrOrStderr(),
					"what was pinned has findings at or above --fail-on; read them before you commit the lock file")
			}
			return outcome
		},
	}
	flags.bind(cmd)
	files.bind(cmd)
	return cmd
}

// targetsToPin returns what the command line names, or else what belongs in the lock file.
// The note then says what became of the user's personal servers.
func (f *scanFlags) targetsToPin(cmd *cobra.Command, args []string, pins *pinning.Lock) (
	targets []target.Target, s pinning.Selection, note string, err error,
) {
	if len(args)+len(f.from) > 0 || cmd.ArgsLenAtDash() >= 0 {
		targets, err = f.targets(cmd, args)
		return targets, f.selection(cmd, args, targets), "", err
	}
	env, err := f.variables()
	if err = errors.Join(err, f.check(), addHeaders(nil, f.headers)); err != nil {
		return nil, s, "", err
	}
	found, err := pins.Discover(f.passed)
	if err != nil {
		return nil, s, "", err
	}
	giveVariables(found.Targets, env)
	s = f.selection(cmd, nil, found.Targets)
	s.Whole = []lock.Start{found.Start}
	for i := range s.Starts {
		s.Starts[i].Project = found.Start.Project
	}
	switch {
	case found.LeftOut > 0:
		note = fmt.Sprintf("left out %s of your own; to pin yours too: %s",
			report.Plural(found.LeftOut, "target"), pinning.PersonalCommand)
	case found.Personal > 0:
		note = pins.Path + " holds personal pins of yours from before, so do not commit it; " +
			"to pin only the project's, move it away and pin again"
	}
	return found.Targets, s, note, nil
}

func tellPinned(cmd *cobra.Command, all []*evidence.Evidence, s pinning.Selection, done pinning.Pinned, path string) {
	stderr := cmd.ErrOrStderr()
	var pinned []evidence.Kind
	for _, ev := range all {
		if ev.Status == evidence.Scanned {
			pinned = append(pinned, ev.Kind)
		} else {
			warn(stderr, fmt.Sprintf("%s was not pinned: its status is %s", ev.Name, ev.Status))
		}
	}
	why := " is no longer configured"
	if slices.ContainsFunc(s.Whole, func(whole lock.Start) bool { return whole.Project }) {
		why = " is not in the project's configs"
	}
	for _, name := range done.Dropped {
		warn(stderr, name+why+", so its pin was dropped")
	}
	if done.Count > 0 {
		warn(stderr, fmt.Sprintf("pinned %s in %s", report.CountKinds(pinned), path))
	}
}

// selection says how each of the targets was named, in the order in which targets returns them.
func (f *scanFlags) selection(cmd *cobra.Command, args []string, targets []target.Target) pinning.Selection {
	args, after := f.splitAtDash(cmd, args)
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
