package cli

import (
	"github.com/spf13/cobra"

	"belljar/internal/harden"
	"belljar/internal/report"
)

var _ = register(newStatusCommand)

func newStatusCommand() *cobra.Command {
	var from []string
	var format string
	var offline bool
	cmd := &cobra.Command{
		Use:   "status [NAME...]",
		Short: "Show which servers are confined, and which need you, with the command for each",
		Long: `Status shows each server of your agents as confined, unconfined or disabled, or as
broken (it cannot start), unreviewed (its project's policy awaits you), withheld (tools
differ from the pin), denied (something was refused in the last day) or outdated (there
is a newer release). It starts no server.

It exits with 1 if anything needs attention.`,
		Example: `  belljar status
  belljar status github
  belljar status --offline --format json`,
		RunE: func(cmd *cobra.Command, names []string) error {
			status, err := harden.NewStatus(cmd.Context(), from, names, offline)
			if err != nil {
				return err
			}
			if format == "json" {
				err = report.WriteJSON(cmd.OutOrStdout(), status)
			} else {
				err = status.WriteText(cmd.OutOrStdout())
			}
			if err == nil && status.NeedsAttention() {
				return exitCode(exitFindings)
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&from, "from", nil, "look at this agent `config`, and no other")
	cmd.Flags().BoolVar(&offline, "offline", false, "do not ask the registries for newer releases")
	choiceFlag(cmd, &format, "format", "what goes to stdout", "text", "json")
	return cmd
}
