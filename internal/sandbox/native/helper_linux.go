package native

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/initproc"
)

// Root inside Docker may create user namespaces, and yet lack CAP_SYS_ADMIN. The
// mounts are then staged by a helper: belljar again, as root of a user namespace
// in which every id is mapped to itself.

const helperArgument = "--belljar-stage"

// helperJob tells the helper which mounts to stage, and which process to start then.
type helperJob struct {
	Wall   string
	Mounts []sandbox.Mount
	Self   int // the position in Mounts, from 1, of belljar's own binary; or 0
	Path   string
	Args   []string
	Attr   *syscall.SysProcAttr
	Files  int // how many descriptors it passes on
}

func init() {
	if len(os.Args) != 2 || os.Args[1] != helperArgument {
		return
	}
	if err := runHelper(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runHelper() error {
	var e helperJob
	if err := json.NewDecoder(os.Stdin).Decode(&e); err != nil {
		return err
	}
	st, mounts := &stage{wall: e.Wall}, make([]stagedMount, len(e.Mounts))
	for i, m := range e.Mounts {
		mounts[i] = stagedMount{Mount: m, newSource: new(string)}
	}
	defer st.restore()
	if err := st.stageAll(mounts); err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: e.Path, Args: e.Args, Dir: "/", SysProcAttr: e.Attr, Stderr: os.Stderr}
	for i := range e.Files {
		cmd.ExtraFiles = append(cmd.ExtraFiles, os.NewFile(uintptr(initcmd.ControlFD+i), "passed"))
	}
	if e.Self > 0 {
		var err error
		if cmd.ExtraFiles[1], err = os.Open(stagedPath(e.Self)); err != nil {
			return err
		}
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("creating its namespaces: %w", errors.Unwrap(err))
	}
	cmd.ExtraFiles[0].Close()
	_ = cmd.Wait()
	return nil
}

// throughHelper returns a command that stages the mounts, and then runs cmd.
func (st *stage) throughHelper(cmd *exec.Cmd) (*exec.Cmd, error) {
	e := *st.helperJob
	e.Wall, e.Path, e.Args, e.Attr, e.Files = st.wall, cmd.Path, cmd.Args, cmd.SysProcAttr, len(cmd.ExtraFiles)
	data, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"belljar", helperArgument},
		Env: cmd.Env, Stdin: strings.NewReader(string(data)), Stderr: cmd.Stderr, ExtraFiles: cmd.ExtraFiles,
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_NEWUSER, Setsid: true, Pdeathsig: syscall.SIGKILL,
			UidMappings: ownIDs("uid_map"), GidMappings: ownIDs("gid_map"), GidMappingsEnableSetgroups: true,
		},
	}, nil
}

// redirect rewrites the sources of steps to the paths at which the helper will stage them.
func (e *helperJob) redirect(steps []initproc.Step) {
	for i, step := range steps {
		longest := -1
		for n, l := range e.Mounts {
			rest, ok := strings.CutPrefix(step.Source, l.Source)
			if step.Kind == initproc.Bind && ok && (rest == "" || rest[0] == '/') && len(l.Source) > longest {
				steps[i].Source, longest = stagedPath(n+1)+rest, len(l.Source)
			}
		}
	}
}

func stagedPath(n int) string { return stageDir + "/" + strconv.Itoa(n) }

// ownIDs maps each id that exists here to itself.
func ownIDs(file string) (maps []syscall.SysProcIDMap) {
	data, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(data)) {
		var first, outside, count int
		if _, err := fmt.Sscan(line, &first, &outside, &count); err == nil {
			maps = append(maps, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: count})
		}
	}
	return maps
}

// hasAdminCapabilities reports whether root can stage mounts and watch the command without a helper.
func hasAdminCapabilities() bool {
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_SYS_PTRACE | 1<<unix.CAP_NET_ADMIN
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&needed == needed
}
