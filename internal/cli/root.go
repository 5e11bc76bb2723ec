// Package cli holds belljar's commands: flags, exit codes and progress, and no logic.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"belljar/internal/base/escape"
	"belljar/internal/base/words"
	"belljar/internal/run/terminal"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/scan"
)

// The exit codes of every command but run.
const (
	exitFindings = 1
	exitTrouble  = 2
)

// exitCode ends a command that has already said all it has to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

var commands []func() *cobra.Command

// register adds a command; each command's file does so for itself.
func register(command func() *cobra.Command) bool {
	commands = append(commands, command)
	return true
}

// Root returns the belljar command with all its subcommands.
func Root() *cobra.Command { return rootWith(commands...) }

// rootFor is Root, less the commands that args cannot need. An agent waits for run at each of its own starts.
func rootFor(args []string) *cobra.Command {
	if len(args) > 0 && args[0] == "run" {
		return rootWith(newRunCommand)
	}
	return Root()
}

func rootWith(commands ...func() *cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "belljar",
		Short: "See what an MCP server really does before you trust it, then keep it to that",
		Example: `  belljar list                  the servers that your agents start
  belljar scan npx:PACKAGE      run one in a sandbox, and report what it did
  belljar harden                confine them all to what they need`,
		Version:       versionLine(),
		SilenceUsage:  true,
		SilenceErrors: true,

		Args:              noArgs,
		PersistentPreRunE: refuseInsideAgent,
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(flagError)
	root.Flags().Bool("version", false, "print the version") // without cobra's -v, which is --verbose elsewhere
	for _, command := range commands {
		root.AddCommand(command())
	}
	groupCommands(root)
	addCompletion(root)
	return root
}

// groupCommands sorts the help's list of commands under the steps of vetting a server.
func groupCommands(root *cobra.Command) {
	for _, group := range []struct{ title, names string }{
		{"See what servers do:", "list scan fleet login rules explain"},
		{"Record what you approved:", "pin verify accept"},
		{"Keep them to that:", "harden status policy run secret log allow revoke update"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if words.Listed(group.names, cmd.Name()) {
				cmd.GroupID = group.title
			}
		}
	}
}

// Main runs belljar with the process's arguments, and returns its exit code.
func Main() int {
	if len(os.Args) > 2 && os.Args[1] == terminal.Argument {
		return runInTerminal(os.Args[2:])
	}
	if container.IsWorkshop() {
		if err := scan.ServeWorkshop(); err != nil {
			warn(os.Stderr, err.Error())
			return exitTrouble
		}
		return 0
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer initcmd.DropEarly()

	err := rootFor(os.Args[1:]).ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	warn(os.Stderr, err.Error())
	return exitTrouble
}

// warn writes a message that may quote a server.
func warn(w io.Writer, message string) {
	prefix := "belljar: "
	for line := range strings.Lines(message) {
		fmt.Fprintln(w, prefix+escape.Line(strings.TrimSuffix(line, "\n")))
		prefix = "  "
	}
}
