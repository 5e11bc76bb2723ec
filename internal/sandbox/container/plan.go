package container

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/loader"
	"belljar/internal/sandbox/ownership"
)

// Where belljar's own parts lie in the container.
const (
	binaryPath    = "/.belljar/belljar"
	libraryPrefix = "/.belljar/library-"
	privateFolder = "/.belljar/private"
)

// capabilities are the supervisor's. The command gets none.
var capabilities = []string{
	"NET_ADMIN", "NET_BIND_SERVICE", "NET_RAW", // the gateway
	"SYS_PTRACE", "DAC_OVERRIDE", // the watcher
	"CHOWN", "SETUID", "SETGID", "SETPCAP", "KILL", // starting and ending the command
}

// plan is a Spec in the engine's terms.
type plan struct {
	runConfig
	spec         sandbox.Spec // with its streams
	name         string
	engine       engine
	workshop     *Workshop // that holds the code, if one does
	image        image
	mounts       []string // the engine's options for them
	err          error    // why a mount cannot be made
	switchesUser bool     // belljar is root, and the command runs as an unprivileged user
}

func newPlan(ctx context.Context, e engine, spec sandbox.Spec) (*plan, error) {
	if spec.Image == "" && spec.Root == "" {
		spec.Image = setting(ImageVariable)
	} else if spec.Image != "" {
		spec.Root = ""
	}
	if spec.Image == "" && spec.Root == "" && runtime.GOOS != "linux" {
		return nil, unavailable("this machine's own programs cannot run in a Linux container",
			"scan a docker: target, or name an image that has the server's runtime in "+ImageVariable)
	}
	spec.Mounts = slices.Concat(spec.Mounts, layout.SocketMasks(spec.Mounts))
	p := &plan{spec: spec, engine: e, name: newName()}
	p.Spec = spec
	p.chooseUser()
	if spec.Nested && !e.podman {
		p.Caveats = append(p.Caveats,
			"Docker's seccomp profile keeps a browser from building its own sandbox, so it starts only without it")
	}
	var err error
	if p.image, err = e.image(ctx, spec.Image); err != nil {
		return nil, err
	}
	if p.Layout, err = layout.New(spec, p.User); err != nil {
		return nil, err
	}
	if err := p.mountSelf(); err != nil {
		return nil, err
	}
	if err := p.mountEtcFiles(); err != nil {
		return nil, err
	}
	p.translate()
	return p, p.err
}

// chooseUser runs the command as the caller, so that it can use the caller's files. If that
// is root and no folder is granted, it runs as an unprivileged user, on copies.
func (p *plan) chooseUser() {
	p.User = callersUser()
	granted := slices.ContainsFunc(p.spec.Mounts, func(m sandbox.Mount) bool {
		return m.Mode == sandbox.Writable || m.Live
	})
	if p.User.UID == 0 && !granted {
		p.User, p.switchesUser = layout.User{UID: ownership.User, GID: ownership.User}, true
	}
}

func callersUser() layout.User {
	if runtime.GOOS != "linux" {
		return layout.User{UID: 1000, GID: 1000} // the engine's file sharing ignores owners
	}
	return layout.User{UID: os.Geteuid(), GID: os.Getegid()}
}

func (p *plan) mountSelf() error {
	h, err := findHelper(p.image.arch)
	if err == nil {
		p.mountHelper(h.files)
	}
	return err
}

// mountHelper takes the sources of the program and then of its libraries.
func (p *plan) mountHelper(files []string) {
	p.bind(files[0], binaryPath, false)
	for i, library := range files[1:] {
		p.bind(library, libraryPrefix+strconv.Itoa(i), false)
	}
	if len(files) > 1 && p.spec.Image != "" {
		p.bind(nullDevice, loader.Preload, false)
	}
	p.Self = selfCommand(len(files) - 1)
}

// selfCommand starts belljar in a sandbox's container.
func selfCommand(libraries int) []string {
	var paths []string
	for i := range libraries {
		paths = append(paths, libraryPrefix+strconv.Itoa(i))
	}
	return loader.Command(paths, binaryPath)
}

