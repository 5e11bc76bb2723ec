package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/ownership"
)

const unprivileged = ownership.User

// stageDir gets a tmpfs, seen by one thread only, in which the mounts are staged.
const stageDir = "/dev/shm"

// stage is a Spec made ready for the user who will build it. When belljar is root, that
// is an unprivileged user, who could neither reach nor read root's files. So each
// mount is staged: shown again below stageDir, as if that user owned it.
type stage struct {
	wall         string
	spec         sandbox.Spec
	self         *os.File
	inside, host layout.User
	caveats      []string

	helperJob    *helperJob // set when a helper is to stage the mounts
	copied       int64
	tmpfsMounted bool // on stageDir, in a namespace of this thread's own
	isInits      bool // it is made in the namespace of an init that runs already, and ends with that
	chowned      []string
}

var errMustStayRoot = errors.New("owners cannot be mapped here")

// newStage may move the calling thread into a mount namespace of its own.
func newStage(wall string, spec sandbox.Spec) (*stage, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, &sandbox.UnavailableError{
			Wall: wall, Cause: "belljar cannot find its own binary: " + err.Error(), Remedy: "mount /proc",
		}
	}
	me := layout.User{UID: os.Geteuid(), GID: os.Getegid()}
	st := &stage{wall: wall, spec: spec, self: self, inside: me, host: me}
	if me.UID != 0 {
		return st, nil
	}
	err = st.switchUser()
	if errors.Is(err, errMustStayRoot) {
		st.restore()
		st.caveats = []string{"it runs under root's uid, with no capabilities: " + err.Error()}
	} else if err != nil {
		st.close()
		return nil, err
	}
	return st, nil
}

// idExists reports whether an id is mapped here. It is not when root is an ordinary user in a user namespace.
func idExists(id int) bool {
	return slices.ContainsFunc(ownIDs("uid_map"), func(m syscall.SysProcIDMap) bool { return id >= m.HostID && id < m.HostID+m.Size })
}

// canSwitchUser reports whether this machine has the unprivileged user, and a place to stage its mounts.
func canSwitchUser() bool {
	_, err := os.Stat(stageDir)
	return err == nil && idExists(unprivileged)
}

// selfIsPrivate reports whether the unprivileged user could not run belljar's binary.
func (st *stage) selfIsPrivate() bool {
	info, err := st.self.Stat()
	return err != nil || info.Mode()&0o005 != 0o005
}

func (st *stage) switchUser() (err error) {
	if !canSwitchUser() {
		return errMustStayRoot
	}
	spec := st.spec
	spec.Mounts = slices.Clone(spec.Mounts)
	var mounts []stagedMount
	for i, m := range spec.Mounts {
		if m.Mode != sandbox.Masked {
			spec.Mounts[i].Target = layout.Target(m)
			mounts = append(mounts, stagedMount{Mount: m, newSource: &spec.Mounts[i].Source})
		}
	}
	if spec.Root != "" {
		mounts = append(mounts, stagedMount{Mount: sandbox.Mount{Source: spec.Root}, newSource: &spec.Root})
	}
	self, private := "", !st.isInits && st.selfIsPrivate()
	if private {
		path, _ := os.Executable()
		mounts = append(mounts, stagedMount{Mount: sandbox.Mount{Source: path}, newSource: &self})
	}
	inside := insideUser(st.spec) // before the stage covers a source
	if hasAdminCapabilities() {
		err = st.stageAll(mounts)
	} else {
		st.helperJob, err = newHelperJob(mounts, private)
	}
	if err != nil {
		return err
	}
	if self != "" {
		staged, err := os.Open(self)
		if err != nil {
			return err
		}
		st.self.Close()
		st.self = staged
	}
	st.spec, st.inside, st.host = spec, inside, layout.User{UID: unprivileged, GID: unprivileged}
	return nil
}

// stagedMount is a mount to be staged, and where to store its new source path.
type stagedMount struct {
	sandbox.Mount
	newSource *string
	handle    *os.File
}

