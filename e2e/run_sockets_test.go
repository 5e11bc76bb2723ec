package e2e

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/testkit"
)

// socketFolder is short, as a socket's path must be.
func socketFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("", "s")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// daemon starts a program for the length of the test, and returns the first line that it prints.
func daemon(t *testing.T, program string, args ...string) string {
	cmd := exec.Command(testkit.Need(t, program), args...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, _ := bufio.NewReader(out).ReadString('\n')
	return strings.TrimSpace(line)
}

func TestASocketOutlivesItsDatabase(t *testing.T) {
	dir := socketFolder(t)
	path := filepath.Join(dir, "db.sock")
	const client = `import socket, sys
for _ in sys.stdin:
    s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.recv(99).decode(), flush=True)`
	cmd := command(t, dir, "run", "--use", path, "--", "python3", "-c", client, path)
	ask, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = ask.Close(), cmd.Wait() }()
	answers := bufio.NewScanner(out)
	expect := func(want string) {
		t.Helper()
		if _, _ = io.WriteString(ask, "\n"); !answers.Scan() || answers.Text() != want {
			t.Fatalf("got %q, want %q", answers.Text(), want)
		}
	}
	serve := func(path, text string) net.Listener {
		l, err := net.Listen("unix", path)
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			for c, err := l.Accept(); err == nil; c, err = l.Accept() {
				_, _ = io.WriteString(c, text)
				c.Close()
			}
		}()
		return l
	}
	expect("")
	if log := finish(t, command(t, dir, "log")).stdout; !strings.Contains(log, "nothing answers") {
		t.Errorf("the log does not say that the database is down: %s", log)
	}
	for _, life := range []string{"first", "second"} {
		l := serve(path, life)
		expect(life)
		l.Close()
	}
	defer serve(path+".other", "not granted").Close()
	if err := os.Symlink(path+".other", path); err != nil {
		t.Fatal(err)
	}
	expect("")
}

func TestTheSSHAgentIsGrantedByName(t *testing.T) {
	dir := socketFolder(t)
	daemon(t, "ssh-agent", "-D", "-a", dir+"/agent")
	t.Setenv("SSH_AUTH_SOCK", dir+"/agent")
	t.Setenv("HOME", dir)
	setUp := exec.Command("sh", "-ec", `ssh-keygen -q -t ed25519 -N '' -f key; ssh-add key; git init -q app
		printf '[user]\nname=T\nemail=t@example.invalid\nsigningkey=~/key.pub\n[gpg]\nformat=ssh\n' >.gitconfig`)
	setUp.Dir = dir
	if r := finish(t, setUp); r.code != 0 {
		t.Fatal(r.stderr)
	}
	commit := func(flags ...string) result {
		args := append(append([]string{"run", "--write", "app"}, flags...), "--", "git", "-C", "app", "commit", "-S",
			"--allow-empty", "-m", "signed")
		return finish(t, command(t, dir, args...))
	}
	if r := commit("--pass-env", "SSH_AUTH_SOCK"); r.code == 0 {
		t.Errorf("it signed without the grant: %s", r.stdout)
	}
	if r := commit("--use", "ssh-agent"); r.code != 0 {
		t.Errorf("it could not sign: %s", r.stderr)
	}
}

func TestTheKeychainIsAllOfTheBusThatIsGranted(t *testing.T) {
	dir := socketFolder(t)
	testkit.Need(t, "xdg-dbus-proxy")
	// This bus can start no service of the machine's.
	config := `<busconfig><type>session</type><listen>unix:path=` + dir + `/bus</listen><policy context="default">
		<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`
	if err := os.WriteFile(dir+"/bus.conf", []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", daemon(t, "dbus-daemon", "--config-file", dir+"/bus.conf", "--print-address"))
	// The bus itself answers for a name that the filter lets through. For any other, the filter does.
	ask := func(name string, flags ...string) string {
		args := append(append([]string{"run"}, flags...), "--", testkit.Need(t, "dbus-send"), "--print-reply",
			"--dest="+name, "/", "a.b.c")
		return finish(t, command(t, dir, args...)).stderr
	}
	const fromBus = "was not provided by any .service files"
	if said := ask("org.freedesktop.secrets", "--use", "keychain"); !strings.Contains(said, fromBus) {
		t.Errorf("the keychain was not reached: %s", said)
	}
	if said := ask("invalid.Other", "--use", "keychain"); strings.Contains(said, fromBus) ||
		!strings.Contains(said, "ServiceUnknown") {
		t.Errorf("another service was not filtered out: %s", said)
	}
	if said := ask("org.freedesktop.secrets"); !strings.Contains(said, "Failed to open connection") {
		t.Errorf("the bus was reached without the grant: %s", said)
	}
	long := filepath.Join(dir, strings.Repeat("x", 100)) // more than a socket's path can hold
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	if said := ask("org.freedesktop.secrets", "--use", "keychain"); !strings.Contains(said, fromBus) {
		t.Errorf("with a long TMPDIR, the keychain was not reached: %s", said)
	}
}
