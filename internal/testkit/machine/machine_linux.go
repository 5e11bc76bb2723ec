package machine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"belljar/internal/base/fileio"
)

//go:embed machine.sh
var script string

// nobody owns the machine where root starts it, so that nothing on it has root's rights.
const nobody = 65534

// What a command may do besides run.
const (
	use      = "use"      // nothing
	unpack   = "unpack"   // change the kept packages
	download = "download" // that, and reach the registries; no code of a package may run
)

// Machine describes a machine. Each command gets a new one.
type Machine struct {
	kept   string   // lasts, and is shared by all checkouts
	mounts []string // options of bwrap
	path   string
}

// New returns a machine that has node, uv, and the given programs under their names.
func New(programs map[string]string) (*Machine, error) {
	m := &Machine{
		kept: filepath.Join(os.TempDir(), fmt.Sprint("belljar-machine-", os.Getuid())),
		path: "/usr/local/bin:/usr/bin:/bin",
	}
	for _, name := range []string{"", "scratch", "programs", "installed", "npm", "uv", "belljar"} {
		dir := filepath.Join(m.kept, name)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
		if os.Getuid() == 0 {
			if err := os.Lchown(dir, nobody, nobody); err != nil {
				return nil, err
			}
		}
	}
	found := map[string]string{}
	for _, name := range []string{"bwrap", "unshare", "node", "uv", "uvx"} {
		path, err := exec.LookPath(name)
		if err != nil {
			return nil, fmt.Errorf("%s is missing; scripts/test installs it", name)
		}
		found[name] = fileio.Real(path)
	}
	if prefix := filepath.Dir(filepath.Dir(found["node"])); prefix != "/usr" {
		m.mounts, m.path = []string{"--ro-bind", prefix, "/opt/node"}, "/opt/node/bin:"+m.path
	}
	err := errors.Join(m.add("uv", found["uv"]), m.add("uvx", found["uvx"]))
	for name, path := range programs {
		err = errors.Join(err, m.add(name, path))
	}
	return m, err
}

// add installs a copy of a program, since its own folder may be closed to the machine's owner.
func (m *Machine) add(name, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	copied := filepath.Join(m.kept, "programs", fmt.Sprintf("%s-%x", name, sha256.Sum256([]byte(path))))
	m.mounts = append(m.mounts, "--ro-bind", copied, "/usr/local/bin/"+name)
	if old, _ := os.ReadFile(copied); slices.Equal(old, data) {
		return nil
	}
	fresh := copied + "." + rand.Text()
	return errors.Join(os.WriteFile(fresh, data, 0o755), os.Rename(fresh, copied))
}

// WithoutUserNamespaces returns the machine with those switched off.
func (m Machine) WithoutUserNamespaces() *Machine {
	m.mounts = append(slices.Clip(m.mounts), "--disable-userns")
	return &m
}

// Command prepares a command to run on a new machine, which is gone when it ends.
func (m *Machine) Command(ctx context.Context, argv ...string) *exec.Cmd {
	return m.command(ctx, use, argv...)
}

func (m *Machine) command(ctx context.Context, mode string, argv ...string) *exec.Cmd {
	namespaces := []string{"--map-root-user", "--mount"}
	env := []string{
		"HOME=" + Home, "USER=sam", "LOGNAME=sam", "SHELL=/bin/sh", "LANG=C.UTF-8", "TZ=UTC", "PATH=" + m.path,
		"BELLJAR_OSV_URL=off", "npm_config_update_notifier=false", "UV_PYTHON_DOWNLOADS=never",
	}
	if mode == download {
		env = append(env, slices.DeleteFunc(os.Environ(), func(pair string) bool {
			name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
			return !strings.Contains(name, "CERT") && !strings.HasSuffix(name, "_PROXY")
		})...)
	} else {
		namespaces = append(namespaces, "--net")
		env = append(env, "npm_config_offline=true", "UV_OFFLINE=1")
	}
	setUp := []string{"sh", "-c", script, "machine", m.kept, mode, Home, Internet}
	cmd := exec.CommandContext(ctx, "unshare", slices.Concat(namespaces, setUp, m.mounts, []string{"--"}, argv)...)
	cmd.Dir, cmd.Env = "/", env
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}
