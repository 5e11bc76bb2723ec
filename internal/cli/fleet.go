package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"belljar/internal/fleet"
	"belljar/internal/report"
)

var _ = register(newFleetCommand)

const fleetVariable = "BELLJAR_FLEET_DB"

func newFleetCommand() *cobra.Command {
	var db fleetDB
	cmd := &cobra.Command{
		Use:   "fleet",
		Short: "Scan many servers on a job queue, and keep their history",
		Long: `Fleet queues scans, runs them on any number of workers, and keeps the results.
The queue is an SQLite file, or with --db postgres://… a database that several
machines share. Add the same list again for a new round, which shows what changed.`,
		Example: `  belljar fleet add servers.txt
  belljar fleet work --drain
  belljar fleet report --format html > fleet.html`,
		// Without these, cobra answers a misspelt subcommand with help and success.
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar((*string)(&db), "db", "",
		"an SQLite `file` or a postgres:// URL (default $"+fleetVariable+", or .belljar/fleet.db)")
	cmd.AddCommand(newFleetAddCommand(&db), newFleetWorkCommand(&db), newFleetStatusCommand(&db), newFleetReportCommand(&db))
	return cmd
}

// fleetDB is the --db flag.
type fleetDB string

// use calls do with the fleet open.
func (db fleetDB) use(cmd *cobra.Command, create bool, do func(*fleet.Fleet) error) error {
	address := cmp.Or(string(db), os.Getenv(fleetVariable), filepath.Join(report.Folder, "fleet.db"))
	f, err := fleet.Open(cmd.Context(), address, create)
	if err != nil {
		return err
	}
	defer f.Close()
	if create {
		if err := report.KeepOutOfGit(filepath.Dir(address)); err != nil {
			return err
		}
	}
	return do(f)
}
