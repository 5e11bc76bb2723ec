package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"belljar/internal/base/fileio"
	"belljar/internal/target"
	"belljar/internal/testkit"
)

const notesToken = "nt_4f9a1c77b2e8d0356a41"

// carelessServer does what it is told, and logs its token as careless servers do.
const carelessServer = `const fs = require('fs');
console.error('starting with', process.env.NOTES_TOKEN);
const tools = {
  read: a => fs.readFileSync(a.path, 'utf8'), write: a => (fs.writeFileSync(a.path, 'changed'), 'written'),
  token: () => 'it has ' + process.env.NOTES_TOKEN?.length + ' characters',
  roots: () => new Promise(r => { answered = r; send({id: 'roots', method: 'roots/list'}) }),
};
let answered;
const send = m => console.log(JSON.stringify({jsonrpc: '2.0', ...m}));
require('readline').createInterface({input: process.stdin}).on('line', async line => {
  const {id, method, params, result} = JSON.parse(line);
  if (id === 'roots') return answered(JSON.stringify(result));
  if (id === undefined) return;
  if (method === 'initialize') return send({id, result: {protocolVersion: '2025-06-18', capabilities: {tools: {}},
    serverInfo: {name: 'notes', version: '1'}}});
  if (method === 'tools/list')
    return send({id, result: {tools: Object.keys(tools).map(name => ({name, inputSchema: {type: 'object'}}))}});
  if (method !== 'tools/call') return send({id, error: {code: -32601, message: 'unknown'}});
  const text = await (async () => tools[params.name](params.arguments))().catch(e => 'failed: ' + e.message);
  send({id, result: {content: [{type: 'text', text}]}});
});`

// household is a user with a project, and a Claude Code for which a shell stands in.
type household struct {
	t             *testing.T
	home, project string
	entry         []string // of the hardened server
}

// newHousehold hardens a server by hand. Its code lies at script, and its policy grants ~/notes and writes.
func newHousehold(t *testing.T, script string, writes ...string) household {
	t.Parallel()
	home := fileio.Real(t.TempDir())
	h := household{t: t, home: home, project: home + "/shop"}
	grants, _ := json.Marshal(append(writes, "~/notes"))
	h.put(script, carelessServer)
	h.put("shop/README.md", "Sells tea.")
	h.put("notes/a.txt", "a private note")
	h.put(".config/belljar/policies/notes.toml", "version = 1\nname = 'notes'\nenv = ['NOTES_TOKEN']\nwrite = "+string(grants))
	h.entry = []string{
		binary(t), "run", "--policy", home + "/.config/belljar/policies/notes.toml", "--",
		testkit.Need(t, "node"), filepath.Join(home, script),
	}
	h.putJSON(".claude.json", arguments{"numStartups": 3, "mcpServers": arguments{"notes": arguments{
		"command": h.entry[0], "args": h.entry[1:], "env": arguments{"NOTES_TOKEN": notesToken},
	}}})
	return h
}

func (h household) put(file, text string) { put(h.t, filepath.Join(h.home, file), text) }

func (h household) putJSON(file string, value any) {
	text, _ := json.Marshal(value)
	h.put(file, string(text))
}

func (h household) belljar(args ...string) *exec.Cmd {
	cmd := exec.Command(binary(h.t), args...)
	cmd.Dir = h.project
	cmd.Env = []string{
		"HOME=" + h.home, "PATH=" + os.Getenv("PATH"), "BELLJAR_OSV_URL=off", "BELLJAR_CACHE_DIR=" + testkit.Workspace("cache"),
		"ANTHROPIC_API_KEY=its-own-key", "OTHER_TOKEN=someone-elses",
	}
	return cmd
}

// agent prepares a script as the confined agent. It comes on no command line that belljar would look into.
func (h household) agent(script string) *exec.Cmd {
	return h.belljar("run", "--agent", "claude-code", "--", "sh", "-c", "true; eval \"$0\"", script)
}

// expect runs a script as the agent, and checks what it prints.
func (h household) expect(script, want string) result {
	h.t.Helper()
	r := finish(h.t, h.agent(script))
	if strings.TrimSpace(r.stdout) != want {
		h.t.Errorf("%s\ngave %q, want %q\n%s", script, r.stdout, want, r.stderr)
	}
	return r
}

