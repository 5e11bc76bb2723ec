package container

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"belljar/internal/base/fileio"
)

// stateMark is a file in a server's state folder, and names the volume that stands in for that.
const stateMark = "engine-volume"

// StateVolume returns the volume in which an engine keeps a server's state in place of that folder, or "".
func StateVolume(state string) string {
	if !fileio.Exists(state, stateMark) {
		return ""
	}
	return volumeName("state", state)
}

// placeState launches with the server's state where it lies if the engine can see it there, and else with a volume.
func (w *Workshop) placeState(ctx context.Context, launch func(probe string, state ...string) error) error {
	if w.State == "" {
		return launch("")
	}
	volume := volumeName("state", w.State)
	inVolume := func() error { return launch("", "type=volume", "source="+volume) }
	if w.stateVolume = StateVolume(w.State); w.stateVolume != "" {
		return inVolume()
	}
	// The engine's machine may have another folder of that name.
	probe := filepath.Join(w.State, newName())
	if err := errors.Join(os.MkdirAll(w.State, 0o700), os.WriteFile(probe, nil, 0o600)); err != nil {
		return fmt.Errorf("making the server's private home: %w; set BELLJAR_STATE_DIR to a folder that you can write to",
			err)
	}
	defer os.Remove(probe)
	inPlace := func() error { return launch(filepath.Base(probe), "type=bind", "source="+w.State, "readonly") }
	if inPlace() == nil {
		return nil
	} else if err := inVolume(); err != nil {
		return err
	}
	// The mark is for good, and the first try may have lacked only the helper, which another process has brought since.
	withVolume := w.client
	if inPlace() == nil {
		withVolume.close()
		return nil
	}
	w.client, w.stateVolume = withVolume, volume
	err := ctx.Err()
	if err == nil {
		err = os.WriteFile(filepath.Join(w.State, stateMark), []byte(volume+"\n"), 0o600)
	}
	if err != nil {
		w.client.close()
	}
	return err
}
