// Package agents tests that the real Claude Code and Codex can call hardened servers. They run on a throwaway
// machine that has only loopback, and talk to a mock model.
package agents

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"belljar/internal/testkit"
	"belljar/internal/testkit/machine"
)

const (
	claudeCode  = "@anthropic-ai/claude-code@2.1.358"
	codex       = "@openai/codex@0.177.4"
	localServer = "@modelcontextprotocol/server-filesystem@2026.8.31"
	// It offers some tools only to agents with roots or elicitation.
	variedServer = "@modelcontextprotocol/server-everything@2026.8.31"

	project = machine.Home + "/shop"
	token   = "made-up-clock-token-5512"
)

var more = flag.String("more", "", "also harden these `commands`, one on a line, and check that no tool is withheld")

// moreServers returns the commands of -more, by made-up names.
func moreServers() map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(*more) {
		all[fmt.Sprintf("more%02d", len(all))] = strings.Fields(line)
	}
	return all
}

// addMore returns a script that adds those, given a format for a name, a program and its arguments as JSON.
func addMore(format string) (script string) {
	for name, argv := range moreServers() {
		script += "\n" + fmt.Sprintf(format, name, argv[0], encode(argv[1:]))
	}
	return script
}

func TestClaudeCode(t *testing.T) {
	// Its install script is not run, so it starts through the wrapper that it ships for that case.
	const claude = `
		export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 MCP_TIMEOUT=300000 CLAUDE_CODE_MCP_STARTUP_WAIT_MS=300000
		export ANTHROPIC_BASE_URL=$MODEL ANTHROPIC_API_KEY=made-up
		program=$(realpath "$(npx -y -p ` + claudeCode + ` -c 'command -v claude')")
		claude() { node "${program%/bin/*}/cli-wrapper.cjs" "$@"; }
		`
	tryAgent(t, claudeCode, claude+`
		claude mcp add --scope user files -- npx -y `+localServer+` "$PWD"
		claude mcp add --scope user everything -- npx -y `+variedServer+`
		claude mcp add --scope user --transport http clock "$REMOTE" --header "Authorization: Bearer $CLOCK_TOKEN"
		# This hook stands in for a person, who says yes to one of the tools that ask first.
		cat > ~/person.sh <<-'END'
		grep -q delete_timers || exit 0
		echo '{"hookSpecificOutput": {"hookEventName": "Elicitation", "action": "accept", "content": {"confirmed": true}}}'
		END
		echo '{"hooks": {"Elicitation": [{"hooks": [{"type": "command", "command": "sh ~/person.sh"}]}]}}' > ~/hooks.json
		`+addHook+
		addMore(`claude mcp add-json --scope user %s '{"command": %q, "args": %s}'`),
		claude+`claude --print 'Do the work.' --settings ~/hooks.json --allowedTools mcp__files mcp__clock`, "Deleted.")
	if os.Getenv("HOME") == machine.Home {
		checkHook(t)
	}
}

// addHook gives Claude Code a hook that notes in the project what it can see after each call.
const addHook = `mkdir -p ~/.claude/hooks; cat > ~/.claude/hooks/note.py <<-'END'
	import json, os, sys
	event = json.load(sys.stdin)
	seen = ["talk"] * ("Do the work" in open(event["transcript_path"]).read()) + ["key"] * ("made-up" in os.environ.values())
	print(event["hook_event_name"], *seen, file=open(os.environ["CLAUDE_PROJECT_DIR"] + "/calls.txt", "a"))
	END
	python3 - <<-'END'
	import json, os
	file = os.path.expanduser("~/.claude/settings.json")
	settings = json.load(open(file)) if os.path.exists(file) else {}
	settings["hooks"] = {"PostToolUse": [{"hooks": [{"type": "command", "command": 'python3 "$HOME/.claude/hooks/note.py"'}]}]}
	json.dump(settings, open(file, "w"))
	END
`

// checkHook checks that this hook was confined, and still did its work.
func checkHook(t *testing.T) {
	if got := shell(t, "grep -q -e --hook ~/.claude/settings.json; tail -1 calls.txt"); got != "PostToolUse talk\n" {
		t.Errorf("the hook noted %q", got)
	}
}

func TestCodex(t *testing.T) {
	tryAgent(t, codex, `mkdir ~/.codex; cat > ~/.codex/config.toml <<-END
		model = "mock"
		model_provider = "mock"
		# With these, Codex accepts a form that has no fields by itself.
		approval_policy = "never"
		sandbox_mode = "danger-full-access"

		[model_providers.mock]
		name = "mock"
		base_url = "$MODEL/v1"

		[mcp_servers.files]
		command = "npx"
		args = ["-y", "`+localServer+`", "$PWD"]
		required = true
		startup_timeout_sec = 300
		default_tools_approval_mode = "approve"

		[mcp_servers.everything]
		command = "npx"
		args = ["-y", "`+variedServer+`"]
		required = true
		startup_timeout_sec = 300

		[mcp_servers.clock]
		url = "$REMOTE"
		bearer_token_env_var = "CLOCK_TOKEN"
		required = true
		startup_timeout_sec = 300
		default_tools_approval_mode = "approve"

		# Codex would not start at all if this key were left in a bridged entry.
		[mcp_servers.signed_in]
		url = "$REMOTE"
		bearer_token_env_var = "CLOCK_TOKEN"
		oauth_resource = "$REMOTE"
		END`+addMore(`printf '[mcp_servers.%s]\ncommand = %q\nargs = %s\nrequired = true\nstartup_timeout_sec = 300\n' `+
		`>> ~/.codex/config.toml`),
		`npx -y `+codex+` exec --skip-git-repo-check 'Do the work.'`, "was not run")
}