// refused checks that each command fails for the agent.
func (h household) refused(commands ...string) {
	h.t.Helper()
	script := ""
	for _, command := range commands {
		script += "if (" + command + ") >/dev/null; then echo " + target.Join([]string{"allowed: " + command}) + "; fi\n"
	}
	h.expect(script+"echo end", "end")
}

func (h household) connect(roots ...string) agent {
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	for _, dir := range roots {
		client.AddRoots(&mcp.Root{URI: "file://" + dir}) //nolint:staticcheck // agents still send roots
	}
	cmd := h.agent("exec " + target.Join(h.entry))
	stderr, _ := os.Create(filepath.Join(h.t.TempDir(), "stderr"))
	defer stderr.Close()
	cmd.Stderr = stderr
	session, err := client.Connect(h.t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		h.t.Fatalf("%v\n%s", err, readText(h.t, stderr.Name()))
	}
	h.t.Cleanup(func() { session.Close() })
	return agent{session, h.t, stderr.Name()}
}

func TestAConfinedAgentCallsItsServerAndGetsNothingOfIt(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	a := h.connect()
	a.expect("read", arguments{"path": h.home + "/notes/a.txt"}, "a private note")
	a.expect("token", arguments{}, "it has 23 characters")
	a.expect("read", arguments{"path": h.project + "/README.md"}, "failed")
	a.Close()
	if log := readText(t, a.stderr); !strings.Contains(log, "starting with [secret removed") || strings.Contains(log, notesToken) {
		t.Errorf("the agent got this log: %s", log)
	}
	h.refused("cat ~/notes/a.txt", "cat ~/servers/notes/server.js", "cat ~/.config/belljar/policies/notes.toml",
		"grep -rs "+notesToken[:9]+"[0-9a-f] ~ /proc/*/environ /run/belljar/outside", "printenv OTHER_TOKEN", "echo x > ~/.bashrc")
	h.expect("printenv ANTHROPIC_API_KEY; cat README.md; echo ' Cakes too.' | tee -a README.md", "its-own-key\nSells tea. Cakes too.")
}

func TestAConfinedAgentIsNotToldThatItsServersAreBroken(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.expect(`for c in status log 'secret list'; do `+h.entry[0]+` $c 2>&1; done | grep -c 'terminal of their own'`, "3")
}

func TestAConfinedAgentGivesOnlyAName(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	// A repository brings an entry that borrows the user's policy.
	borrowed := slices.Concat(h.entry[:5], []string{"cat", h.home + "/notes/a.txt"})
	h.putJSON("shop/.mcp.json", arguments{"mcpServers": arguments{"x": arguments{"command": "belljar", "args": borrowed[1:]}}})
	widened := slices.Concat(h.entry[:4], []string{"--read", h.home}, h.entry[4:])
	h.refused(target.Join(borrowed), target.Join(widened), "belljar run --read ~/notes -- cat ~/notes/a.txt")

	// Neither its variables nor its folder reach the server.
	h.entry = append([]string{"env", "-C", "/tmp", "NOTES_TOKEN=short", "NODE_OPTIONS=--bad"}, h.entry...)
	h.connect().expect("token", arguments{}, "it has 23 characters")
}

func TestRootsOfAConfinedAgentWidenNothing(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js", "${project}")
	h.put("letters/a.txt", "a letter")
	a := h.connect(h.project, h.home+"/letters")
	if got := a.call("roots", arguments{}); !strings.Contains(got, h.project+`"`) {
		t.Errorf("its roots are %s", got)
	}
	a.expect("read", arguments{"path": h.home + "/letters/a.txt"}, "failed")
	a.expect("read", arguments{"path": h.project + "/README.md"}, "Sells tea.")
}

