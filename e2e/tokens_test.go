package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"belljar/internal/approval/policy"
	"belljar/internal/testkit"
	"belljar/internal/testkit/tlssite"
)

const trackerToken = "Zq81mXc4Lw09RtY6uVb2Nk7Hs3Pd5Fj0"

// tracker is an HTTPS service that wants trackerToken, and lists the requests that had it.
type tracker struct {
	*httptest.Server
	host   string
	mu     sync.Mutex
	signed []string
}

func newTracker(t *testing.T) *tracker {
	s := &tracker{}
	s.Server, s.host = tlssite.Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != trackerToken && r.Header.Get("Authorization") != "Bearer "+trackerToken {
			w.Header().Set("WWW-Authenticate", "Basic")
			http.Error(w, "401 Unauthorized", http.StatusUnauthorized)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.signed = append(s.signed, r.Proto+" "+r.Method+" "+r.URL.Path)
		if !strings.HasSuffix(r.URL.Path, "/info/refs") {
			fmt.Fprint(w, "signed in")
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *tracker) take() (requests string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.signed = strings.Join(s.signed, "\n"), nil
	return requests
}

// trackerEnv is the user's token, and their own authority.
func trackerEnv(t *testing.T) []string {
	dir := folderOf(t, map[string]string{"ca.pem": string(tlssite.Authority().PEM())})
	return []string{"TRACKER_TOKEN=" + trackerToken, "NODE_EXTRA_CA_CERTS=" + filepath.Join(dir, "ca.pem")}
}

func TestEveryKindOfClientSignsInWithAPlaceholder(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "curl")
	s, dir := newTracker(t), t.TempDir()
	const script = `set -e
		curl -fsS --http2 -H "Authorization: Bearer $TRACKER_TOKEN" $0/curl
		env -i curl -fsS --http1.1 -u "me:$TRACKER_TOKEN" $0/bare
		git ls-remote https://me:$TRACKER_TOKEN@${0#https://}/git
		/usr/bin/python3 -c 'import os, ssl, sys, urllib.request as r
c = ssl.create_default_context(); c.verify_flags |= ssl.VERIFY_X509_STRICT
r.urlopen(r.Request(sys.argv[1], headers={"Authorization": "Bearer " + os.environ["TRACKER_TOKEN"]}), context=c)' $0/python
		echo $TRACKER_TOKEN`
	cmd := command(t, dir, "run", "--unguarded", "secrets", "--secret", "TRACKER_TOKEN="+s.host, "--", "sh", "-c", script, s.URL)
	cmd.Env = append(cmd.Env, trackerEnv(t)...)
	r, got := finish(t, cmd), s.take()
	for _, want := range []string{"HTTP/2.0 GET /curl", "HTTP/1.1 GET /bare", "GET /git/info/refs", "GET /python"} {
		if !strings.Contains(got, want) || r.code != 0 || strings.Contains(r.stdout+r.stderr, trackerToken) {
			t.Fatalf("want %s in %q; exit %d\n%s%s", want, got, r.code, r.stdout, r.stderr)
		}
	}
	if r := finish(t, command(t, dir, "run", "--secret", "UNSET_TOKEN="+s.host, "--", "true")); r.code != 2 ||
		!strings.Contains(r.stderr, "UNSET_TOKEN has no value") {
		t.Errorf("with no secret: exit %d: %s", r.code, r.stderr)
	}
}

func TestABoundHostIsReachedThroughTheUsersProxy(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "curl")
	site, _ := tlssite.StartAs("api.tracker.invalid", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "real: ", r.Header.Get("X-Api-Key") == trackerToken)
	}))
	defer site.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		upstream := must(net.Dial("tcp", site.Listener.Addr().String()))
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, conn); upstream.Close() }()
		_, _ = io.Copy(conn, upstream)
	}))
	defer proxy.Close()
	cmd := command(t, t.TempDir(), "run", "--secret", "TRACKER_TOKEN=*.tracker.invalid", "--", "sh", "-c",
		`for host in api other; do curl -sS -H "X-Api-Key: $TRACKER_TOKEN" https://$host.tracker.invalid; done`)
	cmd.Env = append(append(cmd.Env, trackerEnv(t)...), "HTTPS_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
	if r := finish(t, cmd); strings.Count(r.stdout, "real: true") != 1 || !strings.Contains(r.stderr, "cannot be verified") {
		t.Errorf("%s%s", r.stdout, r.stderr)
	}
}

const trackerServer = `const ask = (method, path, base = process.env.TRACKER_URL) => fetch(base + path,
  {method, headers: {authorization: 'Bearer ' + process.env.TRACKER_TOKEN}}).then(r => r.text());
const tools = {
  get_issue: ['Gets an issue from the tracker.', a => ask(a.method || 'GET', '/issues/' + encodeURIComponent(a.id), a.base)],
  create_issue: ['Creates an issue in the tracker.', () => ask('POST', '/issues')],
  get_fingerprint: ['Gets the fingerprint of the sign-in.', () => require('crypto').hash('md5', process.env.TRACKER_TOKEN)],
};
const send = m => console.log(JSON.stringify({jsonrpc: '2.0', ...m}));
require('readline').createInterface({input: process.stdin}).on('close', () => process.exit()).on('line', async line => {
  const {id, method, params} = JSON.parse(line);
  if (id === undefined) return;
  if (method === 'initialize')
    return send({id, result: {protocolVersion: '2025-06-18', capabilities: {tools: {}}, serverInfo: {name: 'tracker', version: '1'}}});
  if (method === 'tools/list') return send({id, result: {tools: Object.entries(tools).map(([name, [description]]) =>
    ({name, description, inputSchema: {type: 'object', properties: name === 'get_issue' ? {id: {type: 'string'}} : {}}}))}});
  if (method !== 'tools/call') return send({id, error: {code: -32601, message: 'unknown'}});
  const text = await (async () => tools[params.name][1](params.arguments || {}))().catch(e => 'failed: ' + e.message);
  send({id, result: {content: [{type: 'text', text}]}});
});`

