package native

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/initcmd"
	"belljar/internal/sandbox/layout"
)

// idmaps holds, for each owner, a user namespace that swaps it with the
// unprivileged user. Making one takes a process, so all sandboxes share them.
var idmaps struct {
	sync.Mutex
	of map[layout.User]*os.File
}

// mountMapped attaches source at a path, with its owner's files shown as the
// unprivileged user's. What that user writes there is stored as the owner's.
func mountMapped(source *os.File, info fs.FileInfo, at string) error {
	tree, err := unix.OpenTree(int(source.Fd()), "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	stat := info.Sys().(*syscall.Stat_t)
	userns, err := idmapOf(layout.User{UID: int(stat.Uid), GID: int(stat.Gid)})
	if err != nil {
		return err
	}
	attr := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_IDMAP, Userns_fd: uint64(userns.Fd())}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attr); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func idmapOf(owner layout.User) (*os.File, error) {
	idmaps.Lock()
	defer idmaps.Unlock()
	if userns := idmaps.of[owner]; userns != nil {
		return userns, nil
	}
	userns, err := newUserNamespace(swap(owner.UID), swap(owner.GID))
	if err != nil {
		return nil, err
	}
	if idmaps.of == nil {
		idmaps.of = map[layout.User]*os.File{}
	}
	idmaps.of[owner] = userns
	return userns, nil
}

// newUserNamespace returns a user namespace with the given maps, and no process in it.
func newUserNamespace(uids, gids string) (*os.File, error) {
	// It can be created only with a process. An init that gets no message just waits, so it serves.
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0])
	control := os.NewFile(uintptr(pair[1]), "control")
	defer control.Close()
	holder := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"belljar", initcmd.Argument}, Env: []string{},
		ExtraFiles: []*os.File{control},
		// Given the maps, Go would copy all of belljar's memory, so that it can write them while the child waits.
		SysProcAttr: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_VM | unix.CLONE_VFORK},
	}
	if err := holder.Start(); err != nil {
		return nil, err
	}
	defer func() {
		_ = holder.Process.Kill()
		go func() { _ = holder.Wait() }()
	}()
	dir := fmt.Sprintf("/proc/%d/", holder.Process.Pid)
	if err := errors.Join(os.WriteFile(dir+"uid_map", []byte(uids), 0), os.WriteFile(dir+"gid_map", []byte(gids), 0)); err != nil {
		return nil, err
	}
	return os.Open(dir + "ns/user")
}

// swap returns the text of a map that exchanges id and the unprivileged user's, and leaves the rest as they are.
func swap(id int) string {
	const ids = 1<<32 - 1
	line := func(inside, outside, count int) string { return fmt.Sprintln(inside, outside, count) }
	low, high := min(id, unprivileged), max(id, unprivileged)
	if low == high {
		return line(0, 0, ids)
	}
	text := line(low, high, 1) + line(high, low, 1)
	for _, span := range [][2]int{{0, low}, {low + 1, high}, {high + 1, ids}} {
		if span[1] > span[0] {
			text += line(span[0], span[0], span[1]-span[0])
		}
	}
	return text
}
