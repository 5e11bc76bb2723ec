package initproc

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/ownthread"
	"belljar/internal/sandbox/view"
)

func TestLandlockAllowsNoNeighbourOfAFileGrantedAlone(t *testing.T) {
	dir := t.TempDir()
	plan := &Plan{Landlock: LandlockVersion(), View: &view.Plan{Mounts: []view.Mount{
		{Target: "/data/granted", Source: dir + "/granted", Kind: view.Bind},
		{Target: filerule.SingleFolders + "/0", Source: dir, Kind: view.Bind},
	}}}
	var granted, neighbour error
	err := errors.Join(os.WriteFile(dir+"/granted", nil, 0o700), os.WriteFile(dir+"/neighbour", nil, 0o700), ownthread.Run(func() error {
		err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), landlock(plan))
		_, granted = os.ReadFile(dir + "/granted")
		_, neighbour = os.ReadFile(dir + "/neighbour")
		return err
	}))
	if err != nil || granted != nil || !errors.Is(neighbour, unix.EACCES) {
		t.Errorf("%v; the granted file: %v; its neighbour: %v", err, granted, neighbour)
	}
}