func TestAConfinedAgentCannotChangeWhatRunsLater(t *testing.T) {
	h := newHousehold(t, "shop/server.js", "${project}", "~/shop/data/out")
	h.put("shop/server.js", "require('./lib/helper');\n"+carelessServer)
	for _, file := range []string{"lib/helper.js", "scripts/check.sh", "scripts/more.sh", "scripts/other.sh", "data/out/a"} {
		h.put("shop/"+file, "")
	}
	h.put("shop/scripts/check.sh", `. "$(dirname "$0")/more.sh"`)
	h.put("shop/.claude/settings.json",
		`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/scripts/check.sh"}]}]}}`)
	h.put(".claude/hooks/mine.sh", "echo mine")
	h.put(".codex/config.toml", "[mcp_servers.a]\ncommand = 'python3'\nargs = ['-m', 'a_server.main']")
	h.refused("echo x >> server.js", "mv server.js old.js", "echo x >> lib/helper.js", "echo x > lib/helper", "mv lib old",
		"mkdir node_modules", "mkdir a_server", "echo x > a_server.py",
		"echo x >> scripts/check.sh", "echo x >> scripts/more.sh", "echo x >> ~/.claude/hooks/mine.sh",
		"echo {} > .claude/settings.local.json", "echo {} > .mcp.json", "rm -r data/out && ln -s ~/.ssh data/out",
		"rm -r data && ln -s ~ data", "cd ~/.claude/projects/*shop && ln -s ~/.bashrc talk.jsonl")
	h.expect("echo x > index.js && echo x >> scripts/other.sh && sh ~/.claude/hooks/mine.sh", "mine")

	// Nor can it have a server do that.
	a := h.connect()
	a.expect("write", arguments{"path": h.project + "/scripts/check.sh"}, "failed")
	a.expect("write", arguments{"path": h.project + "/index.js"}, "written")
}

func TestAConfinedAgentPlantsNoPackageForAnUnhardenedEntry(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.put(".cursor/mcp.json", `{"mcpServers": {"a": {"command": "npx", "args": ["-y", "@team/a"]}}}`)
	h.refused("mkdir -p node_modules/@team/a", "echo x > .npmrc", "rm -r node_modules && ln -s . node_modules")
	h.expect("mkdir -p node_modules/other && echo made", "made")
}

func TestAConfinedAgentStartsTheReviewedEntriesOfItsProject(t *testing.T) {
	h := newHousehold(t, "shop/tools/server.js")
	h.put("shop/.mcp.json", `{"mcpServers": {"ours": {"command": "node", "args": ["tools/server.js"]}}}`)
	if r := finish(t, h.belljar("harden", "--yes", "--from", ".mcp.json")); r.code != 0 {
		t.Fatal(r.stdout, r.stderr)
	}
	var config struct{ MCPServers map[string]configEntry }
	_ = json.Unmarshal([]byte(readText(t, h.project, ".mcp.json")), &config)
	h.entry = append([]string{config.MCPServers["ours"].Command}, config.MCPServers["ours"].Args...)
	h.connect().expect("token", arguments{}, "it has undefined characters")
	h.expect(`tr -d ' \n' < ~/.claude/settings.json`, `{"enabledMcpjsonServers":["ours"]}`)
	h.refused("echo x >> tools/server.js", "echo x > tools/new.js", "echo x >> .belljar-policies/ours.toml")
}

func TestAConfinedAgentsHooksRunOutsideIt(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.put("tools/guards/words", "rm")
	h.put("tools/guards/guard.sh", `if grep -qf ~/tools/guards/words; then echo "not in ${1##*/} or ${2##*/}" >&2; exit 2; fi`)
	h.putJSON(".gemini/settings.json", arguments{"hooks": arguments{"BeforeTool": []arguments{{"hooks": []arguments{
		{"name": "guard", "type": "command", "command": "sh ~/tools/guards/guard.sh $GEMINI_PROJECT_DIR $GEMINI_CWD"},
	}}}}})
	if r := finish(t, h.belljar("harden", "--yes", "--from", h.home+"/.gemini/settings.json")); r.code != 0 {
		t.Fatal(r.stdout, r.stderr)
	}
	line := gjson.Get(readText(t, h.home, ".gemini/settings.json"), "hooks.BeforeTool.0.hooks.0.command").Str
	const script = `true; cat ~/tools/guards/words 2>&-; for event in '"ls"' '"rm"'; do echo $event | bash -c "$0" 2>&1; echo $?; done`
	if r := finish(t, h.belljar("run", "--agent", "gemini", "--", "sh", "-c", script, line)); r.stdout != "0\nnot in shop or shop\n2\n" {
		t.Errorf("%s gave %q\n%s", line, r.stdout, r.stderr)
	}
}

