package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"belljar/internal/base/escape"
	"belljar/internal/report"
	"belljar/internal/run/denial"
)

var _ = register(newLogCommand)

func newLogCommand() *cobra.Command {
	var format string
	var last uint
	var calls callFlags
	cmd := &cobra.Command{
		Use:   "log [SERVER]",
		Short: "Show what confined servers were denied and how to allow it, or their calls",
		Long: `Log shows the latest denials of 'belljar run', oldest first, each with the command
that would allow it. A denial that repeats within one run is logged once.

With --calls, or any flag that selects calls, it shows each tool call instead: its
outcome, time and size, and the files and hosts that the server touched to answer.
There, json is one object a line, and otlp is OpenTelemetry spans, a request to a line.`,
		Example: `  belljar log
  belljar log github --last 5
  belljar log --format json
  belljar log --calls --follow
  belljar log --calls files --touched .csv --since 7d
  belljar log --calls --format otlp > spans.jsonl`,
		Args: oneName("server", true),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := newLoggedServer(args)
			if err != nil {
				return err
			}
			if calls.server = server; calls.wanted(cmd, format) {
				return calls.show(cmd, format, last)
			}
			entries, unread, err := denial.Read()
			if err != nil {
				return fmt.Errorf("reading the log: %w", err)
			}
			if unread > 0 {
				warn(cmd.ErrOrStderr(), fmt.Sprintf("left out %d of the lines in %s: they are damaged, or from a newer belljar", unread, denial.Path()))
			}
			entries = slices.DeleteFunc(entries, func(e denial.Entry) bool { return !server.has(e.Server) })
			if last > 0 && uint(len(entries)) > last {
				entries = entries[uint(len(entries))-last:]
			}
			out := cmd.OutOrStdout()
			if format == "json" {
				return report.WriteJSON(out, map[string]any{"schema": 1, "denials": append([]denial.Entry{}, entries...)})
			}
			if len(entries) == 0 && len(args) > 0 {
				fmt.Fprintf(out, "Nothing has been denied to a server named %s.\n", escape.Line(args[0]))
				server.explainEmpty(cmd)
			} else if len(entries) == 0 {
				fmt.Fprintln(out, "Nothing has been denied.")
			}
			for _, e := range entries {
				fmt.Fprintf(out, "%s  %s\n", e.Time.Local().Format(time.DateTime), escape.Line(e.Server+": "+e.What()))
				for _, line := range e.Advice() {
					fmt.Fprintf(out, "    %s\n", escape.Line(line))
				}
			}
			return nil
		},
	}
	choiceFlag(cmd, &format, "format", "what goes to stdout", "text", "json", "otlp")
	calls.bind(cmd)
	cmd.Flags().UintVar(&last, "last", 50, "show at most this `number`; 0 for all, as for calls with --since or a format")
	return cmd
}
