package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	tty "golang.org/x/term"

	"belljar/internal/base/escape"
	"belljar/internal/base/homedir"
	"belljar/internal/harden"
	"belljar/internal/report"
	"belljar/internal/report/term"
	"belljar/internal/secret"
	"belljar/internal/secret/store"
)

var _ = register(newSecretCommand)

func newSecretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep tokens out of your agents' configs",
		Long: `Secret stores a token under a name. A confined server's entry then has {belljar:NAME}
in its place, in a variable or an argument, and 'belljar run' fills that in if the
policy grants it. 'belljar harden --move-secrets' does all that for you.

No command shows a stored value.`,
		Example: `  belljar secret set tracker
  belljar secret list`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newSecretSetCommand(), newSecretListCommand(), newSecretCheckCommand(), newSecretRemoveCommand())
	return cmd
}

func newSecretSetCommand() *cobra.Command {
	var in string
	var pass []string
	var firstLine bool
	cmd := &cobra.Command{
		Use:   "set NAME [-- COMMAND ARG...]",
		Short: "Store a secret, or the command that prints it",
		Long: `Set asks for the value, or reads it from stdin, and stores it in your keychain. On a
machine that has none, it goes to a file that only you can read.

With a command, only that is stored. It is tried now, and runs each time that a
server which needs the secret starts: unconfined, in your home, with no shell.`,
		Example: `  belljar secret set tracker
  belljar secret set tracker --in file < token.txt
  belljar secret set github -- gh auth token
  belljar secret set stripe -- op read op://dev/stripe/key
  belljar secret set mail --first-line -- pass show mail`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var r *store.Record
			switch byCommand := cmd.ArgsLenAtDash() == 1 && len(args) > 1; {
			case !byCommand && (len(args) != 1 || strings.Contains(args[0], "=")):
				// Nothing of the arguments is shown, as one of them is likely the secret.
				return errors.New("name one secret; its value is asked for or read from stdin, and a command goes after --")
			case byCommand && cmd.Flags().Changed("in"):
				return errors.New("a command's value is not stored anywhere; leave out --in")
			case !byCommand && (firstLine || len(pass) > 0):
				return errors.New("--first-line and --pass-env are for a command; name that after --")
			case byCommand:
				var c *store.Command
				if c, err = store.NewCommand(args[1:], pass, firstLine); err == nil {
					r, err = store.SetCommand(cmd.Context(), args[0], c)
				}
			default:
				var value string
				if value, err = readSecret(cmd, args[0]); err == nil {
					r, err = store.Set(cmd.Context(), args[0], value, store.Source(in))
				}
			}
			if err == nil {
				reportStored(cmd.OutOrStdout(), r, store.Source(in))
			}
			return err
		},
	}
	choiceFlag(cmd, &in, "in", "where the value goes", string(store.Auto), string(store.Keychain), string(store.File))
	cmd.Flags().BoolVar(&firstLine, "first-line", false, "take only the first line that the command prints")
	cmd.Flags().StringArrayVar(&pass, "pass-env", nil, "give the command the variable of this `name`, as it is when that runs")
	return cmd
}

func readSecret(cmd *cobra.Command, name string) (string, error) {
	if err := secret.CheckStoredName(name); err != nil {
		return "", err
	}
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(cmd.InOrStdin(), 4*store.MaxValue)) }
	fd := int(os.Stdin.Fd())
	if state, err := tty.GetState(fd); err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Value of %s (not shown): ", name)
		defer fmt.Fprintln(cmd.ErrOrStderr())
		defer func() { _ = tty.Restore(fd, state) }() // also after an interrupt
		read = func() ([]byte, error) { return tty.ReadPassword(fd) }
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return store.FromText(data), err
	case <-cmd.Context().Done():
		return "", errors.New("nothing was stored")
	}
}

func reportStored(w io.Writer, r *store.Record, asked store.Source) {
	switch r.Source {
	case store.Keychain:
		fmt.Fprintf(w, "Stored %s in your keychain.\n", r.Name)
	case store.ByRun:
		fmt.Fprintf(w, "%s comes from: %s\n", r.Name, escape.Line(r.Command.String()))
	default:
		fmt.Fprintf(w, "Stored %s in %s, which only you can read", r.Name, escape.Line(homedir.Short(store.Dir())))
		fmt.Fprintln(w, map[bool]string{true: ": there is no keychain here.", false: "."}[asked == store.Auto])
	}
	if users := secretUsers()[r.Name]; len(users) > 0 {
		fmt.Fprintf(w, "Reconnect %s in your agent for that to take effect.\n", escape.Line(strings.Join(users, ", ")))
	} else if used := secretsOf(r.Name); len(used) > 0 {
		fmt.Fprintf(w, "The server %s does not use it, but %s. To renew that: belljar secret set %s\n",
			r.Name, strings.Join(used, " and "), used[0])
	} else {
		fmt.Fprintf(w, "Write %s in a confined server's entry, and then: belljar allow SERVER --stored %s\n",
			secret.Stored(r.Name), r.Name)
	}
}