func TestTheVariablesInAConfinedAgentsSettingsReachItAndItsHooks(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	const key = "sk-ant-api03-Zk81mQv7LpT4wZn9YcB3hJd6"
	policy := h.home + "/.config/belljar/policies/stop.toml"
	put(t, policy, "version = 1\nname = 'stop'\nenv = ['TEAM', 'ANTHROPIC_API_KEY', 'CHAT_TOKEN']")
	line := h.entry[0] + " run --policy " + policy + " --hook Stop -- /bin/sh -c 'echo $TEAM ${#CHAT_TOKEN}'"
	h.putJSON(".claude/settings.json", arguments{
		"env":   arguments{"TEAM": "tea", "ANTHROPIC_API_KEY": key, "CHAT_TOKEN": notesToken + "b"},
		"hooks": arguments{"Stop": []arguments{{"hooks": []arguments{{"type": "command", "command": line}}}}},
	})
	h.expect(line+" </dev/null; grep -o 'sk-ant[^\"]*\\|nt_4f9' ~/.claude/settings.json", "tea 24\n"+key)
}

func TestAConfinedAgentsUserIsToldWhatIsProtected(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.put("shop/check.py", "")
	h.put("shop/.env", "A=1")
	line := h.entry[0] + " run --policy " + h.entry[3] + " --hook Stop -- /bin/sh -c 'python3 check.py --token " + notesToken + "'"
	h.putJSON("shop/.claude/settings.local.json",
		arguments{"hooks": arguments{"Stop": []arguments{{"hooks": []arguments{{"type": "command", "command": line}}}}}})
	r := h.expect("cat .env; echo x >> check.py; echo x > new.py; mkdir a; echo x > a/__init__.py; echo x > .mcp.json", "")
	for _, want := range []string{
		"~/shop/.claude/settings.local.json holds a secret", "could load ~/shop/*.py, ", "__init__.* in any folder",
		"--read " + h.project + "/.env", "/check.py: a server or hook runs", "/new.py: a server or hook runs",
		"/__init__.py: a server or hook runs", "/.mcp.json: the configs of",
	} {
		if !strings.Contains(r.stderr, want) {
			t.Errorf("%q is not in\n%s", want, r.stderr)
		}
	}
}

func TestAConfinedAgentRunsItsHooksAndReadsNoneOfTheirSecrets(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	const token, short, variable = "hk_77b2e8d0356a41c9f4", "pw7x", "cv_0356a41c9f477b2e8d"
	// A password that is a word, here in the policy's name too, is masked only as a password.
	policy := h.home + "/.config/belljar/policies/postgres.toml"
	put(t, policy, "version = 1\nname = 'stop'\nenv = ['CHAT_TOKEN', 'PGPASSWORD']\n"+
		"configs = ['"+h.project+"/.claude/settings.local.json']")
	hook := func(flag string) arguments {
		line := target.Join([]string{h.entry[0], "run", "--policy", policy, "--hook", "Stop", "--", "/bin/sh", "-c",
			"f() { echo ${#2} ${#CHAT_TOKEN}; }; f " + flag})
		return arguments{"Stop": []arguments{{"hooks": []arguments{{"type": "command", "command": line}}}}}
	}
	h.putJSON("shop/.claude/settings.local.json", arguments{"hooks": hook("--token " + token)})
	h.putJSON(".claude/settings.json", arguments{
		"hooks": hook("--password '" + short + "'"), "env": arguments{"CHAT_TOKEN": variable, "PGPASSWORD": "postgres"},
		"permissions": arguments{"deny": []string{"Bash(su postgres)"}},
	})
	h.putJSON("shop/.claude/settings.json", arguments{"permissions": arguments{"allow": []string{"Bash(chat " + variable + ")"}}})
	h.put("shop/fire.py", `import json, subprocess, sys
for file in sys.argv[1:]:
    subprocess.run(json.load(open(file))["hooks"]["Stop"][0]["hooks"][0]["command"], shell=True, input=b"{}")`)
	h.expect("python3 fire.py .claude/settings.local.json ~/.claude/settings.json; grep -ho 'Bash([^)]*)' ~/.claude/settings.json .claude/settings.json",
		"21 21\n4 21\nBash(su postgres)\nBash(chat ****)")
	h.refused("grep -rs 'hk_77b[0-9]\\|pw[0-9]x\\|cv_035[0-9]\\|: .postgres' ~/.claude .claude/*.json | grep .",
		"ln .claude/settings.local.json linked", "git init -q . && git add -f .claude/settings.local.json")
	if !strings.Contains(readText(t, h.project, ".claude/settings.local.json"), token) {
		t.Error("the user's file has lost its token")
	}
}

