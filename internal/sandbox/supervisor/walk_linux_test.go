package supervisor

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/ownthread"
)

func TestClosedFoldersAreCountedAndKeepTheirModes(t *testing.T) {
	for _, mode := range []os.FileMode{0, 0o300, 0o600} {
		root := t.TempDir()
		closed := root + "/closed"
		err := errors.Join(os.MkdirAll(closed+"/inner", 0o700), os.WriteFile(closed+"/inner/file", []byte("12345"), 0o600), os.Chmod(closed, mode))
		var size int64
		var whole bool
		err = errors.Join(err, ownthread.Run(func() error {
			if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]); err != nil {
				return err
			}
			whole = eachFile([]string{root}, func(stat *unix.Stat_t) {
				if stat.Mode&unix.S_IFMT == unix.S_IFREG {
					size += stat.Size
				}
			})
			return nil
		}))
		info, missing := os.Stat(closed)
		if err = errors.Join(err, missing, os.Chmod(closed, 0o700)); err != nil {
			t.Fatal(err)
		}
		if !whole || size != 5 || info.Mode().Perm() != mode {
			t.Errorf("mode %v: counted %d bytes, all: %v, and left %v", mode, size, whole, info.Mode())
		}
	}
}
