package native

import (
	"errors"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/ownthread"
	"belljar/internal/sandbox/supervisor"
)

// An init that makes its own mounts needs nothing of the Spec until it has started, which takes as
// long as working the Spec out. So the two can overlap. Whatever goes wrong on this way, the init
// is ended before it has been told anything, and the usual way builds the sandbox or says why not.

// headStart is an init that waits for its Spec, on the thread that started it.
type headStart struct {
	once   sync.Once
	spec   chan sandbox.Spec       // gets one, or is closed
	launch chan *supervisor.Launch // gets one, or is closed
}

var errNoHeadStart = errors.New("this sandbox needs an init that is started for it")

// HeadStart is sandbox.HeadStart for a wall with InitMounts.
func (w Wall) HeadStart(likely sandbox.Spec) (_ Wall, giveUp func()) {
	h := &headStart{spec: make(chan sandbox.Spec, 1), launch: make(chan *supervisor.Launch, 1)}
	ownthread.Go(func() {
		defer close(h.launch)
		h.serve(w, likely)
	})
	early := w
	early.early = h
	return early, func() { h.once.Do(func() { close(h.spec) }) }
}

// take returns the waiting init, made ready for spec, or nil if there is none that fits.
func (h *headStart) take(spec sandbox.Spec) (launch *supervisor.Launch) {
	h.once.Do(func() {
		if os.Geteuid() == 0 && liesInStage(spec) {
			close(h.spec)
			return
		}
		h.spec <- spec
		launch = <-h.launch
	})
	return launch
}

// liesInStage reports whether a stage that is already mounted hides a source.
func liesInStage(spec sandbox.Spec) bool {
	stage := fileio.Real(stageDir)
	return slices.ContainsFunc(append([]sandbox.Mount{{Source: spec.Root}}, spec.Mounts...), func(m sandbox.Mount) bool {
		source := fileio.Real(m.Source)
		return paths.Within(m.Source, stageDir) || paths.Within(source, stage) || paths.Within(stage, source)
	})
}

// serve returns once init has ended.
func (h *headStart) serve(w Wall, likely sandbox.Spec) {
	st, err := openStage(w.Name, likely)
	if err != nil {
		return
	}
	defer st.close()
	if st.beginEmpty() != nil {
		return
	}
	conn, control, err := supervisor.NewControl()
	if err != nil {
		return
	}
	init, err := w.run(st.setup(), control, st)
	control.Close()
	if err != nil {
		conn.Close()
		return
	}
	_ = conn.Send(initproc.Message{Kind: initproc.Hello})
	if st.tmpfsMounted {
		_, _ = idmapOf(layout.User{}) // while there is time: nearly every stage has a folder of root's
	}
	var l *layout.Layout
	if spec, ok := <-h.spec; ok && st.fill(spec) == nil {
		l, _ = st.layOut()
	}
	if l == nil {
		conn.Close()
		init.kill()
		init.wait()
		return
	}
	launch := init.launch(l)
	launch.Conn = conn
	h.launch <- launch
	init.wait()
}

// beginEmpty prepares for an init that starts before its mounts are staged. It gets a copy of
// the empty stage, and the kernel repeats in that copy each mount that is made here later.
func (st *stage) beginEmpty() error {
	if st.host.UID != 0 {
		return nil
	}
	if !canSwitchUser() || !hasAdminCapabilities() || st.selfIsPrivate() {
		return errNoHeadStart
	}
	st.inside, st.host = insideUser(st.spec), layout.User{UID: unprivileged, GID: unprivileged}
	if err := st.unshare(); err != nil {
		return err
	}
	if err := st.mountTmpfs(); err != nil {
		return err
	}
	return unix.Mount("", stageDir, "", unix.MS_SHARED, "")
}

// fill stages the mounts of the real Spec after beginEmpty.
func (st *stage) fill(spec sandbox.Spec) error {
	st.spec = spec
	switch {
	case !st.tmpfsMounted:
		return nil
	case insideUser(spec) != st.inside: // that was fixed when init started
		return errNoHeadStart
	}
	return st.switchUser()
}
