package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// PostgresPassword is the password in the URL of every test database.
const PostgresPassword = "hunter2-of-the-fleet"

// nobody runs PostgreSQL where the test runs as root, which PostgreSQL refuses.
const nobody = 65534

// Postgres is a real PostgreSQL server on loopback.
type Postgres struct {
	t        testing.TB
	bin, dir string
	port     string
	server   *exec.Cmd
	made     int
}

// NewPostgres starts an empty server, which lasts as long as the test.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	// Debian keeps the server's programs off the PATH.
	initdb, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(initdb) == 0 {
		initdb = []string{Need(t, "initdb")}
	}
	// Only its owner may enter t.TempDir.
	dir, err := os.MkdirTemp("", "belljar-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	p := &Postgres{t: t, bin: filepath.Dir(initdb[len(initdb)-1]), dir: dir, port: freePort(t)}
	t.Cleanup(func() {
		p.Stop()
		_ = os.RemoveAll(dir)
	})
	err = os.WriteFile(filepath.Join(dir, "password"), []byte(PostgresPassword), 0o644)
	if err == nil && os.Getuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if err != nil {
		t.Fatal(err)
	}
	p.run("initdb", "--pgdata=data", "--username=fleet", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8",
		"--no-locale", "--no-sync")
	p.Start()
	return p
}

// NewDatabase returns the URL of a new, empty database.
func (p *Postgres) NewDatabase() string {
	p.made++
	name := fmt.Sprint("fleet", p.made)
	p.run("createdb", name)
	return fmt.Sprintf("postgres://fleet:%s@127.0.0.1:%s/%s?sslmode=disable", PostgresPassword, p.port, name)
}

// Start starts the server, and waits until it takes connections.
func (p *Postgres) Start() {
	p.t.Helper()
	p.server = p.command("postgres", "-D", "data", "-h", "127.0.0.1", "-k", "", "-F")
	if err := p.server.Start(); err != nil {
		p.t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * time.Minute); p.command("pg_isready").Run() != nil; time.Sleep(
		50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("PostgreSQL did not start")
		}
	}
}

// Stop ends the server as a crash would, with no goodbye to its clients.
func (p *Postgres) Stop() {
	if p.server != nil && p.server.Process != nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT)
		_ = p.server.Wait()
	}
	p.server = nil
}

func (p *Postgres) run(program string, args ...string) {
	p.t.Helper()
	if out, err := p.command(program, args...).CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PGHOST=127.0.0.1", "PGPORT=" + p.port, "PGUSER=fleet", "PGPASSWORD=" + PostgresPassword}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
