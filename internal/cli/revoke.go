package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"belljar/internal/approval/policy"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/paths"
	"belljar/internal/run"
	"belljar/internal/secret/binding"
)

var _ = register(newRevokeCommand)

func newRevokeCommand() *cobra.Command {
	var grants grantFlags
	var tools []string
	cmd := &cobra.Command{
		Use:   "revoke POLICY",
		Short: "Take a grant out of a policy",
		Long: `Revoke undoes 'belljar allow', and takes the same flags. It only takes away, so it
does not ask. If the policy lacks any grant that is named, nothing is changed.

A running server loses hosts and tools at once. For files and variables, belljar
restarts it as soon as no call is under way, and lets no new call through before.`,
		Example: `  belljar revoke fetch --allow-host localhost:3000
  belljar revoke files.toml --write ~/notes --tool move_file`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || cmd.Flags().NFlag() == 0 {
				return errors.New("name one policy and what to take out, as in: belljar revoke fetch --allow-host example.com")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := openPolicy(cmd, args[0])
			if err != nil {
				return err
			}
			if err := file.CheckTrust(); err != nil {
				return err // saving it would accept all the rest, unseen
			}
			var changes []string
			err = grants.eachAsGiven(func(key, value string) error {
				made, err := revoke(file, key, value)
				changes = append(changes, made...)
				return err
			})
			for _, tool := range tools {
				change, failed := revokeTool(file, tool)
				changes, err = append(changes, change), errors.Join(err, failed)
			}
			if err == nil {
				err = file.Save()
			}
			if err != nil {
				return err
			}
			for _, change := range changes {
				fmt.Fprintln(cmd.OutOrStdout(), escape.Line(file.Path+": "+change))
			}
			fmt.Fprintln(cmd.OutOrStdout(), savedAndLive)
			return nil
		},
	}
	grants.bind(cmd)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Usage = "no longer " + flag.Usage })
	cmd.Flags().StringArrayVar(&tools, "tool", nil, "ask again about, or else deny, the tool of this `name`")
	return cmd
}

// revoke takes a value out of a list, in memory, however the list spells it.
func revoke(file *policy.File, key, value string) (changes []string, err error) {
	spell := func(text string) string { return text }
	if isPathList(key) && value != "" && file.Root() != "" {
		value = policy.Portable(absolute(value), file.Root())
	}
	switch {
	case isPathList(key):
		spell = func(text string) string { return fileio.Real(absolute(text)) }
	case key == "hosts":
		spell = hostlist.Normal
	case key == "secrets":
		return revokeSecret(file, value)
	}
	for _, granted := range file.Values(key) {
		if granted == value || value != "" && spell(granted) == spell(value) {
			changes = append(changes, fmt.Sprintf("took %q out of %s", granted, key))
			err = errors.Join(err, file.Remove(key, granted))
		}
	}
	if key == "held" && len(changes) > 0 && !file.Decides(value) {
		changes = append(changes, value+" is bound to no host, so the server cannot use it; bind it with 'belljar allow --secret'")
		err = errors.Join(err, file.Add("secrets", value, "you revoked it"))
	}
	setting := value
	if isPathList(key) {
		setting = absolute(value)
	}
	if (key == "env" || isPathList(key)) && run.AddedToEntry(file.Policy, setting) {
		changes = append(changes, fmt.Sprintf("added %q to settled, so that its entry no longer grants it", setting))
		err = errors.Join(err, file.Add("settled", setting, "you revoked it"))
	}
	if len(changes) == 0 {
		has := "that list is empty"
		if values := file.Values(key); len(values) > 0 {
			has = "name one of: " + strings.Join(values, ", ")
		}
		return nil, fmt.Errorf("nothing was changed: %s has no %q in %s; %s", file.Path, value, key, has)
	}
	wider := stillGranting(file, key, value)
	isSensitive := isPathList(key) && run.IsSensitive(absolute(value)) // no wider grant frees such a path
	if key == "read" && file.Write.Has(wider) && absolute(wider) != absolute(value) && !isSensitive {
		return nil, fmt.Errorf("nothing was changed: %q would become writable, as part of %q; revoke that with --write",
			value, wider)
	} else if wider != "" && !isSensitive {
		changes = append(changes, fmt.Sprintf("%q still covers it; revoke that too if you mean to", wider))
	}
	return changes, err
}

// revokeSecret takes out a secret's bindings: at one place, at one host, or all. The server still does not get it.
func revokeSecret(file *policy.File, value string) (changes []string, err error) {
	named, err := binding.Parse(value)
	if err != nil {
		return nil, err
	}
	for _, granted := range file.Secrets.Values() {
		b, _ := binding.Parse(granted)
		atHost := named.Host == "" || b.Host != "" && hostlist.Normal(b.Host) == hostlist.Normal(named.Host)
		if b.Name == named.Name && b.Host != "" && atHost && (named.Place == binding.Place{} || named.Place == b.Place) {
			changes = append(changes, fmt.Sprintf("took %q out of secrets", granted))
			err = errors.Join(err, file.Remove("secrets", granted))
		}
	}
	switch {
	case len(changes) == 0:
		return nil, fmt.Errorf("nothing was changed: %s has no such binding in secrets", file.Path)
	case file.Held.Has(named.Name):
		return append(changes, "the server still holds "+named.Name+"; revoke that with --hold"), err
	case !file.Decides(named.Name):
		err = errors.Join(err, file.Add("secrets", named.Name, "you revoked its last binding"))
	}
	return changes, err
}

// absolute spells a path in full. The project differs from run to run, so it stays as it is.
func absolute(path string) string {
	if strings.HasPrefix(path, policy.Project) {
		return filepath.Clean(path)
	}
	home, _ := os.UserHomeDir()
	path, _ = filepath.Abs(policy.Expand(path, "", home))
	return path
}

// stillGranting returns another entry of a policy that covers a host or a path, or "".
func stillGranting(file *policy.File, key, value string) string {
	others := file.Values(key)
	if key == "read" {
		others = append(file.Write.Values(), others...)
	}
	at := slices.IndexFunc(others, func(other string) bool {
		return key == "hosts" && hostlist.Overlap(other, value) ||
			isPathList(key) && paths.Within(absolute(value), absolute(other))
	})
	if at < 0 {
		return ""
	}
	return others[at]
}
