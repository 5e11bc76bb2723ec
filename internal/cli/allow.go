package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/approval/ceiling"
	"belljar/internal/approval/policy"
	"belljar/internal/base/escape"
	"belljar/internal/secret/binding"
)

var _ = register(newAllowCommand)

const savedAndLive = "Saved. It holds from the server's next call; there is nothing to restart."

func newAllowCommand() *cobra.Command {
	var grants grantFlags
	var tools []string
	var team teamFlags
	cmd := &cobra.Command{
		Use:   "allow [POLICY | PROJECT]",
		Short: "Add a grant to a policy, or review the policies that came with a project",
		Long: `Allow adds grants to a policy, which is a file or the name of one that harden wrote.
With no grant, it shows a policy that came with a repository, for you to accept.

With no policy, it reviews all the team policies of the project that you are in. In CI,
set BELLJAR_APPROVED to the digest that --for-ci prints, or give that to --approved.

It asks first, on a terminal, and has no --yes: an agent that was denied
something is not to allow it for itself.

A running server gets hosts and tools at once. For files and variables, belljar
restarts it between two calls; your agent goes on as it is.`,
		Example: `  belljar allow fetch --allow-host localhost:3000
  belljar allow files.toml --write ~/notes --tool move_file
  belljar allow ./mcp/policy.toml
  belljar allow`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if root, err := team.project(cmd, args); err != nil {
				return err
			} else if root != "" {
				return team.review(cmd, root)
			}
			file, err := openPolicy(cmd, args[0])
			if err != nil {
				return err
			}
			out, trusted, before := cmd.OutOrStdout(), file.Trusted(), file.Text
			exposed := file.HoldsFiles() && file.GoesAnywhere()
			changes, err := amend(file, grants, tools)
			if err != nil {
				return err
			}
			if trusted && cmd.Flags().NFlag() == 0 {
				fmt.Fprintf(out, "Nothing to change: %s is trusted. To add to it, name a grant; 'belljar allow --help' lists them.\n",
					escape.Line(file.Path))
				return nil
			} else if trusted && len(changes) == 0 {
				fmt.Fprintf(out, "Nothing to change: %s is trusted, and grants all that was named.\n", escape.Line(file.Path))
				return nil
			}
			if !trusted && file.Root() != "" {
				writeTerms(out, file)
			} else if !trusted {
				fmt.Fprintf(out, "%s came with a repository. It says:\n\n", escape.Line(file.Path))
				// Written afresh, so that no comment or layout can disguise a grant.
				shown, _ := policy.Parse(before)
				fmt.Fprintf(out, "%s\n", shown.TOML())
			}
			for _, change := range changes {
				fmt.Fprintf(out, "%s: %s\n", escape.Line(file.Path), escape.Line(change))
			}
			if !exposed && file.HoldsFiles() && file.GoesAnywhere() {
				fmt.Fprintln(out, "It would then have files of yours and could reach any host:\n"+
					"a web page could talk the model into sending them.")
			}
			if err := approve(cmd, "Allow this?", "allow needs a person's answer; run it yourself, in a terminal"); err != nil {
				return err
			}
			if len(changes) == 0 {
				return file.Accept()
			}
			if err := file.Save(); err != nil {
				return err
			}
			fmt.Fprintln(out, savedAndLive)
			return nil
		},
	}
	grants.bind(cmd)
	team.bind(cmd)
	cmd.Flags().StringArrayVar(&tools, "tool", nil, "stop denying, or else stop asking about, the tool of this `name`")
	return cmd
}

// amend makes the changes in memory, and describes those that change anything.
func amend(file *policy.File, grants grantFlags, tools []string) (changes []string, err error) {
	noting := func(change string, apply func() error) error {
		before := string(file.Text)
		err := apply()
		if string(file.Text) != before {
			changes = append(changes, change)
		}
		return err
	}
	limit, err := ceiling.Load()
	if err != nil {
		return nil, err
	}
	here, _ := os.Getwd()
	err = grants.each(func(key, value string) error {
		if err := limit.CheckGrant(key, value, cmp.Or(file.Root(), here)); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		if key == "secrets" { // before it is quoted, as it may be the secret itself
			if err := binding.Check(value); err != nil {
				return err
			}
		}
		return noting(fmt.Sprintf("add %q to %s", value, key), func() error { return file.Add(key, value, "you allowed it") })
	})
	for _, b := range binding.All(grants.secrets) {
		if err == nil && file.Held.Has(b.Name) && !slices.Contains(grants.held, b.Name) {
			err = noting(fmt.Sprintf("take %q out of held", b.Name), func() error { return file.Remove("held", b.Name) })
		}
	}
	for _, tool := range tools {
		change, failed := allowTool(file, tool)
		if err = errors.Join(err, failed); change != "" {
			changes = append(changes, change)
		}
	}
	return changes, err
}
