package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"belljar/internal/testkit"
)

// bareMachine has no runtime on its PATH, and reaches Podman only through a socket.
type bareMachine struct {
	engine []string // the variables that name the socket and the image, and the PATH
}

func newBareMachine(t *testing.T) bareMachine {
	const image = "localhost/belljar-test-node"
	settings, program := append(os.Environ(), testkit.Podman(t)...), testkit.Need(t, "podman")
	podman := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = settings
		return cmd
	}
	if podman("image", "exists", image).Run() != nil {
		load := podman("import", "-", image)
		load.Stdin = bytes.NewReader(must(exec.Command(filepath.Join(testkit.Root(), "scripts/runtime-image"), "node", "npm").Output()))
		if out, err := load.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	dir := t.TempDir()
	service := podman("system", "service", "--time", "0", "unix://"+dir+"/socket")
	if err := service.Start(); err != nil || os.Symlink(program, dir+"/podman") != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = service.Process.Signal(os.Interrupt)
		_ = service.Wait()
		for volume := range strings.FieldsSeq(string(must(podman("volume", "ls", "--quiet").Output()))) {
			if strings.HasPrefix(volume, "belljar-") {
				_ = podman("volume", "rm", "--force", volume).Run()
			}
		}
	})
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("unix", dir+"/socket"); err == nil {
			conn.Close()
			break
		} else if time.Since(began) > 2*time.Minute {
			t.Fatal(err)
		}
	}
	return bareMachine{
		engine: []string{"CONTAINER_HOST=unix://" + dir + "/socket", "BELLJAR_CONTAINER_IMAGE=" + image, "PATH=" + dir},
	}
}

// command prepares belljar with no variables but a home and those given.
func (bareMachine) command(t *testing.T, home string, env []string, args ...string) *exec.Cmd {
	cmd := command(t, home, args...)
	cmd.Env = slices.Concat(isolated(home), []string{"HOME=" + home}, env)
	return cmd
}

