package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"belljar/internal/approval/accept"
	"belljar/internal/base/escape"
	"belljar/internal/report"
	"belljar/internal/secret"
)

var _ = register(newAcceptCommand)

// lastReport is where a scan saves its report, unless it is told otherwise.
const lastReport = report.Folder + "/report.json"

type acceptFlags struct {
	reason, expires, server, report, file string
	remove                                bool
}

func newAcceptCommand() *cobra.Command {
	var f acceptFlags
	cmd := &cobra.Command{
		Use:   "accept ID... --reason TEXT",
		Short: "Accept a finding of the last scan, until its evidence changes",
		Long: `Accept records that you have decided to live with a finding of the last scan. It
stays in reports, marked as suppressed, and no longer counts towards the score or
the exit code. The acceptance lapses when the finding's evidence changes, or after
the day given with --expires.

It goes into your own accept file, which every scan reads. To share it, name a file
with --accept and commit that; a scan reads such a file only when given --accept too.`,
		Example: `  belljar accept 3f2a9c41d07be615 --reason "telemetry, switched off in our config"
  belljar accept 3f2a9c41 --reason "fixed upstream" --expires 30d --accept belljar.accept
  belljar accept 3f2a9c41d07be615 --remove`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.reason, "reason", "", "why the finding is acceptable, for whoever reviews it")
	flags.StringVar(&f.expires, "expires", "", "the last `day` on which it holds: YYYY-MM-DD, 30d or 6w")
	flags.StringVar(&f.server, "server", "", "the server's `name`, where several have the finding")
	flags.StringVar(&f.report, "report", lastReport, "the JSON `report` that holds the finding")
	flags.StringVar(&f.file, "accept", "", "write to this `file`, not to your own")
	flags.BoolVar(&f.remove, "remove", false, "withdraw the acceptance")
	return cmd
}

func (f *acceptFlags) run(cmd *cobra.Command, ids []string) error {
	expires, err := accept.ParseExpiry(f.expires, time.Now())
	switch {
	case len(ids) == 0:
		return errors.New("name a finding by its id, which stands beside its rule in the report")
	case strings.TrimSpace(f.reason) == "" && !f.remove:
		return errors.New("say why the finding is acceptable, with --reason")
	case err != nil:
		return fmt.Errorf("--expires: %w", err)
	}
	path := cmp.Or(f.file, accept.OwnFile())
	var said []string
	err = accept.Change(path, func(file *accept.File) error {
		for _, id := range ids {
			if f.remove {
				if !file.Remove(f.server, id) {
					return fmt.Errorf("%s holds no acceptance with the id %q", path, id)
				}
				said = append(said, "Withdrew "+id)
				continue
			}
			found, err := accept.Find(f.report, f.server, id)
			if err != nil {
				return err
			}
			file.Add(found, secret.Mask(f.reason), expires)
			said = append(said, fmt.Sprintf("Accepted %s of %s: %s", found.Rule, found.Server, found.Title))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, line := range append(said, "Saved in "+path) {
		fmt.Fprintln(cmd.OutOrStdout(), escape.Line(line))
	}
	return nil
}
