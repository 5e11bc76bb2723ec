package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
)

// deadPort holds a port of loopback on which nothing listens.
func deadPort(t *testing.T) int {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(fd) })
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	bound, _ := syscall.Getsockname(fd)
	return bound.(*syscall.SockaddrInet4).Port
}

func TestAHostThatIsDownIsNotLoggedAsReached(t *testing.T) {
	t.Parallel()
	dir, port := t.TempDir(), deadPort(t)
	put(t, dir+"/in/at-start.txt", "")
	put(t, dir+"/code/server.js", evaluator)
	put(t, dir+"/code/package.json", "{}")
	a := connectAgent(t, command(t, dir, "run", "--read", "in", "--allow-host", fmt.Sprint("localhost:", port),
		"--", "node", "code/server.js"), nil)
	a.call("run", arguments{"code": fmt.Sprintf(
		`new Promise(done => require("net").connect(%d, "127.0.0.1").on("error", done).on("close", done).resume())`, port)})
	a.Close()
	wantUnreached(t, dir, fmt.Sprint(":", port))
}

func TestARemoteServerThatIsDownIsNotLoggedAsReached(t *testing.T) {
	t.Parallel()
	dir, host := t.TempDir(), fmt.Sprint("127.0.0.1:", deadPort(t))
	cmd := command(t, dir, "run", "http://"+host+"/mcp")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"run"}}` + "\n")
	finish(t, cmd)
	wantUnreached(t, dir, host)
}

func wantUnreached(t *testing.T, dir, host string) {
	t.Helper()
	text := finish(t, command(t, dir, "log", "--calls", "--touched", host)).stdout
	line := finish(t, command(t, dir, "log", "--calls", "--format", "json")).stdout
	if !strings.Contains(text, " unreached ") || strings.Contains(text, " reached ") ||
		gjson.Get(line, "hosts").Exists() || !strings.HasSuffix(gjson.Get(line, "unreached.0").Str, host) {
		t.Errorf("the log has\n%s%s", text, line)
	}
}
