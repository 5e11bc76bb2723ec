package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"belljar/internal/evidence"
	"belljar/internal/fleet"
	"belljar/internal/report"
)

var fleetFormats = []string{"text", "json", "sarif", "csv", "html"}

func newFleetStatusCommand(db *fleetDB) *cobra.Command {
	var format string
	var verbose bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is pending, and sum up the results so far",
		Long: `Status shows the funnel, causes of failure, grades, capabilities, the most common
findings and what changed since the last round. It exits 0 whatever they are.
In SARIF, CSV and HTML it prints the same as 'fleet report'.`,
		Example: `  belljar fleet status
  belljar fleet status --format json`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := cmd.OutOrStdout()
			style := report.StyleFor(out, verbose)
			return db.use(cmd, false, func(f *fleet.Fleet) error {
				if format != "text" && format != "json" {
					r, err := f.Report(cmd.Context())
					if err != nil {
						return err
					}
					return report.Render(out, r, format, style)
				}
				summary, err := f.Status(cmd.Context())
				if err != nil {
					return err
				}
				if format == "json" {
					return report.WriteJSON(out, map[string]any{"schema": report.SchemaVersion, "fleet": summary})
				}
				return summary.WriteText(out, style)
			})
		},
	}
	choiceFlag(cmd, &format, "format", "what goes to stdout", fleetFormats...)
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "fold nothing")
	return cmd
}

func newFleetReportCommand(db *fleetDB) *cobra.Command {
	var format, failOn, folder string
	var verbose bool
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Report the latest result of every target",
		Long: `Report prints the fleet's summary and each target's latest result, worst first.

Exit codes: 0 nothing at or above --fail-on, 1 findings, 2 a scan is pending,
partial or failed.`,
		Example: `  belljar fleet report
  belljar fleet report --format html > fleet.html
  belljar fleet report --format csv --fail-on never`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return db.use(cmd, false, func(f *fleet.Fleet) error {
				r, err := f.Report(cmd.Context())
				if err != nil {
					return err
				}
				out := cmd.OutOrStdout()
				if err := report.Render(out, r, format, report.StyleFor(out, verbose)); err != nil {
					return err
				}
				if folder != "" {
					if err := r.Save(folder); err != nil {
						return fmt.Errorf("cannot save the report: %w; name another folder with --out", err)
					}
				}
				if pending := r.Fleet.Pending; pending > 0 {
					warn(cmd.ErrOrStderr(), report.Plural(pending, "scan")+" still pending; finish with 'belljar fleet work --drain'")
				}
				if code := r.ExitCode(evidence.Severity(failOn)); code != 0 {
					return exitCode(code)
				}
				return nil
			})
		},
	}
	choiceFlag(cmd, &format, "format", "what goes to stdout", fleetFormats...)
	choiceFlag(cmd, &failOn, "fail-on", "exit 1 on a finding this severe or worse", "high", "critical", "medium", "low", "info", "never")
	cmd.Flags().StringVar(&folder, "out", "", "also write report.json and report.sarif to this `folder`")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "list every server, with its findings and tools")
	return cmd
}
