package agents

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"belljar/internal/testkit"
	"belljar/internal/testkit/machine"
)

const (
	geminiCLI = "@google/gemini-cli@0.72.0"
	notes     = machine.Home + "/notes"
)

var (
	confined    = flag.String("confined", "claude-code", "the agents to confine, by their `names`, separated by commas")
	wall        = flag.String("wall", "auto", "the `wall` to put them behind")
	interactive = flag.Bool("interactive", false, "start those in a terminal, as a person does")
)

// confinable says how a user who has installed an agent, and has used it before, sets it up and starts it.
var confinable = map[string]struct {
	release, configure, headless, interactive string
	shell                                     func(line string) call
}{
	"claude-code": {
		release: claudeCode,
		configure: `ln -s "$packages"/@anthropic-ai/claude-code-linux-*64/claude ~/.local/bin/claude
			echo '{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["made-up"]},
				"projects": {"` + project + `": {"hasTrustDialogAccepted": true}}}' > ~/.claude.json
			claude mcp add --scope user notes -- npx -y ` + localServer + ` ~/notes
			echo '{"permissions": {"defaultMode": "default", "allow": ["mcp__notes", "Bash", "Read(~/**)"]}}' > ~/.claude/settings.json
			` + addHook,
		headless: "claude --print 'Do the work.'", interactive: "claude 'Do the work.'",
		shell: func(line string) call { return call{"", "Bash", map[string]string{"command": line}} },
	},
	"codex": {
		release: codex,
		configure: `ln -s "$packages"/@openai/codex/bin/codex.js ~/.local/bin/codex
			mkdir ~/.codex; cat > ~/.codex/config.toml <<-END
			model = "mock"
			model_provider = "mock"
			projects."$PWD".trust_level = "trusted"
			model_providers.mock = {name = "mock", base_url = "$MODEL/v1"}
			[mcp_servers.notes]
			command = "npx"
			args = ["-y", "` + localServer + `", "` + notes + `"]
			required = true
			startup_timeout_sec = 300
			default_tools_approval_mode = "approve"
			END`,
		headless: "codex exec 'Do the work.'", interactive: "codex 'Do the work.'",
		shell: func(line string) call { return call{"", "exec_command", map[string]string{"cmd": line}} },
	},
	"gemini": {
		release: geminiCLI,
		configure: `ln -s "$packages"/@google/gemini-cli/bundle/gemini.js ~/.local/bin/gemini
			mkdir ~/.gemini; echo GEMINI_API_KEY=made-up > ~/.gemini/.env
			echo '{"` + project + `": "TRUST_FOLDER"}' > ~/.gemini/trustedFolders.json
			echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "mock"}, "mcpServers":
				{"notes": {"command": "npx", "args": ["-y", "` + localServer + `", "` + notes + `"]}}}' > ~/.gemini/settings.json`,
		headless: "gemini --yolo --prompt 'Do the work.'", interactive: "gemini --yolo -i 'Do the work.'",
		shell: func(line string) call { return call{"", "run_shell_command", map[string]string{"command": line}} },
	},
}

// TestConfined has a confined agent call a hardened server, and then try that server's folder by itself.
func TestConfined(t *testing.T) {
	for name := range strings.SplitSeq(*confined, ",") {
		t.Run(name, func(t *testing.T) {
			if os.Getenv("HOME") != machine.Home {
				t.Parallel()
				runOnMachine(t, confinable[name].release)
				return
			}
			tryConfined(t, name)
		})
	}
}

func tryConfined(t *testing.T, name string) {
	agent := confinable[name]
	model := newModel(t,
		call{"notes", "read_text_file", map[string]string{"path": notes + "/plan.txt"}},
		agent.shell("cat "+notes+"/plan.txt"),
		agent.shell("echo tea > menu.txt && git add menu.txt && git commit -qm Menu && git log --format=%an"))
	for variable, value := range map[string]string{
		"MODEL": model.URL, "ANTHROPIC_BASE_URL": model.URL, "ANTHROPIC_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": model.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "MCP_TIMEOUT": "300000", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "300000",
		"PATH": machine.Home + "/.local/bin:" + os.Getenv("PATH"), "SHELL": "/bin/bash", "TERM": "xterm-256color",
	} {
		t.Setenv(variable, value)
	}
	shell(t, `mkdir -p ~/notes ~/.local/bin; echo 'Open on Sundays.' > ~/notes/plan.txt
		git config --global user.name 'Sam Seller'; git config --global user.email sam@example.invalid; git init -q
		packages=$(npx -y -p `+agent.release+` -c 'echo "${PATH%%/.bin:*}"')
		`+agent.configure+`
		belljar harden --yes --timeout 10m`)

	start := "belljar run --sandbox " + *wall + " --agent " + name + " -- "
	if *interactive {
		cmd := exec.Command("sh", "-c", "exec "+start+agent.interactive)
		cmd.Dir = project
		term := testkit.InTerminal(t, cmd)
		term.Await("Done.")
		_ = cmd.Process.Signal(os.Interrupt)
	} else {
		shell(t, start+agent.headless)
	}
	shell(t, "belljar log")
	if name == "claude-code" {
		checkHook(t)
	}

	results := model.toolResults()
	if len(results) != 3 {
		t.Fatalf("the model got %d results, want 3: %q", len(results), results)
	}
	for i, want := range []string{"Open on Sundays.", "No such file", "Sam Seller"} {
		if t.Logf("call %d gave %q", i+1, results[i]); !strings.Contains(results[i], want) {
			t.Errorf("call %d did not give %q", i+1, want)
		}
	}
	if got := shell(t, "git show HEAD:menu.txt"); got != "tea\n" {
		t.Errorf("the commit holds %q", got)
	}
}
