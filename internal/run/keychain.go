package run

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"belljar/internal/base/fileio"
	"belljar/internal/base/socketdir"
	"belljar/internal/run/socketrelay"
)

// addKeychain connects the server to the Secret Service, which is Linux's keychain. That lives on the
// session bus, through which anyone can start programs, so a filter lets only this one service through.
func (s *session) addKeychain(v *view) error {
	const otherwise = ", or take keychain out of the policy's use and pass the server its token in a variable"
	bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if dir := os.Getenv("XDG_RUNTIME_DIR"); bus == "" && filepath.IsAbs(dir) && fileio.Exists(dir, "bus") {
		bus = "unix:path=" + filepath.Join(dir, "bus")
	}
	if bus == "" {
		return errors.New("the keychain cannot be found, as DBUS_SESSION_BUS_ADDRESS is not set; add that to the " +
			"server's entry" + otherwise)
	}
	program, err := exec.LookPath("xdg-dbus-proxy")
	if err != nil || v.grantFor(fileio.Real(program)) != nil {
		return errors.New("the keychain cannot be granted safely without xdg-dbus-proxy; install that" + otherwise)
	}
	dir, err := socketdir.Make("belljar-bus-")
	if err != nil {
		return err
	}
	// The filter writes a byte to this pipe once it listens, and exits when our end closes.
	ready, theirs, err := os.Pipe()
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	filtered := filepath.Join(dir, "bus")
	cmd := exec.Command(program, "--fd=3", bus, filtered, "--filter", "--talk=org.freedesktop.secrets")
	cmd.ExtraFiles, cmd.Stderr = []*os.File{theirs}, os.Stderr
	err = errors.Join(cmd.Start(), theirs.Close())
	v.cleanups = append(v.cleanups, func() { _, _, _ = ready.Close(), cmd.Wait(), os.RemoveAll(dir) })
	if err == nil {
		_ = ready.SetReadDeadline(time.Now().Add(time.Minute))
		_, err = ready.Read(make([]byte, 1))
	}
	if err != nil {
		return fmt.Errorf("starting xdg-dbus-proxy for the keychain: %w; check DBUS_SESSION_BUS_ADDRESS"+otherwise, err)
	}
	v.variables["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + busInside
	return s.relaySocket(v, fileio.Real(filtered), busInside, socketrelay.BusGreeting)
}
