package cli

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/agents"
	"belljar/internal/agents/listing"
)

var _ = register(newListCommand)

func newListCommand() *cobra.Command {
	var from []string
	var format string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the servers, skills, plugins and hooks of your agents, and what each server can reach",
		Long: `List finds the configs of your coding agents, in your home and in this project, and shows each
server and hook: what is started, the files, hosts and secrets that it can reach, and what is wrong
with its set-up. It then names the skills, commands, subagents and plugins, folder by folder.
It runs nothing, and masks every secret.`,
		Example: `  belljar list
  belljar list --from .mcp.json
  belljar list --format json`,
		Args: noArgsButFrom,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Nearly all that list allocates lives until it exits, so collecting early only costs time.
			debug.SetGCPercent(400)
			inventory, err := agents.Load(agents.ThisMachine(), from)
			if err != nil {
				return err
			}
			l := listing.Build(inventory)
			if format == "json" {
				err = l.WriteJSON(cmd.OutOrStdout())
			} else {
				err = l.WriteText(cmd.OutOrStdout())
			}
			if err == nil && len(l.Errors) > 0 {
				err = errors.New(strings.Join(l.Errors, "\n"))
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&from, "from", nil, "read this `config` instead of finding your agents' own; may be repeated")
	choiceFlag(cmd, &format, "format", "what to print", "text", "json")
	return cmd
}

func noArgsButFrom(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments; to name a config, write: %s --from FILE", cmd.Name(), cmd.CommandPath())
	}
	return nil
}
