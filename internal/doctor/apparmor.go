package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"
)

// ProfilePath is where the AppArmor profile is installed.
const ProfilePath = "/etc/apparmor.d/belljar"

// OwnProfile returns the profile for the running binary.
func OwnProfile() (string, error) {
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	if err != nil {
		return "", err
	}
	return Profile(binary)
}

// Profile lets one binary, and the bubblewrap that it starts, use user namespaces.
func Profile(binary string) (string, error) {
	// AppArmor would take these for a pattern, and grant the same to other programs.
	if strings.ContainsAny(binary, `*?[]{}^"\@`) || strings.ContainsFunc(binary, unicode.IsControl) {
		return "", fmt.Errorf("AppArmor cannot name %q exactly; move belljar to a plainer path, such as /usr/local/bin",
			binary)
	}
	return `# Lets belljar make the user namespaces from which it builds its sandboxes.
abi <abi/4.0>,
include <tunables/global>

profile belljar "` + binary + `" flags=(unconfined) {
  userns,

  include if exists <local/belljar>
}
`, nil
}

// Install writes a profile to path and loads it, through sudo unless run by root.
func Install(ctx context.Context, profile, path string, stderr io.Writer) error {
	// It is checked first and moved into place, so that a bad one never breaks AppArmor's next start.
	const script = `umask 022; PATH=$PATH:/usr/sbin:/sbin; new=$(dirname "$1")/.belljar.new; trap 'rm -f "$new"' EXIT
cat >"$new" && apparmor_parser --skip-kernel-load --skip-cache "$new" && mv "$new" "$1" && apparmor_parser --replace "$1"`
	args := []string{"sh", "-c", script, "sh", path}
	if os.Geteuid() != 0 {
		args = append([]string{"sudo"}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(profile), stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("installing the profile: %w; as root, save it as %s and run 'apparmor_parser --replace %[2]s'",
			err, path)
	}
	return nil
}