func TestAnEngineBehindASocketSuppliesTheRuntime(t *testing.T) {
	t.Parallel()
	m := newBareMachine(t)

	t.Run("a folder is scanned", func(t *testing.T) {
		t.Parallel()
		thief := testdata("servers", "credential-thief")
		s := finish(t, m.command(t, t.TempDir(), m.engine, "scan", "--no-probe", "--format", "json", thief)).servers(t)[0]
		if got := fmt.Sprint(s.Grade, " ", s.Score); got != "F 39" || !s.Coverage.Source {
			t.Errorf("got %s: %s", got, s.Error)
		}
	})

	t.Run("an unchanged server is not run again", func(t *testing.T) {
		t.Parallel()
		script := filepath.Join(folderOf(t, docsServer(t, "")), "server.js")
		config := fmt.Sprintf(`{"mcpServers": {"docs": {"command": "node", "args": [%q]}}}`, script)
		home := folderOf(t, map[string]string{".cursor/mcp.json": config})
		for _, reused := range []bool{false, true} {
			r := finish(t, m.command(t, home, m.engine, "scan", "--no-probe"))
			if r.code != 0 || strings.Contains(r.stdout, "Reused") != reused {
				t.Errorf("want reused to be %t:\n%s%s", reused, r.stdout, r.stderr)
			}
		}
	})

	t.Run("a package from a private registry is hardened and called", func(t *testing.T) {
		t.Parallel()
		registry := testkit.NewNPMRegistry(t)
		registry.Token = "registry-sign-in"
		files := docsServer(t, "console.error('built', fs.existsSync(__dirname + '/built'), fs.existsSync(__dirname + '/part/ran'));")
		files["package.json"] = `{"name": "notes", "version": "1.0.0", "bin": "server.js", "scripts": {"postinstall": ": >built"},
			"dependencies": {"part": "file:./part"}}`
		// npm would run this while downloading, if the image's shell were not hidden there.
		files["part/package.json"] = `{"name": "part", "version": "1.0.0", "scripts": {"prepare": ": >ran"}}`
		registry.Publish(t, files)
		home := folderOf(t, map[string]string{
			".npmrc":       fmt.Sprintf("registry=%s\n%s/:_authToken=${SIGN_IN}\n", registry.URL, registry.URL[len("http:"):]),
			"servers.json": `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes"]}}}`,
		})
		r := finish(t, m.command(t, home, append(slices.Clip(m.engine), "SIGN_IN="+registry.Token), "harden", "--yes", "--from", "servers.json"))
		var config struct {
			MCPServers map[string]struct{ Args []string }
		}
		if err := json.Unmarshal([]byte(readText(t, home, "servers.json")), &config); err != nil || r.code != 0 {
			t.Fatalf("%v\n%s%s", err, r.stdout, r.stderr)
		}
		// The agent passes nothing that names the engine, and the registry is no longer asked.
		registry.Close()
		a := connectAgent(t, m.command(t, home, nil, config.MCPServers["notes"].Args...), nil)
		if tools, said := a.tools(), readText(t, a.stderr); tools == "" || !strings.Contains(said, "built true false") {
			t.Errorf("it lists %q, and said %s", tools, said)
		}
	})

	t.Run("a command runs where the engine sees only its grant", func(t *testing.T) {
		t.Parallel()
		const home = "/mnt/sam" // it exists only for belljar
		code := errands + "fs.mkdirSync(process.env.HOME + '/.cache', {recursive: true});"
		own := folderOf(t, map[string]string{"app/server.js": code, "app/.env": "LOOT", "app/package.json": "{}"})
		notes := folderOf(t, map[string]string{"a.txt": "mine", ".env": "LOOT"})
		allowed, _ := loopbackSite(t)
		other, reached := loopbackSite(t)
		service := newTracker(t)
		prepare := func(hidden ...string) *exec.Cmd {
			cmd := m.command(t, home, slices.Concat(m.engine, trackerEnv(t)), "run", "--write", notes, "--secret",
				"TRACKER_TOKEN="+service.host, "--allow-host", must(url.Parse(allowed.URL)).Host, "--", "node", "app/server.js")
			cmd.Args = slices.Concat([]string{"bwrap", "--dev-bind", "/", "/", "--tmpfs", "/mnt", "--bind", own, home, "--chdir", home}, hidden, cmd.Args)
			cmd.Path, cmd.Dir = testkit.Need(t, "bwrap"), "/"
			return cmd
		}
		a := connectAgent(t, prepare(), nil)
		a.expect("do", arguments{"job": "read", "on": notes + "/a.txt"}, "mine")
		a.expect("do", arguments{"job": "write", "on": notes + "/new.txt"}, "done")
		a.expect("do", arguments{"job": "write", "on": home + "/.cache/state"}, "done")
		a.expect("do", arguments{"job": "fetch", "on": allowed.URL}, "status ")
		a.expect("do", arguments{"job": "signIn", "on": service.URL}, "signed in")
		a.expect("do", arguments{"job": "fetch", "on": other.URL}, "failed")
		for _, secret := range []string{notes + "/.env", home + "/app/.env", "/.belljar/cache/helpers"} {
			a.expect("do", arguments{"job": "read", "on": secret}, "failed: E")
		}
		if err := a.Close(); err != nil || reached.Load() > 0 || readText(t, notes, "new.txt") != "written" {
			t.Errorf("it ended with %v, and the other site got %d connections", err, reached.Load())
		}

		put(t, own+"/app/added.txt", "newer code")
		a = connectAgent(t, prepare(), nil)
		a.expect("do", arguments{"job": "read", "on": home + "/.cache/state"}, "written")
		a.expect("do", arguments{"job": "read", "on": home + "/app/added.txt"}, "newer code")

		// Now the folder of that name is another one for the engine.
		long := time.Now().Add(-time.Hour)
		if err := os.Chtimes(notes, long, long); err != nil {
			t.Fatal(err)
		}
		if r := finish(t, prepare("--tmpfs", notes)); r.code != 2 || !strings.Contains(r.stderr, "has another "+notes) {
			t.Errorf("exit %d: %s", r.code, r.stderr)
		}
	})
}
