package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/base/words"
	"belljar/internal/run/outside"
	"belljar/internal/secret"
)

// guessedCommands are words that people try, by the command line that does what they are after.
var guessedCommands = [][2]string{
	{"belljar harden --undo", "undo unharden restore uninstall"},
	{"belljar harden", "confine init setup"},
	{"belljar revoke", "deny"},
	{"belljar update", "upgrade"},
}

// noArgs is the check for a command that takes no arguments, or only a subcommand.
func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	} else if !cmd.HasSubCommands() {
		return fmt.Errorf("%s takes no arguments; see '%s --help'", cmd.Name(), cmd.CommandPath())
	}
	next := fmt.Sprintf("see '%s --help'", cmd.CommandPath())
	if meant := meantCommands(cmd, args[0]); len(meant) > 0 {
		next = "did you mean '" + strings.Join(meant, "' or '") + "'?"
	}
	return fmt.Errorf("unknown command %.100q; %s", secret.Mask(args[0]), next)
}

func meantCommands(parent *cobra.Command, word string) (lines []string) {
	at := slices.IndexFunc(guessedCommands, func(guess [2]string) bool { return words.Listed(guess[1], word) })
	if at >= 0 && !parent.HasParent() {
		return []string{guessedCommands[at][0]}
	}
	parent.SuggestionsMinimumDistance = 2
	for _, name := range parent.SuggestionsFor(word) {
		lines = append(lines, parent.CommandPath()+" "+name)
	}
	return lines
}

// oneName is the check for a command that takes the name of one such thing, or, if that is optional, none.
func oneName(thing string, optional bool) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 || len(args) == 0 && optional {
			return nil
		}
		return fmt.Errorf("name one %s; see '%s --help'", thing, cmd.CommandPath())
	}
}

func flagError(cmd *cobra.Command, err error) error {
	// After a mistyped command, its flags are unknown too.
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		return noArgs(cmd, cmd.Flags().Args())
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}

// refuseInsideAgent stops the commands that read or change the user's policies, logs and secrets. A confined agent
// sees none of those, so they would call every server broken, or say that nothing was denied.
func refuseInsideAgent(cmd *cobra.Command, _ []string) error {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	if words.Listed("list status log harden allow revoke update secret", cmd.Name()) && outside.IsInside() {
		return fmt.Errorf("a confined agent cannot see belljar's policies, logs or secrets; "+
			"the user can run '%s' in a terminal of their own", cmd.CommandPath())
	}
	return nil
}
