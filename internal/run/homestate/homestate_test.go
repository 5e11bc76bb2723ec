package homestate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/target"
)

// put creates files with some content. One that ends in a slash is a folder, and one that ends in = is empty.
func put(t *testing.T, root string, files ...string) {
	t.Helper()
	for _, file := range files {
		name, empty := strings.CutSuffix(root+"/"+file, "=")
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if empty {
			err = os.WriteFile(name, nil, 0o600)
		} else if !strings.HasSuffix(name, "/") {
			err = os.WriteFile(name, []byte(file), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestKeptIsDataAndNotMountPoints(t *testing.T) {
	home, private := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	put(t, home, "Documents/")
	put(t, private, "project/", ".gitconfig=", ".cache/x/y", ".npm/log", ".notes/db", ".config/tool/a", ".config/empty/",
		".local/share/tool/b", "Documents/saved.txt", "data/c")
	want := []string{".config/tool", ".local/share/tool", ".notes", "Documents/saved.txt", "data"}
	if got := Kept(private); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANameCannotClaimAnotherProgramsFolder(t *testing.T) {
	for _, name := range []string{"ssh", "AWS", "config", "claude", "bashrc", "gh", "git", "belljar", "..", "a/../b", ""} {
		if own := Own(name); len(own) > 0 {
			t.Errorf("%q owns %q", name, own)
		}
	}
	got := Private(t.TempDir(), "Notes-MCP")
	for _, want := range []string{".cache", ".notes-mcp", ".notes_mcp", ".config/Notes-MCP", ".local/state/notes-mcp"} {
		if !slices.Contains(got, want) {
			t.Errorf("%s is not among %q", want, got)
		}
	}
}

func TestOnlyAWholeNameThatNoProgramHasCounts(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	put(t, bin, "editor", "lib/node_modules/own-mcp/cli.js")
	for _, err := range []error{
		os.Chmod(bin+"/editor", 0o700), os.Chmod(bin+"/lib/node_modules/own-mcp/cli.js", 0o700),
		os.Symlink("lib/node_modules/own-mcp/cli.js", bin+"/own-mcp"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for pkg, want := range map[string]string{
		"notes": "notes", "editor": "", "own-mcp": "own-mcp",
		"@acme/notes": "acme-notes", "@acme/mcp": "acme-mcp", "@acme/notes-mcp": "acme-notes-mcp notes-mcp",
	} {
		if got := Names(target.FromCommand([]string{"npx", pkg}, nil, "/"), nil); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", pkg, got, want)
		}
	}
}

func TestASeededFileFollowsTheUsersUnlessBothHaveChanged(t *testing.T) {
	dir := t.TempDir()
	own := filepath.Join(KeptDir(dir, "/app"), "db.json")
	for _, step := range []struct {
		users, servers, want string
		bothChanged          bool
	}{
		{users: "first", want: "first"},
		{users: "edited", want: "edited"},
		{users: "edited", servers: "stored", want: "stored"},
		{users: "edited again", want: "stored", bothChanged: true},
		{users: "stored", want: "stored"}, // as after an undo
		{users: "last", want: "last"},
	} {
		err := Seed(dir, "/app/db.json", func(int64) ([]byte, error) { return []byte(step.users), nil })
		if err == nil && step.servers != "" {
			err = os.WriteFile(own, []byte(step.servers), 0o600)
		}
		bothChanged, failed := Follow(dir, "/app/db.json", []byte(step.users))
		if got, _ := os.ReadFile(own); err != nil || failed != nil || string(got) != step.want || bothChanged != step.bothChanged {
			t.Errorf("%+v: got %q, %v, %v, %v", step, got, bothChanged, err, failed)
		}
	}
}
