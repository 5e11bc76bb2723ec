package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"belljar/internal/base/version"
	"belljar/internal/judge/score"
	"belljar/internal/report"
)

var _ = register(newVersionCommand)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of belljar, of its report format and of its rubric",
		Example: "  belljar version",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "belljar", versionLine())
			return err
		},
	}
}

func versionLine() string {
	return fmt.Sprintf("%s (%s/%s, %s, report schema %d, rubric %d)",
		version.String(), runtime.GOOS, runtime.GOARCH, runtime.Version(), report.SchemaVersion, score.Rubric)
}
