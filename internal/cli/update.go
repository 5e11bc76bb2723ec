package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/harden"
	"belljar/internal/judge"
	"belljar/internal/report"
	"belljar/internal/scan"
)

var _ = register(newUpdateCommand)

func newUpdateCommand() *cobra.Command {
	flags := scanFlags{scan: scan.Options{Refresh: true}}
	var release string
	var yes bool
	cmd := &cobra.Command{
		Use:   "update [NAME | POLICY]... [-- COMMAND ARG...]",
		Short: "Scan a server's newer release, show what changed, and pin it if you approve",
		Long: `Update scans the newest release of the server that a policy is for, or its present
state where it is local or remote. It shows the report, how the server differs from
its pin, and what it now needs; on approval it pins the new release and tools.
It never widens a server's policy: 'belljar allow' does that. A changed hook's policy
is derived again, and what it gains is shown. With no name, it takes every confined
server and hook in turn. An entry that names its release is rewritten to the new one.

The server is started as the config entry that uses the policy says, or else as the
policy records. A command after -- overrides both. A name is a server's, as
'belljar list' shows it, or that of a policy that harden wrote.`,
		Example: `  belljar update
  belljar update github
  belljar update files.toml --to 2026.8.31
  belljar update service.toml --yes`,
		RunE: func(cmd *cobra.Command, args []string) error {
			names, command := args, []string(nil)
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				names, command = args[:dash], args[dash:]
			}
			if len(names) != 1 && (len(command) > 0 || release != "") {
				return errors.New("name one policy or server, since --to and a command after -- are for one")
			}
			env, err := flags.variables()
			if err = errors.Join(err, flags.check()); err != nil {
				return err
			}
			updates, err := harden.NewUpdates(names, harden.UpdateOptions{Command: command, From: flags.from, Env: env,
				Release: release})
			for _, u := range updates {
				failed := update(cmd, &flags, u, yes)
				if failed != nil && len(updates) > 1 {
					failed = fmt.Errorf("%s: %w", u.Target.Name, failed)
				}
				if err = errors.Join(err, failed); cmd.Context().Err() != nil {
					break
				}
			}
			return err
		},
	}
	flags.bindCollecting(cmd)
	cmd.Flags().StringVar(&release, "to", "", "take this `version`, not the newest")
	cmd.Flags().BoolVar(&yes, "yes", false, "approve without asking, unless there is a high or critical finding")
	return cmd
}

func update(cmd *cobra.Command, flags *scanFlags, u *harden.Update, yes bool) error {
	assessed, err := flags.judgeOne(cmd, u.Target, u.AddWithheld)
	if err != nil {
		return err
	}
	if assessed.Status != evidence.Scanned {
		return fmt.Errorf("the scan of %s was cut short, so nothing was changed: %s", assessed.Name, assessed.Error)
	}
	return reviewUpdate(cmd, u, assessed, yes)
}

func reviewUpdate(cmd *cobra.Command, u *harden.Update, assessed *judge.Assessment, yes bool) error {
	out, ev, least := cmd.OutOrStdout(), assessed.Evidence, u.Derive(assessed)
	grade, err := u.Admit(assessed)
	if err != nil {
		return err
	}
	changes := strings.TrimSpace(u.Compare(ev) + "\n" + grade)
	if changes == "" {
		fmt.Fprintf(out, "%s is up to date.\n", escape.Line(ev.Name))
		return nil
	}
	gains, err := u.Rederive(assessed)
	if err != nil {
		return err
	}
	changes = strings.Join(append([]string{changes}, gains...), "\n")
	r := report.Build([]*judge.Assessment{assessed}, report.Options{PricePerMillion: report.DefaultPrice})
	if err := report.Render(out, r, "text", report.StyleFor(out, false)); err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%s\n", changes)
	for _, command := range u.Needs(least) {
		fmt.Fprintf(out, "It may now need: %s\n", escape.Line(command))
	}
	severe := assessed.Worst().AtLeast(evidence.High)
	unattended := "to approve this, run it in a terminal or add --yes"
	if severe {
		unattended = "it has high or critical findings, which only a person can approve, in a terminal"
	}
	if !yes || severe {
		if err := approve(cmd, "Pin this?", unattended); err != nil {
			return err
		}
	}
	if err := u.Apply(ev, least); err != nil {
		return err
	}
	if u.NeedsRestart(ev) {
		fmt.Fprintln(out, "Pinned. Restart your agent, so that it reads the changed entry.")
	} else {
		fmt.Fprintln(out, "Pinned. It holds from the server's next call.")
	}
	return nil
}