// mountEtcFiles mounts the files that an engine would otherwise replace with its own.
func (p *plan) mountEtcFiles() (err error) {
	replaced := []string{hostsFile, "/etc/resolv.conf"}
	if p.engine.remote && !p.engine.podman { // Docker's client has no flag to keep Podman from these
		replaced = append(replaced, "/etc/passwd", "/etc/group")
	}
	p.Layout.Files = slices.DeleteFunc(p.Layout.Files, func(f initproc.File) bool {
		if !slices.Contains(replaced, f.Path) {
			return false
		}
		kept := filepath.Join(appdir.Cache(), "container", fmt.Sprintf("%x", sha256.Sum256(f.Data)))
		if p.workshop != nil {
			err = cmp.Or(err, p.workshop.Call(jobStore, f.Data, &kept))
			kept = Source(kept)
		} else if _, missing := os.Stat(kept); missing != nil {
			err = cmp.Or(err, fileio.Write(kept, f.Data, 0o644))
		}
		p.bind(kept, f.Path, false)
		return true
	})
	return err
}

// arguments returns the engine's command line. Nothing of the Spec's command or
// environment is on it, where any user could read it.
func (p *plan) arguments() []string {
	args := append(p.engine.runArguments(p.name, "sandbox", capabilities...),
		"--read-only", "--hostname", p.spec.Network.Host(), "--sysctl", "net.ipv4.ip_unprivileged_port_start=0")
	if p.engine.podman {
		// From Podman 5 on, that switch makes its own /dev/shm read-only too.
		shared := "/dev/shm:mode=1777,notmpcopyup"
		if size := p.spec.Limits.Disk; size > 0 {
			shared += ",size=" + strconv.FormatInt(size, 10)
		}
		args = append(args, "--read-only-tmpfs=false", "--tmpfs", shared)
	}
	return slices.Concat(args, p.limits(), p.mounts, []string{"--entrypoint", p.Self[0], p.image.digest}, p.Self[1:],
		[]string{supervisorArgument})
}

// runArguments are those of every container that belljar runs.
func (e engine) runArguments(name, role string, capabilities ...string) []string {
	args := []string{
		"run", "--rm", "--interactive", "--name", name, "--label", "belljar=" + role, "--pull", "never", "--network", "none",
		"--user", "0:0", "--workdir", "/", "--no-healthcheck", "--init=false", "--sig-proxy=false",
		"--log-driver", "none", // the stream holds all that the server says
		"--security-opt", "no-new-privileges", "--cap-drop", "ALL",
		"--security-opt", "label=disable", // SELinux would have the user's folders relabelled
	}
	for _, capability := range capabilities {
		args = append(args, "--cap-add", capability)
	}
	for _, name := range loader.Variables {
		args = append(args, "--env", name+"=")
	}
	if e.podman {
		args = append(args, "--image-volume", "ignore", "--systemd", "false", "--passwd=false")
	}
	// Unlike Docker, Podman looks for the keys that detach even with no terminal. Through a socket,
	// older clients refuse to have none, and lack the flag for proxies. A key counts only if it comes alone.
	if e.remote {
		args = append(args, "--detach-keys", "ctrl-^,ctrl-_,ctrl-^,ctrl-],ctrl-^,ctrl-^")
	} else if e.podman {
		args = append(args, "--detach-keys=", "--http-proxy=false")
	}
	return append(args, e.userNamespace()...)
}

// userNamespace is the same for all containers, so that they agree on who owns a volume's files.
func (e engine) userNamespace() []string {
	if e.keepsID {
		return []string{"--userns", "keep-id"}
	}
	return nil
}

// limits are backstops behind the supervisor's watchdog, with room for the supervisor itself.
func (p *plan) limits() []string {
	const spareProcesses, spareMemory = 128, 256 << 20
	l := p.spec.Limits
	var args []string
	if l.Processes > 0 {
		args = append(args, "--pids-limit", strconv.Itoa(l.Processes+spareProcesses))
	}
	if l.Memory > 0 {
		size := 2*l.Memory + l.Disk + spareMemory
		if len(p.Copies) > 0 {
			size += ownership.MaxCopied
		}
		args = append(args, "--memory", strconv.FormatInt(size, 10))
	}
	if l.Disk > 0 && !p.engine.podman {
		args = append(args, "--shm-size", strconv.FormatInt(l.Disk, 10))
	}
	return args
}