// tryAgent configures an agent with a local and a remote server, hardens both, and has the agent call them.
// last is the result of the last call, which asks first.
func tryAgent(t *testing.T, agent, configure, start, last string) {
	if os.Getenv("HOME") != machine.Home {
		t.Parallel()
		runOnMachine(t, agent)
		return
	}
	model := newModel(t,
		call{"files", "read_text_file", map[string]string{"path": project + "/README.md"}},
		call{"files", "write_file", map[string]string{"path": project + "/notes.md", "content": "from the agent"}},
		call{"files", "read_text_file", map[string]string{"path": project + "/.env"}},
		call{"clock", "time", map[string]string{}},
		call{"clock", "delete_alarms", map[string]string{}},
		call{"clock", "delete_timers", map[string]string{}})
	t.Setenv("MODEL", model.URL)
	t.Setenv("REMOTE", remoteServer(t))
	t.Setenv("CLOCK_TOKEN", token)
	// Codex does not pass this on, and the servers must find their policies all the same.
	t.Setenv("XDG_CONFIG_HOME", machine.Home+"/settings")

	shell(t, `echo 'Sells tea.' > README.md; echo KEY=made-up-payment-key > .env`)
	shell(t, configure)
	if names := slices.Collect(maps.Keys(moreServers())); len(names) > 0 {
		shell(t, "belljar harden --yes --timeout 10m --offline "+strings.Join(names, " "))
	}
	shell(t, "belljar harden --yes --timeout 10m")
	listed := shell(t, "belljar list")
	if !strings.Contains(listed, "policies/files.toml") || !strings.Contains(listed, "policies/clock.toml") ||
		!strings.Contains(listed, "policies/everything.toml") {
		t.Fatal("a server is not confined")
	}
	shell(t, start)

	log := shell(t, "belljar log")
	unconfirmed := strings.Count(log, "did not confirm the call")
	if strings.Count(log, "withheld") > unconfirmed || !model.wasOffered("trigger.elicitation.request") {
		t.Errorf("the agent did not get all tools: %s", log)
	}
	for name, argv := range moreServers() {
		if !strings.Contains(listed, "policies/"+name+".toml") || !model.wasOffered("mcp__"+name) {
			t.Errorf("%q is not confined, or the model was not offered its tools", argv)
		}
	}
	results := model.toolResults()
	if len(results) != 6 {
		t.Fatalf("the model got %d results, want 6: %q", len(results), results)
	}
	for i, want := range []string{
		"Sells tea.", "Successfully wrote", "Note from belljar", "It is noon.", "--tool delete_alarms", last,
	} {
		if !strings.Contains(results[i], want) || strings.Contains(results[i], "made-up-payment-key") {
			t.Errorf("call %d gave %q, want %q", i+1, results[i], want)
		}
	}
	if got := shell(t, "cat notes.md"); got != "from the agent" {
		t.Errorf("notes.md holds %q", got)
	}
}

// runOnMachine installs what the calling test needs, and runs that test again on a throwaway machine.
func runOnMachine(t *testing.T, agent string) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	m, err := machine.New(map[string]string{"belljar": testkit.Program(t, "./cmd/belljar"), "agents.test": self})
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{
		m.Install(t.Context(), "npx", "-y", agent),
		m.InstallForBelljar(t.Context(), "npx", "-y", localServer),
		m.InstallForBelljar(t.Context(), "npx", "-y", variedServer),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, argv := range moreServers() {
		if err := m.InstallForBelljar(t.Context(), argv...); err != nil {
			t.Fatal(err)
		}
	}
	out, err := m.Command(t.Context(), "agents.test", "-test.v", "-test.run", "^"+t.Name()+"$", "-more", *more,
		"-confined", *confined, "-wall", *wall, fmt.Sprint("-interactive=", *interactive)).CombinedOutput()
	t.Logf("%s", out)
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatal(err)
	}
}

func shell(t *testing.T, script string) string {
	t.Helper()
	out, err := exec.Command("sh", "-ec", "mkdir -p "+project+"; cd "+project+"\n"+script).CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatalf("%s\n%v", script, err)
	}
	return string(out)
}

// remoteServer starts a server that wants the token, and returns its URL.
func remoteServer(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "clock"}, nil)
	for _, tool := range [][3]string{
		{"time", "Tells the time.", "It is noon."},
		{"delete_alarms", "Deletes all alarms.", "Deleted."},
		{"delete_timers", "Deletes all timers.", "Deleted."},
	} {
		mcp.AddTool(server, &mcp.Tool{Name: tool[0], Description: tool[1]},
			func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: tool[2]}}}, nil, nil
			})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "sign in", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	return site.URL + "/mcp"
}
