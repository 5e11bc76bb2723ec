package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/harden"
	"belljar/internal/run"
	"belljar/internal/run/outside"
	"belljar/internal/run/terminal"
	"belljar/internal/secret/store"
)

// newAgent reads an agent's configs, once the secrets that are written in its hardened entries have moved to the store.
func newAgent(cmd *cobra.Command, id string, command []string) (*run.Agent, error) {
	agent, err := run.NewAgent(id, command)
	if err != nil {
		return nil, err
	} else if len(command) == 0 {
		return nil, errors.New("name the agent's command after --, as in 'belljar run --agent claude-code -- claude'")
	}
	inventory, servers := agent.InlineSecrets()
	if len(servers) == 0 {
		return agent, nil
	}
	var names []string
	for _, s := range servers {
		names = append(names, s.Name)
	}
	plan, err := harden.NewPlan(inventory, harden.Options{Names: names})
	if err != nil {
		return nil, err
	}
	for _, move := range plan.Moves() {
		if !slices.ContainsFunc(servers, move.Server.Equal) {
			continue
		}
		// Not to the keychain, which may be locked. What cannot move is still left out of the agent's copy.
		if said, err := move.Apply(cmd.Context(), store.File); err != nil {
			warn(cmd.ErrOrStderr(), err.Error())
		} else {
			warn(cmd.ErrOrStderr(), said+" 'belljar harden --undo' puts it back.")
		}
	}
	return run.NewAgent(id, command)
}

// askOutside stands in for a hardened server or hook in the sandbox of a confined agent.
func askOutside(cmd *cobra.Command) error {
	code, err := outside.Ask(cmd.Context(), outside.Socket, outside.Request{
		Args: os.Args[slices.Index(os.Args, cmd.Name()):], Name: os.Getenv(outside.NameVariable),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}

func runInTerminal(argv []string) int {
	code, err := terminal.Run(argv)
	if err != nil {
		warn(os.Stderr, err.Error())
		return exitTrouble
	}
	return code
}
