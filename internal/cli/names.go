package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/agents"
	"belljar/internal/target"
)

// byName returns the configured servers, skills, plugins and hooks that the arguments name, and the other arguments.
// A target, such as a folder, comes before a server of the same name.
func (f *scanFlags) byName(cmd *cobra.Command, args []string) (named []target.Target, rest []string, err error) {
	names := slices.DeleteFunc(slices.Clone(args), isTarget)
	if cmd.Name() != "scan" || len(names) == 0 || cmd.ArgsLenAtDash() >= 0 || cmd.Flags().Changed("interpreter") {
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
