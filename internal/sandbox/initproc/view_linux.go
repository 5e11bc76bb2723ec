package initproc

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"belljar/internal/base/paths"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/view"
)

// With a view there is no namespace that would end with init, so init outlives belljar, and ends the tree itself.

// endOnSignals keeps an init that is told to end from leaving the tree behind.
func endOnSignals(conn *Conn) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT)
	go func() {
		<-signals
		conn.shutDown(unix.SHUT_RD)
	}()
}

// endTree kills until init, to whom every orphan falls, has no child left. The broker may be nil.
func endTree(v *view.Plan, files *broker.Broker) {
	if files != nil {
		files.Ending()
	}
	for v.Mark.Kill(); !errors.Is(unix.Waitid(unix.P_ALL, 0, nil, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil), unix.ECHILD); {
		time.Sleep(200 * time.Microsecond)
		v.Mark.Kill()
	}
}

// starting marks the command's process and sets its limits. Init itself must stay able to end the tree.
func starting(plan *Plan, pid int) error {
	if err := plan.View.Mark.Put(pid); err != nil {
		return err
	}
	return setLimits(pid, plan.Limits)
}

// locator returns what turns a path of the sandbox into init's own, or into "" if nothing is there.
func locator(plan *Plan, files *broker.Broker) func(string) string {
	return func(inside string) string {
		if plan.View == nil {
			return inside
		} else if !path.IsAbs(inside) {
			inside = plan.Dir + "/" + inside
		}
		outside, _ := files.Locate(inside)
		return outside
	}
}

// allowPrograms lets the command run what the view shows. The broker opens all else for it.
func allowPrograms(rules uintptr, mounts []view.Mount) error {
	for _, m := range mounts {
		// A file that is granted alone has a mount of its own, besides that of its real folder.
		if m.Kind != view.Bind && m.Target != "/" || paths.Within(m.Target, filerule.SingleFolders) {
			continue
		}
		if err := allow(rules, m.Source, unix.LANDLOCK_ACCESS_FS_EXECUTE|unix.LANDLOCK_ACCESS_FS_READ_FILE); err != nil {
			return fmt.Errorf("showing %s: %w", m.Target, err)
		}
	}
	return nil
}