// secretUsers returns the servers whose entries refer to each stored secret.
func secretUsers() map[string][]string {
	users := map[string][]string{}
	inventories, _ := harden.Inventories(nil) // `status` reports what cannot be read
	for _, inventory := range inventories {
		for _, s := range inventory.Servers {
			for _, name := range s.StoredSecrets() {
				if !slices.Contains(users[name], s.Name) {
					users[name] = append(users[name], s.Name)
				}
			}
		}
	}
	return users
}

// secretsOf returns the stored secrets that a server's entries refer to.
func secretsOf(server string) (names []string) {
	for name, users := range secretUsers() {
		if slices.Contains(users, server) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// checkNotServer refuses the name of a server where that of its secret is meant.
func checkNotServer(name string) error {
	if _, err := store.Look(name); errors.Is(err, store.ErrMissing) {
		if used := secretsOf(name); len(used) > 0 && !slices.Contains(used, name) {
			return fmt.Errorf("%s is a server; name its secret: %s", name, strings.Join(used, " or "))
		}
	}
	return nil
}

// listedSecret is all that is shown of a stored secret.
type listedSecret struct {
	Name    string       `json:"name"`
	Source  store.Source `json:"source"`
	Command string       `json:"command,omitempty"`
	Time    time.Time    `json:"time"`
	Servers []string     `json:"servers"`
}

func newSecretListCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the stored secrets' names and sources, and the servers that refer to each",
		Example: `  belljar secret list
  belljar secret list --format json`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			records, broken := store.List()
			listed, users, out := []listedSecret{}, secretUsers(), cmd.OutOrStdout()
			var rows [][]term.Span
			for _, r := range records {
				l := listedSecret{Name: r.Name, Source: r.Source, Time: r.Time, Servers: append([]string{}, users[r.Name]...)}
				if r.Source == store.ByRun {
					l.Command = r.Command.String()
				}
				listed, rows = append(listed, l), append(rows, []term.Span{
					term.Cyan.Of(l.Name), term.Plain.Of(string(l.Source)), term.Faint.Of(l.Time.Local().Format(time.DateOnly)),
					term.Plain.Of(cmp.Or(strings.Join(l.Servers, ", "), "no entry")), term.Faint.Of(l.Command),
				})
			}
			if format == "json" {
				return errors.Join(report.WriteJSON(out, map[string]any{"schema": 1, "secrets": listed}), broken)
			}
			page := term.For(out)
			if page.Table(0, rows); len(rows) == 0 && broken == nil {
				page.Line(term.Plain.Of("No secret is stored. Add one with 'belljar secret set NAME'."))
			}
			_, err := page.WriteTo(out)
			return errors.Join(err, broken)
		},
	}
	choiceFlag(cmd, &format, "format", "what goes to stdout", "text", "json")
	return cmd
}

func newSecretCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [NAME...]",
		Short: "Fetch stored secrets as a server's start would, and say which cannot be had",
		Example: `  belljar secret check
  belljar secret check tracker`,
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			if len(names) == 0 {
				var records []*store.Record
				records, err = store.List()
				for _, r := range records {
					names = append(names, r.Name)
				}
			}
			for _, name := range names {
				failed := checkNotServer(name)
				if failed == nil {
					_, failed = store.Get(cmd.Context(), name)
				}
				if err = errors.Join(err, failed); failed == nil {
					fmt.Fprintln(cmd.OutOrStdout(), name, "can be had.")
				}
			}
			if len(names) == 0 && err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "No secret is stored.")
			}
			return err
		},
	}
}

func newSecretRemoveCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"rm"},
		Short:   "Forget a stored secret",
		Example: "  belljar secret remove tracker",
		Args:    oneName("secret", false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkNotServer(args[0]); err != nil {
				return err
			}
			if users := secretUsers()[args[0]]; len(users) > 0 && !force {
				return fmt.Errorf("nothing was changed: %s would no longer start; to remove it all the same, add --force",
					strings.Join(users, ", "))
			}
			if err := store.Remove(cmd.Context(), args[0], ""); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Removed %s. It still works at its service until you revoke it there.\n", args[0])
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "remove it even if an entry refers to it")
	return cmd
}
