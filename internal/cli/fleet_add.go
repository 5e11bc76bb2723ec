package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/fleet"
	"belljar/internal/fleet/roster"
	"belljar/internal/report"
)

// notForFleets are scan's flags that need a secret, or a file on every worker.
var notForFleets = []string{"header", "pass-env", "lock", "accept"}

func newFleetAddCommand(db *fleetDB) *cobra.Command {
	var flags scanFlags
	cmd := &cobra.Command{
		Use:   "add LISTFILE...",
		Short: "Queue the servers of a list, a config or a registry listing",
		Long: `Add queues a scan of each server, with the given flags. LISTFILE is an agent's
config, a listing in the MCP registry's format (a file or a URL), or a list with
one target a line:

  # a comment
  npx:PACKAGE@1.2.3 -- ARG...
  API_KEY= REGION=eu uvx:PACKAGE      an empty value asks for a canary
  -- node build/server.js

A server that is waiting already is not queued twice. Secrets are left out of the
queue. A bad line is reported and the rest are queued; the exit code is then 2.`,
		Example: `  belljar fleet add servers.txt
  belljar fleet add --no-probe --timeout 30s .mcp.json
  belljar fleet add --static https://registry.example/v0.1/servers`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if at := slices.IndexFunc(notForFleets, cmd.Flags().Changed); at >= 0 {
				return fmt.Errorf("a fleet cannot take --%s; use 'belljar scan' for the servers that need it", notForFleets[at])
			}
			env, err := flags.variables()
			if err = errors.Join(err, flags.check()); err != nil {
				return err
			}
			entries, err := fleetEntries(cmd, args, &flags)
			if err != nil {
				return err
			}
			settings := fleet.Settings{Scan: flags.options(), Report: report.Options{PricePerMillion: flags.price}, Env: env}
			return db.use(cmd, true, func(f *fleet.Fleet) error {
				added, err := f.Add(cmd.Context(), entries, settings, func(err error) { warn(cmd.ErrOrStderr(), err.Error()) })
				if err != nil {
					return err
				}
				return showAdded(cmd, added, flags.format)
			})
		},
	}
	flags.bind(cmd)
	// Scan's flags are all taken, so that one set of them serves both commands.
	for _, name := range append([]string{"fail-on", "out", "verbose"}, notForFleets...) {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}

// fleetEntries opens every source before anything is queued.
func fleetEntries(cmd *cobra.Command, args []string, flags *scanFlags) (roster.Entries, error) {
	var sources []roster.Entries
	for i, name := range append(args, flags.from...) {
		var entries roster.Entries
		var err error
		switch {
		case i >= len(args):
			entries, err = roster.Config(name)
		case flags.scan.Offline && roster.IsURL(name):
			err = errors.New("a listing cannot be fetched with --offline; save it to a file, and add that")
		default:
			entries, err = roster.Read(cmd.Context(), name)
		}
		if err != nil {
			return nil, err
		}
		sources = append(sources, entries)
	}
	if sources == nil {
		return nil, errors.New("name a list of targets, a config or a registry listing; see 'belljar fleet add --help'")
	}
	return func(yield func(roster.Entry, error) bool) {
		for _, entries := range sources {
			for entry, err := range entries {
				if !yield(entry, err) {
					return
				}
			}
		}
	}, nil
}

func showAdded(cmd *cobra.Command, added fleet.Added, format string) error {
	if added == (fleet.Added{}) {
		return errors.New("there was no server to add; check the list, and see 'belljar fleet add --help' for its form")
	}
	text := "Queued " + report.Plural(added.Queued, "scan")
	if added.Waiting > 0 {
		text += fmt.Sprintf("; %d already waiting", added.Waiting)
	}
	if added.Bad > 0 {
		text += fmt.Sprintf("; %d could not be added", added.Bad)
	}
	if added.Queued+added.Waiting > 0 {
		text += ". Next: belljar fleet work --drain"
	}
	var err error
	if format == "json" {
		err = report.WriteJSON(cmd.OutOrStdout(), map[string]int{
			"schema": report.SchemaVersion, "queued": added.Queued, "waiting": added.Waiting, "bad": added.Bad,
		})
	} else {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	}
	if err == nil && added.Bad > 0 {
		return exitCode(exitTrouble)
	}
	return err
}
