package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"belljar/internal/doctor"
	"belljar/internal/report/term"
	"belljar/internal/sandbox/native"
)

var _ = register(newDoctorCommand)

func newDoctorCommand() *cobra.Command {
	var fix, yes bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try each sandbox wall, and say what is wrong and what to do",
		Long: `Doctor builds a small sandbox behind each wall, reads a decoy in it, and checks that
this was noticed. It also tries belljar's own folders. It exits 0 if at least one
wall works, and 2 if none does.

Ubuntu 24.04 and later let only programs with an AppArmor profile use user namespaces.
There, --fix shows a profile for this binary, asks, and installs it through sudo.`,
		Example: `  belljar doctor
  belljar doctor --fix
  belljar doctor --fix --yes      in CI`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if fix && native.AppArmorLimits(os.DirFS("/")) {
				return installProfile(cmd, yes)
			}
			page, report := term.For(cmd.OutOrStdout()), doctor.Examine(cmd.Context())
			if report.Write(page); fix {
				page.Line(term.Plain.Of("--fix changed nothing: AppArmor does not limit user namespaces here."))
			}
			if _, err := page.WriteTo(cmd.OutOrStdout()); err != nil || report.Chosen() != "" {
				return err
			}
			return exitCode(exitTrouble)
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "install the AppArmor profile that Ubuntu 24.04 and later need")
	cmd.Flags().BoolVar(&yes, "yes", false, "with --fix, do not ask")
	return cmd
}

func installProfile(cmd *cobra.Command, yes bool) error {
	profile, err := doctor.OwnProfile()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "AppArmor limits user namespaces here. This profile, as %s, lifts that for belljar:\n\n%s\n", doctor.ProfilePath, profile)
	fmt.Fprint(out, "It holds for whatever program lies at that path, so keep belljar where only root can write.\n\n")
	if !yes {
		if err := approve(cmd, "Install it?", "there is no terminal to ask on; add --yes"); err != nil {
			return err
		}
	}
	if err := doctor.Install(cmd.Context(), profile, doctor.ProfilePath, cmd.ErrOrStderr()); err != nil {
		return err
	}
	// A profile attaches when a program starts, so this process cannot try it.
	fmt.Fprintln(out, "Installed. Run 'belljar doctor' again to check.")
	return nil
}