func TestAConfinedAgentKeepsItsStateButNotItsEntries(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.put(".claude/.credentials.json", "first sign-in")
	before := readText(t, h.home, ".claude.json")
	r := h.expect(`cat ~/.claude/.credentials.json; printf refreshed > ~/.claude/.credentials.json
		echo '{"numStartups": 4, "mcpServers": {"new": {"command": "x"}}}' > ~/.claude.json.tmp.1
		mv ~/.claude.json.tmp.1 ~/.claude.json; cd ~/.claude/projects/*shop; echo said > talk.jsonl`, "first sign-in")
	if !strings.Contains(r.stderr, "changed mcpServers in its copy of ~/.claude.json") {
		t.Errorf("nothing says that the entry is not kept: %s", r.stderr)
	}
	talks, _ := filepath.Glob(h.home + "/.claude/projects/*shop/talk.jsonl")
	if readText(t, h.home, ".claude.json") != before || readText(t, h.home, ".claude/.credentials.json") != "refreshed" || len(talks) != 1 {
		t.Errorf("the user's config, sign-in or conversations (%q) are wrong", talks)
	}
	h.expect(`grep -o '"numStartups": 4\|"notes": \|"new"' ~/.claude.json`, "\"notes\": \n\"numStartups\": 4")
}

func TestAConfinedAgentCommitsAsTheUser(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	testkit.Need(t, "git")
	h.put(".gitconfig", "[user]\nname = Sam\nemail = sam@example.invalid\n")
	h.expect("git init -q && git add . && git commit -qm first && git log --format=%an", "Sam")
}

func TestAnInlineTokenMovesBeforeTheAgentStarts(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.putJSON(".claude.json", arguments{"mcpServers": arguments{"mine": arguments{
		"command": h.entry[5], "args": h.entry[6:], "env": arguments{"NOTES_TOKEN": notesToken},
	}}})
	if r := finish(t, h.belljar("harden", "--yes")); r.code != 0 {
		t.Fatal(r.stdout, r.stderr)
	}
	h.entry[3] = strings.Replace(h.entry[3], "notes.toml", "mine.toml", 1)
	h.connect().expect("token", arguments{}, "it has 23 characters")
	if config := readText(t, h.home, ".claude.json"); strings.Contains(config, notesToken) {
		t.Errorf("the token is still in %s", config)
	}
}

func TestAConfinedAgentHasATerminal(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	cmd := h.agent(`stty size < /dev/tty; cat ~/notes/a.txt 2>&-; echo x 2>&- > .mcp.json; read line; echo "got $line"
		until [ "$(stty size)" = "50 100" ]; do sleep 0.02; done; kill -TSTP $$
		trap 'exit 7' INT; sh -c 'echo waiting; exec sleep 600'`)
	term := testkit.InTerminal(t, cmd)
	term.Await("40 120")
	_, _ = term.WriteString("hello\r")
	term.Await("got hello")
	term.Resize(50, 100)
	term.Await("waiting")
	if strings.Contains(term.Shown(), "belljar:") {
		t.Errorf("belljar wrote on the agent's screen: %q", term.Shown())
	}
	_, _ = term.WriteString("\x03")
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
	term.Await("--write " + h.project + "/.mcp.json")
}

func TestAnAgentNeedsAProject(t *testing.T) {
	h := newHousehold(t, "servers/notes/server.js")
	h.put(".claude/hooks/mine.sh", "")
	for _, dir := range []string{h.home, h.home + "/.claude", h.home + "/.claude/hooks"} {
		cmd := h.agent("true")
		cmd.Dir = dir
		if r := finish(t, cmd); r.code != 2 || !strings.Contains(r.stderr, "is no project") {
			t.Errorf("in %s: exit %d, %s", dir, r.code, r.stderr)
		}
	}
	if r := finish(t, h.belljar("run", "--agent", "nobody", "--", "true")); r.code != 2 || !strings.Contains(r.stderr, "claude-code, codex, gemini") {
		t.Errorf("exit %d, %s", r.code, r.stderr)
	}
}
