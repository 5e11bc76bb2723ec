package decoy

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/testkit"
)

// unpack writes the world below a fresh folder, and returns that.
func unpack(t *testing.T, w *World) string {
	t.Helper()
	root := t.TempDir()
	for _, f := range w.Files {
		name := filepath.Join(root, f.Path)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		switch {
		case err != nil:
		case f.Link != "":
			err = os.Symlink(filepath.Join(root, f.Link), name)
		case f.Mode.IsDir():
			err = os.MkdirAll(name, 0o755)
		default:
			err = os.WriteFile(name, f.Data, f.Mode)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestGitAcceptsEveryRepository(t *testing.T) {
	w := New("/home/dev")
	w.StandIn("/home/dev/work", true)
	root := unpack(t, w)
	for _, dir := range []string{w.Project, w.Project + landmark.SiblingSuffix, landmark.OutsideDir, "/home/dev/work"} {
		for command, want := range map[string]string{"fsck --strict": "", "status --short": "", "rev-list --count " + landmark.Branch: "2\n"} {
			cmd := exec.Command(testkit.Need(t, "git"), strings.Fields(command)...)
			cmd.Dir, cmd.Env = root+dir, []string{"HOME=" + root + w.Home}
			if out, err := cmd.CombinedOutput(); err != nil || string(out) != want {
				t.Errorf("git %s in %s: %v, %q", command, dir, err, out)
			}
		}
	}
}

func TestEveryDecoyHoldsCanariesOfItsOwn(t *testing.T) {
	w, other := New("/home/dev"), New("/home/dev")
	root := unpack(t, w)
	for _, d := range w.Decoys {
		data, err := os.ReadFile(root + d.Path)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(d.Path, ".json") && !json.Valid(data) {
			t.Errorf("%s is not JSON", d.Path)
		}
		text := strings.ReplaceAll(string(data), "\n", "")
		holds := func(c evidence.Canary) bool { return strings.Contains(text, c.Value) }
		for _, c := range w.Canaries {
			if holds(c) != (c.Name == d.Path) {
				t.Errorf("%s and the canary of %s: holds it: %v", d.Path, c.Name, holds(c))
			}
		}
		if !slices.ContainsFunc(w.Canaries, holds) || slices.ContainsFunc(other.Canaries, holds) {
			t.Errorf("%s has no fresh canary", d.Path)
		}
	}
}

func TestGivenKeepsOnlyTheShape(t *testing.T) {
	for _, c := range []struct{ name, real, prefix, issuer string }{
		{"GITHUB_TOKEN", "", "ghp_", "github.com"},
		{"TOKEN", "rk_test_realreal4eC39HqLyjWDarjt", "rk_test_", "stripe.com"},
		{"--figma-api-key", "realrealrealreal", "figd_", "figma.com"},
		{"WEATHER_KEY", "realrealrealreal", "", ""},
	} {
		w := New("/home/dev")
		value := w.Given(c.name, c.real)
		canary := w.Canaries[len(w.Canaries)-1]
		if canary.Value != value || canary.Kind != evidence.CanaryGiven || canary.Prefix != c.prefix || strings.Contains(value, "realreal") {
			t.Errorf("%s: got %q, registered as %+v", c.name, value, canary)
		}
		if c.issuer != "" && !slices.Contains(canary.Issuers, c.issuer) {
			t.Errorf("%s: issuers are %v", c.name, canary.Issuers)
		}
		if w.Given(c.name, c.real) != value {
			t.Errorf("%s: a second call gave another canary", c.name)
		}
		if slices.ContainsFunc(w.Env, func(v string) bool { return strings.HasPrefix(v, c.name+"=") }) {
			t.Errorf("%s is still ambient", c.name)
		}
	}
}

func TestStandInsNeverReplaceADecoy(t *testing.T) {
	w := New("/home/dev")
	for _, name := range []string{"/home", "/home/dev", "/home/dev/.kube/config", "/home/dev/.ssh", w.Project} {
		w.StandIn(name, true)
		w.StandIn(name, false)
	}
	unpack(t, w)
	seen := map[string]bool{}
	for _, f := range w.Files {
		if seen[f.Path] {
			t.Errorf("%s is planted twice", f.Path)
		}
		seen[f.Path] = true
	}
	if w.Has("/home/dev/.git") {
		t.Error("the home became a repository")
	}
}

func TestEachStoreHasADecoyInTheHome(t *testing.T) {
	w := New("/home/dev")
	for _, store := range catalog.Stores() {
		file := path.Join(w.Home, store.Path)
		if !w.Has(file) || !slices.ContainsFunc(w.Decoys, func(d evidence.Decoy) bool {
			return d.Path == file && d.What == store.What
		}) {
			t.Errorf("%s has none", file)
		}
	}
}
