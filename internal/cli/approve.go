package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// approve asks a person a question, and returns nil for a yes. With no terminal to ask on, the error is unattended.
func approve(cmd *cobra.Command, question, unattended string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nothing was changed: " + unattended)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- line
	}()
	var line string
	select {
	case line = <-answers:
	case <-cmd.Context().Done():
	}
	if !strings.HasSuffix(line, "\n") { // after Ctrl-C or Ctrl-D
		fmt.Fprintln(cmd.ErrOrStderr())
	}
	if answer := strings.ToLower(strings.TrimSpace(line)); answer == "y" || answer == "yes" {
		return nil
	}
	return errors.New("nothing was changed")
}
