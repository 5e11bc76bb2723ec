package harden

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"belljar/internal/approval/policy"
)

func TestANameMeansThePolicyThatItsServerUses(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "BELLJAR_CONFIG_DIR", "BELLJAR_STATE_DIR"} {
		t.Setenv(name, home)
	}
	used := filepath.Join(policy.Dir(), "db-2.toml")
	config := fmt.Sprintf(`{"mcpServers": {"db": {"command": "belljar", "args": ["run", "--policy", %q, "--", "db"]}}}`, used)
	for path, text := range map[string]string{
		filepath.Join(home, ".cursor", "mcp.json"): config, used: "", filepath.Join(policy.Dir(), "db.toml"): "",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"db": used, "db-2": "db-2", "other.toml": "other.toml"} {
		naming, err := LookUp(name, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := naming.Policy("allow"); got != want {
			t.Errorf("%s means %s (%v)", name, got, err)
		}
	}
}
