package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/nearest"
	"belljar/internal/harden"
	"belljar/internal/target"
)

// byName returns the configured servers, skills, plugins and hooks that the arguments name, and the other arguments.
// A target, such as a folder, comes before a server of the same name.
func (f *scanFlags) byName(cmd *cobra.Command, args []string) (named []target.Target, rest []string, err error) {
	names := slices.DeleteFunc(slices.Clone(args), isTarget)
	takesNames := cmd.Name() == "scan" || cmd.Name() == "policy"
	if !takesNames || len(names) == 0 || cmd.ArgsLenAtDash() >= 0 || cmd.Flags().Changed("interpreter") {
		return nil, args, nil
	}
	inventory, err := agents.Load(agents.ThisMachine(), f.from)
	if err != nil {
		return nil, nil, err
	}
	named, known := inventory.TargetsNamed(names, f.passed...)
	return named, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(known, arg) }), nil
}

func isTarget(arg string) bool {
	_, err := target.Parse(arg)
	return err == nil
}

// parseTarget reads an argument as a target. To the name of a configured server it does not suggest the
// package of that name, which is somebody else's.
func parseTarget(cmd *cobra.Command, arg string) (target.Target, error) {
	t, notTarget := target.Parse(arg)
	if notTarget == nil {
		return t, nil
	}
	from, _ := cmd.Flags().GetStringArray("from")
	inventory, err := agents.Load(agents.ThisMachine(), from)
	if err != nil {
		return t, notTarget
	}
	var names []string
	for _, s := range inventory.Servers {
		if names = append(names, s.Name); s.Name != arg {
			continue
		}
		next := "its entry gives its arguments; leave out --"
		if confine := harden.ConfineCommand(s); cmd.Name() == "run" {
			next = "your agent starts it, and '" + confine + "' confines it there"
		} else if cmd.Name() == "pin" || cmd.Name() == "verify" {
			next = fmt.Sprintf("'%s' pins it for you, and '%s' pins its whole config in a lock file",
				confine, target.Join([]string{"belljar", "pin", "--from", s.Config.Path}))
		}
		return t, fmt.Errorf("%s is a server of your agents, not a target: %s", arg, next)
	}
	if meant := nearest.Name(arg, names); meant != "" {
		return t, fmt.Errorf("%w\nOr did you mean your server %s?", notTarget, meant)
	}
	return t, notTarget
}

// openPolicy opens the policy that a name stands for, and says which entries of that name are not under it.
func openPolicy(cmd *cobra.Command, name string) (*policy.File, error) {
	naming, err := harden.LookUp(name, nil)
	if err != nil {
		return nil, err
	}
	path, notes, err := naming.Policy(cmd.Name())
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		warn(cmd.ErrOrStderr(), note)
	}
	return policy.Open(path)
}

// loggedServer selects the entries of a log by a server's name. With no name, it selects all.
type loggedServer struct {
	names   []string
	mistake string // why there may be none
}

func newLoggedServer(args []string) (loggedServer, error) {
	if len(args) == 0 {
		return loggedServer{}, nil
	}
	naming, err := harden.LookUp(args[0], nil)
	if err != nil {
		return loggedServer{}, err
	}
	return loggedServer{naming.Logged(), naming.WhyNotLogged()}, nil
}

func (s loggedServer) has(name string) bool {
	return len(s.names) == 0 || slices.Contains(s.names, name)
}

// explainEmpty follows a log that showed nothing.
func (s loggedServer) explainEmpty(cmd *cobra.Command) {
	if s.mistake != "" {
		warn(cmd.ErrOrStderr(), s.mistake)
	}
}
