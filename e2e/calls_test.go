package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"belljar/internal/base/fileio"
	"belljar/internal/run/calllog"
)

// evaluator is a server whose one tool runs the JavaScript that it is given.
const evaluator = `const fs = require("fs");
fs.readFileSync("in/at-start.txt");
require("readline").createInterface({input: process.stdin}).on("close", () => process.exit()).on("line", async line => {
  const {id, method, params} = JSON.parse(line), send = m => console.log(JSON.stringify({jsonrpc: "2.0", id, ...m}));
  if (id === undefined) return;
  if (method === "initialize")
    return send({result: {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "js", version: "1"}}});
  if (method !== "tools/call") return send({error: {code: -32601, message: "no"}});
  try { send({result: {content: [{type: "text", text: String(await eval(params.arguments.code))}]}}); }
  catch (e) { send({result: {isError: true, content: [{type: "text", text: e.message}]}}); }
});`

func TestCallsAreOnRecordWithWhatTheyTouched(t *testing.T) {
	t.Parallel()
	const token = "sesame-4f9Qz7LmW2xV8bN1"
	dir := fileio.Real(t.TempDir())
	site, _ := loopbackSite(t)
	host := strings.TrimPrefix(site.URL, "http://")
	for _, file := range []string{"in/at-start.txt", "in/a.txt", "in/.env", "out/old.txt", "idle/b.txt", "kept/c.txt"} {
		put(t, dir+"/"+file, "text")
	}
	for i := range 100 {
		put(t, fmt.Sprint(dir, "/in/many/", i), "")
	}
	put(t, dir+"/code/server.js", evaluator)
	put(t, dir+"/code/package.json", "{}")
	put(t, dir+"/js.toml", strings.NewReplacer("P", "${project}", "HOST", host).Replace(`version = 1
name = "js"
read = ["P/in", "P/idle", "P/.own"]
write = ["P/out", "P/kept"]
hosts = ["HOST", "unused.invalid"]
env = ["JS_TOKEN"]`))
	put(t, dir+"/mcp.json", `{"mcpServers": {"js": {"command": "`+binary(t)+`", "args": ["run", "--policy", "`+dir+
		`/js.toml", "--", "node", "code/server.js"]}}}`)

	follow := command(t, dir, "log", "--calls", "--follow", "--format", "json")
	lines, _ := follow.StdoutPipe()
	if err := follow.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()
	log := bufio.NewScanner(lines)
	cmd := command(t, dir, "run", "--policy", "js.toml", "--", "node", "code/server.js")
	cmd.Env = append(cmd.Env, "JS_TOKEN="+token)
	a := connectAgent(t, cmd, nil)
	call := func(code, want string) string {
		t.Helper()
		reply := a.call("run", arguments{"code": code})
		var c calllog.Call
		if !log.Scan() || json.Unmarshal(log.Bytes(), &c) != nil || strings.Contains(reply+log.Text(), token) {
			t.Fatalf("%s: the reply is %q, and the log has %q", code, reply, log.Text())
		}
		if len(c.Read) > 3 {
			c.Read = []string{fmt.Sprint(len(c.Read) + c.More)}
		}
		got := fmt.Sprint(c.Outcome, " ", c.Read, c.Written, c.Hosts, c.Denied, c.Removed)
		if got = strings.NewReplacer(dir+"/", "", host, "HOST", strings.Replace(host, "127.0.0.1", "localhost", 1), "HOST").Replace(got); got != want {
			t.Errorf("%s: got %s, want %s\n%s", code, got, want, reply)
		}
		return reply
	}
	call(`fs.writeFileSync("out/new.txt", fs.readFileSync("in/a.txt")); fs.writeFileSync("/tmp/own", "")`,
		"ok [in/a.txt] [out/new.txt] [] [] []")
	call(`fs.renameSync("out/new.txt", "out/moved.txt"); fs.unlinkSync("out/old.txt"); fs.readdirSync("kept")`,
		"ok [kept] [out/new.txt out/moved.txt out/old.txt] [] [] []")
	call(`fs.readdirSync("in/many").map(name => fs.readFileSync("in/many/" + name))`, "ok [101] [] [] [] []")
	call(`fs.readFileSync("in/.env")`, "error [] [] [] [in/.env] []")
	// The second request goes over the same connection, which then stays open.
	const request = `new Promise(done => globalThis.link.once("data", done).write("HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"))`
	call(`globalThis.link = require("net").connect(`+host[strings.Index(host, ":")+1:]+`, "127.0.0.1"); `+request, "ok [] [] [HOST] [] []")
	call(request, "ok [] [] [HOST] [] []")
	reply := call(`fs.readFileSync("/proc/self/environ") + btoa("me:" + process.env.JS_TOKEN)`, "ok [] [] [] [] [JS_TOKEN]")
	if text, _, _ := strings.Cut(reply, "Note from belljar"); strings.Count(text, "[secret removed by belljar]") != 2 {
		t.Errorf("got %q", reply)
	}
	call(`console.error("signing in with", process.env.JS_TOKEN)`, "ok [] [] [] [] []")
	call(`fs.writeFileSync("out/" + process.env.JS_TOKEN, "")`, "ok [] [out/****] [] [] []")
	call(`fs.readFileSync(".own/state/calls/calls.jsonl")`, "error [] [] [] [.own/state/calls/calls.jsonl] []")
	for range 20 {
		a.call("run", arguments{"code": "1"})
	}
	a.call("run", arguments{"code": `fs.writeFileSync("out/last.txt", ""); process.exit()`})
	a.Close()
	if log := readText(t, a.stderr); !strings.Contains(log, "signing in with [secret removed") || strings.Contains(log, token) {
		t.Errorf("its stderr has %q", log)
	}

	text := finish(t, command(t, dir, "log", "js", "--outcome", "unanswered", "--since", "1h")).stdout
	if !strings.Contains(text, "js: run  unanswered") || !strings.Contains(text, "out/last.txt") || strings.Count(text, "\n") != 2 {
		t.Errorf("got %s", text)
	}
	status := strings.Join(strings.Fields(finish(t, command(t, dir, "status", "--from", "mcp.json")).stdout), " ")
	for _, want := range []string{"never used in 31 calls", "--read '${project}/idle'", "--allow-host unused.invalid", "--write '${project}/kept'"} {
		if !strings.Contains(status, want) || strings.Contains(status, "/in'") || strings.Contains(status, "/out") || strings.Contains(status, host) {
			t.Errorf("want %q in: %s", want, status)
		}
	}
}

