package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/target"
)

var _ = register(newPolicyCommand)

func newPolicyCommand() *cobra.Command {
	var flags scanFlags
	var name string
	cmd := &cobra.Command{
		Use:   "policy (TARGET [-- ARG...] | NAME | -- COMMAND ARG... | --from CONFIG)",
		Short: "Scan a server, and print the least policy under which it works",
		Long: `Policy scans one server and prints a policy for 'belljar run': the folders, hosts and
variables that it was seen to need or is configured with, each with the reason.
Nothing behind a finding of medium severity or worse is granted.

Give the server the arguments and variables that you will run it with.`,
		Example: `  belljar policy npx:@modelcontextprotocol/server-filesystem -- ~/notes > files.toml
  belljar policy --env SERVICE_TOKEN -- node server.js > service.toml
  belljar policy github
  belljar policy --from .mcp.json --server github`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args)+len(flags.from) == 0 && name == "" {
				return errors.New("name a target, or a command after --; 'belljar harden' writes policies for all of your agents' servers")
			}
			targets, err := flags.targets(cmd, args)
			if err != nil {
				return err
			}
			t, err := oneTarget(targets, name)
			if err != nil {
				return err
			}
			assessed, err := flags.judgeOne(cmd, t)
			if err != nil {
				return err
			}
			least := policy.Least(assessed)
			least.Grade = policy.GradeOf(assessed)
			if _, err := cmd.OutOrStdout().Write(least.TOML()); err != nil {
				return err
			}
			if assessed.Worst().AtLeast(evidence.High) {
				warn(cmd.ErrOrStderr(), assessed.Name+" has high or critical findings; read 'belljar scan' on it before you run it, even confined")
			}
			if assessed.Status == evidence.Partial {
				return fmt.Errorf("the scan of %s was cut short, so the policy may grant too little: %s", assessed.Name, assessed.Error)
			}
			return nil
		},
	}
	flags.bindCollecting(cmd)
	cmd.Flags().StringVar(&name, "server", "", "of the configured servers, the one with this `name`")
	return cmd
}

func oneTarget(targets []target.Target, name string) (target.Target, error) {
	var names []string
	var chosen []target.Target
	for _, t := range targets {
		if names = append(names, t.Name); name == "" || t.Name == name {
			chosen = append(chosen, t)
		}
	}
	switch {
	case len(chosen) == 1:
		return chosen[0], nil
	case len(targets) == 0:
		return target.Target{}, errors.New("no server is configured there; name a target")
	}
	return target.Target{}, fmt.Errorf("a policy is for one server; name one target, or choose among %s with --from and --server",
		clip.Few(names))
}

// judgeOne scans one target. With no evidence there is nothing to judge, which is an error.
func (f *scanFlags) judgeOne(
	cmd *cobra.Command, t target.Target, amend ...func(*evidence.Evidence),
) (*judge.Assessment, error) {
	accepted, err := loadAccepted(nil)
	if err != nil {
		return nil, err
	}
	scans := f.scanAll(cmd, []target.Target{t})
	accepted.accept(scans)
	ev := scans[0]
	if ev.Status == evidence.Failed || ev.Status == evidence.Skipped {
		return nil, fmt.Errorf("cannot scan %s: %s", ev.Name, ev.Error)
	}
	for _, change := range amend {
		change(ev)
	}
	return judge.Assess(ev), nil
}
