package e2e

import (
	"strings"
	"testing"

	"belljar/internal/testkit"
)

func TestCtrlCEndsHardenWithOneLine(t *testing.T) {
	for _, c := range []struct{ when, args, await, want, unwanted string }{
		{"in a scan", `["-e", "setInterval(() => {}, 1000)"]`, "waiter", "belljar: interrupted; nothing was changed", "left as it was"},
		{"at the question", `["` + testdata("servers", "benign-docs", "server.js") + `"]`, "[y/N]", "\nbelljar: nothing was changed", "trial"},
	} {
		t.Run(c.when, func(t *testing.T) {
			t.Parallel()
			config := `{"mcpServers": {"waiter": {"command": "node", "args": ` + c.args + `}}}`
			dir := folderOf(t, map[string]string{"servers.json": config})
			cmd := command(t, dir, "harden", "--from", "servers.json")
			cmd.Env = append(cmd.Env, "TERM=xterm")
			term := testkit.InTerminal(t, cmd)
			term.Await(c.await)
			if _, err := term.WriteString("\x03"); err != nil {
				t.Fatal(err)
			}
			term.Await(c.want)
			if strings.Contains(term.Shown(), c.unwanted) || readText(t, dir, "servers.json") != config {
				t.Errorf("it went on: %s", term.Shown())
			}
		})
	}
}