func TestABridgedServerIsGuardedAndOnRecord(t *testing.T) {
	t.Parallel()
	const token = "sesame-4f9Qz7LmW2xV8bN1"
	dir, server := t.TempDir(), mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
	server.AddTool(&mcp.Tool{Name: "whoami", InputSchema: map[string]any{"type": "object"}},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			got := r.Extra.Header.Get("X-Api-Key")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(got == token, " ", got, "\x1b[2J")}}}, nil
		})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(site.Close)
	put(t, dir+"/token", token+"\n")
	if r := finish(t, command(t, dir, "secret", "set", "echo", "--", "cat", dir+"/token")); r.code != 0 {
		t.Fatal(r.stderr)
	}
	run := []string{"run", "--stored", "echo", "--header", "X-Api-Key: {belljar:echo}", site.URL}
	a := connectAgent(t, command(t, dir, run...), nil)
	a.expect("whoami", nil, `true [secret removed by belljar][hidden U+001B][2J`)
	a.Close()
	if text := finish(t, command(t, dir, "log", "--flagged")).stdout; !strings.Contains(text, "whoami  ok") ||
		!strings.Contains(text, strings.TrimPrefix(site.URL, "http://")) || strings.Contains(text, token) {
		t.Errorf("got %s", text)
	}

	// A scan sends a stored secret for an entry of the user's own, and not for a project's.
	entry := `{"mcpServers": {"echo": {"url": "` + site.URL + `", "headers": {"X-Api-Key": "{belljar:echo}"}}}}`
	put(t, dir+"/.mcp.json", entry)
	put(t, dir+"/home/.cursor/mcp.json", entry)
	if err := os.Remove(dir + "/token"); err != nil {
		t.Fatal(err)
	}
	for from, want := range map[string]string{".mcp.json": "only your own configs get", "home/.cursor/mcp.json": "cannot get the secret echo"} {
		cmd := command(t, dir, "scan", "--no-probe", "--format", "json", "--from", from)
		if cmd.Env = append(cmd.Env, "HOME="+dir+"/home"); !strings.Contains(finish(t, cmd).stdout, want) {
			t.Errorf("%s: want %q", from, want)
		}
	}
	if r := finish(t, command(t, dir, run...)); r.code != 2 || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, "No such file") {
		t.Errorf("with its command failing: %v", r)
	}
}