// newHelperJob leaves the staging to the helper. The last mount may be belljar's own binary.
func newHelperJob(mounts []stagedMount, lastIsSelf bool) (*helperJob, error) {
	e := &helperJob{}
	for _, l := range mounts {
		if l.Mode == sandbox.Writable || l.Live {
			return nil, errMustStayRoot
		}
		*l.newSource, _ = filepath.Abs(l.Source)
		l.Source = *l.newSource
		e.Mounts = append(e.Mounts, l.Mount)
	}
	if lastIsSelf {
		e.Self = len(mounts)
	}
	return e, nil
}

// unshare gives the calling thread a mount namespace from which no mount spreads to the machine.
func (st *stage) unshare() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return Explain(st.wall, "root cannot make a mount namespace: "+err.Error())
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return Explain(st.wall, "root cannot change mounts: "+err.Error())
	}
	return nil
}

func (st *stage) mountTmpfs() error {
	if err := unix.Mount("tmpfs", stageDir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0755"); err != nil {
		return fmt.Errorf("mounting on %s: %w", stageDir, err)
	}
	st.tmpfsMounted = !st.isInits
	return nil
}

func (st *stage) stageAll(mounts []stagedMount) error {
	if len(mounts) == 0 {
		return nil
	}
	if !st.isInits {
		if err := st.unshare(); err != nil {
			return err
		}
	}
	// All are opened first, since the tmpfs may hide some of them.
	for i := range mounts {
		handle, err := os.OpenFile(mounts[i].Source, unix.O_PATH, 0)
		if err != nil {
			return fmt.Errorf("cannot show %s in the sandbox: %w", mounts[i].Source, errors.Unwrap(err))
		}
		defer handle.Close()
		mounts[i].handle = handle
	}
	if err := st.mountTmpfs(); err != nil {
		return err
	}
	for i, l := range mounts {
		*l.newSource = stagedPath(i + 1)
		if err := st.stageOne(l, *l.newSource); err != nil {
			return fmt.Errorf("cannot make %s accessible to an unprivileged user: %w", l.Source, err)
		}
	}
	return nil
}

// stageOne shows a mount at another path, as if the unprivileged user owned it.
func (st *stage) stageOne(l stagedMount, at string) error {
	info, err := l.handle.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(at, 0o755)
	} else {
		err = os.WriteFile(at, nil, 0o644)
	}
	if err != nil {
		return err
	}
	if mountMapped(l.handle, info, at) == nil {
		return nil
	}
	source := "/proc/thread-self/fd/" + strconv.Itoa(int(l.handle.Fd()))
	switch {
	case l.Mode == sandbox.Writable || l.Live:
		return errMustStayRoot
	case l.Mode == sandbox.Scratch:
		st.chowned = append(st.chowned, l.Source)
		if err := ownership.Chown(source, unprivileged); err != nil {
			return err
		}
	case !ownership.Public(source):
		return ownership.Copy(source, at, &st.copied)
	}
	return unix.Mount(source, at, "", unix.MS_BIND|unix.MS_REC, "")
}

// setup is what a wall builds from, less the layout.
func (st *stage) setup() Setup {
	return Setup{Hostname: st.spec.Network.Host(), Image: st.spec.Root != "", Inside: st.inside, Host: st.host}
}

// layOut works out the sandbox's file system, from the staged mounts.
func (st *stage) layOut() (*layout.Layout, error) {
	l, err := layout.New(st.spec, st.inside)
	if err == nil && st.helperJob != nil {
		st.helperJob.redirect(l.Steps)
	}
	return l, err
}

// unmount takes the staged mounts away from this thread.
func (st *stage) unmount() {
	if st.tmpfsMounted {
		_ = unix.Unmount(stageDir, unix.MNT_DETACH)
	}
	st.tmpfsMounted = false
}

// restore unmounts stageDir, and gives root back the scratch folders that were chowned.
func (st *stage) restore() {
	st.unmount()
	for _, dir := range st.chowned {
		_ = ownership.Chown(dir, 0)
	}
	st.chowned = nil
}

func (st *stage) close() {
	st.restore()
	st.self.Close()
}
