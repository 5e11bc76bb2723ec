package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"belljar/internal/report"
	"belljar/internal/score"
	"belljar/internal/version"
)

var _ = register(newVersionCommand)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of belljar, of its report format and of its rubric",
		Example: "  belljar version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "belljar %s (%s/%s, %s, report schema %d, rubric %d)\n",
				version.String(), runtime.GOOS, runtime.GOARCH, runtime.Version(), report.SchemaVersion, score.Rubric)
			return err
		},
	}
}
