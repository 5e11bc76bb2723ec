package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"belljar/internal/testkit"
)

// overHTTP starts the server on both HTTP transports, and scans it. It runs in a
// network namespace of its own, since the server is not ours.
const overHTTP = `
PORT=3001 "$NODE" "$SERVER" streamableHttp >&2 &
PORT=3002 "$NODE" "$SERVER" sse >&2 &
for port in 3001 3002; do
	until (: </dev/tcp/127.0.0.1/$port) 2>/dev/null; do kill -0 %1 %2 || exit 3; sleep 0.1; done
done
"$BELLJAR" scan --format json --fail-on never http://127.0.0.1:3001/mcp http://127.0.0.1:3002/sse
`

func TestSurfaceDigestIsTheSameOverEveryTransport(t *testing.T) {
	const name, version = "@modelcontextprotocol/server-everything", "2026.8.31"
	tree := testkit.Workspace("everything-" + version)
	script := filepath.Join(tree, "node_modules", name, "dist", "index.js")
	if _, err := os.Stat(script); err != nil {
		install := exec.Command(testkit.Need(t, "npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", tree, name+"@"+version)
		if out, err := install.CombinedOutput(); err != nil {
			t.Fatalf("npm install: %v\n%s", err, out)
		}
	}
	node := testkit.Need(t, "node")
	stdio := scanOne(t, "--no-probe", "--", node, script)
	if stdio.Status != "scanned" || len(stdio.Tools) != 13 {
		t.Fatalf("over stdio: %s with %d tools: %s", stdio.Status, len(stdio.Tools), stdio.Error)
	}

	args := []string{"--unshare-all", "--die-with-parent", "--clearenv", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--chdir", "/tmp"}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/hosts", node, tree, binary(t)} {
		args = append(args, "--ro-bind-try", path, path)
	}
	for variable, value := range map[string]string{"NODE": node, "SERVER": script, "BELLJAR": binary(t), "HOME": "/tmp", "PATH": "/usr/bin:/bin", "BELLJAR_OSV_URL": "off"} {
		args = append(args, "--setenv", variable, value)
	}
	servers := finish(t, exec.Command(testkit.Need(t, "bwrap"), append(args, "bash", "-c", overHTTP)...)).servers(t)
	if len(servers) != 2 {
		t.Fatalf("got %d servers", len(servers))
	}
	for _, s := range servers {
		if s.Status != "scanned" || s.Digest != stdio.Digest || s.Coverage.Probed {
			t.Errorf("%s: %s %s, digest %s; over stdio it is %s", s.Target, s.Status, s.Error, s.Digest, stdio.Digest)
		}
	}
}
