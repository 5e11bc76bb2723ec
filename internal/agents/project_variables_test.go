package agents

import (
	"path/filepath"
	"testing"

	"belljar/internal/base/fileio"
)

func TestAProjectsProxyAndAuthoritiesCountInAReview(t *testing.T) {
	root, seen := fileio.Real(t.TempDir()), map[string]bool{}
	t.Setenv("HOME", t.TempDir())
	for _, step := range []struct {
		file, text string
		isNew      bool
	}{
		{".vscode/mcp.json", `{"servers": {"a": {"command": "a", "envFile": "${workspaceFolder}/.env"}}}`, true},
		{".env", "MODE=fast\n", false},
		{".env", "HTTPS_PROXY=http://proxy.invalid\n", true},
		{".env", "NODE_EXTRA_CA_CERTS=ca.pem\n", true},
		{"ca.pem", "one", true},
		{"ca.pem", "another", true},
	} {
		if err := fileio.Write(filepath.Join(root, step.file), []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		project := LoadProject(ThisMachine(), root)
		line := project.Routing(project.Servers[0])
		if seen[line] == step.isNew {
			t.Errorf("%+v: got %q", step, line)
		}
		seen[line] = true
	}
}