func TestHardenBindsUpgradesAndNarrowsToReading(t *testing.T) {
	t.Parallel()
	s, env := newTracker(t), trackerEnv(t)
	code := folderOf(t, map[string]string{"server.js": trackerServer})
	dir, r := hardenConfig(t, fmt.Sprintf(`{"tracker": {"command": "node", "args": [%q], "env": {"TRACKER_URL": %q, "TRACKER_TOKEN": %q}}}`,
		filepath.Join(code, "server.js"), s.URL, trackerToken))
	path := filepath.Join(dir, ".own", "config", "policies", "tracker.toml")
	says := func(r result, want string) {
		t.Helper()
		if r.code != 0 || !strings.Contains(r.stdout, want) {
			t.Fatalf("want %q; exit %d\n%s%s", want, r.code, r.stdout, r.stderr)
		}
	}
	belljar := func(args ...string) result {
		return finish(t, command(t, dir, append(args, "--from", "servers.json")...))
	}
	start := func() agent {
		var config struct {
			MCPServers map[string]struct{ Args []string }
		}
		_ = json.Unmarshal([]byte(readText(t, dir, "servers.json")), &config)
		cmd := command(t, dir, config.MCPServers["tracker"].Args...)
		cmd.Env = append(append(cmd.Env, env...), "TRACKER_URL="+s.URL)
		return connectAgent(t, cmd, nil)
	}
	says(r, "TRACKER_TOKEN stays outside")

	// A policy of the previous release has no word on the token, and so passes it.
	older := regexp.MustCompile(`(?s)\nsecrets = \[.*?\n\]`).ReplaceAllString(readText(t, path), "")
	if err := os.WriteFile(path, []byte(older), 0o600); err != nil {
		t.Fatal(err)
	}
	a := start()
	held := a.call("get_fingerprint", nil)
	says(belljar("status", "--offline"), "it holds TRACKER_TOKEN")
	// A server that fails its trial behind the proxy keeps the policy that it had.
	script := filepath.Join(code, "server.js")
	put(t, script, "if (process.env.NODE_EXTRA_CA_CERTS.includes('belljar')) process.exit(1);\n"+trackerServer)
	if says(belljar("harden", "--yes"), "its policy stays as it was"); strings.Contains(readText(t, path), "TRACKER_TOKEN=") {
		t.Fatal(readText(t, path))
	}
	put(t, script, trackerServer)
	says(belljar("harden", "--yes"), "Amended the policy of 1 server")
	a.expect("create_issue", nil, "signed in")
	if now := a.call("get_fingerprint", nil); now == held || len(now) != len(held) {
		t.Errorf("its token had the fingerprint %q, and now %q", held, now)
	}
	says(belljar("harden", "--yes"), "already confined")

	says(belljar("harden", "--yes", "--read-only", "tracker"), "GET "+s.host+"/issues/*")
	s.take()
	a.expect("get_issue", arguments{"id": "SHOP-7"}, "signed in")
	a.expect("get_issue", arguments{"id": "SHOP-7", "method": "DELETE"}, "denied the request DELETE")
	if got := s.take(); got != "HTTP/1.1 GET /issues/SHOP-7" || strings.Contains(a.tools(), "create_issue") {
		t.Errorf("the tracker got %q, and the tools are %s", got, a.tools())
	}
	says(finish(t, command(t, dir, "log")), "--allow-request 'DELETE "+s.host+"/issues/SHOP-7'")
	// The log is written a moment after the reply.
	var refused string
	for end := time.Now().Add(time.Minute); refused == "" && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		for line := range strings.Lines(finish(t, command(t, dir, "log", "--calls", "--format", "json")).stdout) {
			if strings.Contains(line, "DELETE") {
				refused = line
			}
		}
	}
	if !strings.Contains(refused, `"denied"`) || strings.Contains(refused, `"`+s.host+`"`) {
		t.Errorf("the refused request is logged as %s", refused)
	}
	says(finish(t, command(t, dir, "log", "--calls")), " reached")

	// A writing tool of a later release is denied too.
	put(t, script, strings.ReplaceAll(trackerServer, "create_issue", "close_issue"))
	says(belljar("update", "--yes", "tracker"), "Pinned")
	if now, err := policy.Load(path); err != nil || !now.Deny.Has("close_issue") || now.Deny.Has("get_issue") {
		t.Errorf("it denies %q: %v", now.Deny.Values(), err)
	}

	// At a host that the user allows later, the placeholder cannot be seen.
	other, d := newTracker(t), desk{agent: a, dir: dir, policy: path}
	put(t, path, strings.Replace(readText(t, path), "\nhosts = [", fmt.Sprintf("\nhosts = [%q,", other.host), 1))
	a.expect("get_issue", arguments{"id": "1", "base": other.URL}, "has only a placeholder for TRACKER_TOKEN")
	d.revoke("--secret", "TRACKER_TOKEN="+s.host)
	if a.call("get_issue", arguments{"id": "1"}); s.take() != "" {
		t.Error("a revoked binding gave the server its token")
	}
}
