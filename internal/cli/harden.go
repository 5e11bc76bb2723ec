package cli

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/agents"
	"belljar/internal/base/escape"
	"belljar/internal/harden"
)

const (
	largeConfig    = 8 << 20
	eagerGCPercent = 20
)

var errInterrupted = errors.New("interrupted; nothing was changed")

var _ = register(newHardenCommand)

func newHardenCommand() *cobra.Command {
	var flags scanFlags
	var yes, undo bool
	var opts harden.Options
	cmd := &cobra.Command{
		Use:   "harden [NAME...]",
		Short: "Confine your agents' servers and hooks to what a scan shows that they need",
		Long: `Harden scans the servers of your agents, shows the policy that each would get and how
its entry would change, and asks. It then writes the policies and pins, starts each
server under its policy as a trial, and rewrites the entries that work to go through
'belljar run'. Each config is backed up first, and keeps its comments and layout.
A server's own state is used in place or carried over, and --undo gives it back.
It then offers to move the secrets that are written in those entries to 'belljar secret'.

A hook's command is wrapped in the same way, and gets none of the agent's credentials.
Its trial starts only a shell under its policy. One that a sandbox would break or would not
hold is left as it is, with the reason.

With names, as 'belljar list' shows them, it changes only those servers. It also repairs
a confined entry whose policy is missing, or that names a belljar which has moved.
A token that was seen only to sign in is kept from its server, which gets a placeholder;
a policy from before that gets such bindings too. With --read-only, a named server loses
its writing tools, and its hosts get only the requests that the others were seen to make.
With --no-pin, a named server gets no pin, or loses the one that it has.

The files of projects, plugins and administrators are changed only when named with
--from. A project's policies go into its folder .belljar-policies, to be committed with
its config. A server with a critical finding is reported, and left as it is. Without a
terminal or --yes, nothing is changed.

It exits with 1 if a server has a critical finding, and with 2 if one could not be confined.`,
		Example: `  belljar harden
  belljar harden --from .mcp.json --yes
  belljar harden --read-only github
  belljar harden --undo memory`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if undo {
				return undoHarden(cmd, harden.UndoOptions{From: flags.from, Names: names})
			}
			if opts.NoPin && len(names) == 0 {
				return errors.New("--no-pin needs the name of the server that you are writing; 'belljar list' shows it")
			}
			if opts.Names = names; opts.ReadOnly && (len(names) == 0 || opts.NoPin) {
				return errors.New("--read-only needs a server's name, as 'belljar list' shows it, and does not go with --no-pin")
			}
			plan, broken, err := planHarden(cmd, &flags, opts)
			if err != nil {
				return err
			}
			if err = applyHarden(cmd, plan, yes); err == nil {
				err = offerMove(cmd, plan, flags.from, yes)
			}
			if err != nil || broken != nil {
				return errors.Join(broken, err)
			}
			switch {
			case plan.Count(harden.Failed) > 0:
				return exitCode(exitTrouble)
			case plan.Count(harden.Critical) > 0:
				return exitCode(exitFindings)
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&flags.from, "from", nil, "change this agent `config`, whoever's it is, and no other")
	f.BoolVarP(&yes, "yes", "y", false, "do not ask")
	f.BoolVar(&opts.NoPin, "no-pin", false, "confine a server that you are writing, and let its tools change")
	f.BoolVar(&opts.ReadOnly, "read-only", false, "withhold the named servers' writing tools, and allow only the reading ones' requests")
	f.BoolVar(&undo, "undo", false, "put the configs back as they were, without asking")
	f.StringArrayVar(&flags.passed, "pass-env", nil, "let a project's config send this `variable` of yours to its remote server")
	f.BoolVar(&flags.scan.Offline, "offline", false, "scan from the download cache, and leave remote servers as they are")
	flags.bindRunning(cmd)
	bindMoveFlag(cmd)
	return cmd
}

// planHarden scans the servers. broken tells of the configs that could not be read.
func planHarden(cmd *cobra.Command, flags *scanFlags, opts harden.Options) (plan *harden.Plan, broken, err error) {
	if err := flags.check(); err != nil {
		return nil, nil, err
	}
	accepted, err := loadAccepted(nil)
	if err != nil {
		return nil, nil, err
	}
	inventory, err := agents.Load(agents.ThisMachine(), flags.from)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range inventory.Broken {
		broken = errors.Join(broken, c.Err)
	}
	opts.Passed, opts.Wall = flags.passed, flags.scan.Wall
	// Each edit copies a config's text. Collecting such copies early costs little, since they hold no pointers.
	if slices.ContainsFunc(inventory.Configs, func(c *agents.Config) bool { return len(c.Data) > largeConfig }) {
		debug.SetGCPercent(eagerGCPercent)
	}
	if plan, err = harden.NewPlan(inventory, opts); err != nil {
		return nil, nil, err
	}
	scans := flags.scanAll(cmd, plan.Targets())
	if cmd.Context().Err() != nil {
		return nil, nil, errInterrupted
	}
	accepted.accept(scans)
	plan.Weigh(scans)
	return plan, broken, nil
}

func applyHarden(cmd *cobra.Command, plan *harden.Plan, yes bool) error {
	out := cmd.OutOrStdout()
	if err := errors.Join(plan.WritePlan(out), plan.WriteAdvice(out)); err != nil {
		return err
	}
	planned := plan.Count(harden.Planned)
	switch {
	case plan.IsEmpty():
		fmt.Fprintln(out, "No MCP server was found. Name a config with --from FILE.")
		return nil
	case planned == 0:
		if len(plan.Moves()) == 0 { // else offerMove says what happens
			fmt.Fprintln(out, "Nothing was changed.")
		}
		return nil
	case !yes:
		question := "Confine " + plan.Counted(harden.Planned) + "?"
		if err := approve(cmd, question, "to make these changes, run harden in a terminal or add --yes"); err != nil {
			return err
		}
		for _, offer := range plan.Offers() {
			if approve(cmd, offer.Question(), "") == nil {
				offer.Accept()
			} else if cmd.Context().Err() != nil {
				return errInterrupted
			}
		}
	}
	if len(plan.Targets()) > 0 {
		warn(cmd.ErrOrStderr(), "starting each server under its policy, as a trial")
	}
	if err := plan.Apply(cmd.Context()); err != nil {
		return err
	}
	return plan.WriteResult(out)
}

func undoHarden(cmd *cobra.Command, opts harden.UndoOptions) error {
	debug.SetGCPercent(eagerGCPercent) // little but copies of configs is ever allocated
	done, err := harden.Undo(opts)
	if len(done) == 0 && err == nil {
		done = []string{"There is nothing to undo."}
	}
	for _, line := range done {
		fmt.Fprintln(cmd.OutOrStdout(), escape.Line(line))
	}
	return err
}
