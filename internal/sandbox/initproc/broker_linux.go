package initproc

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"belljar/internal/base/paths"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/filerule"
)

// newBroker returns nil for a plan without rules or a view. The descriptors are those of Start.
func newBroker(conn *Conn, plan *Plan, fds []int) (*broker.Broker, error) {
	if plan.Rules == nil && plan.View == nil {
		return nil, nil
	}
	plan.Writable = slices.DeleteFunc(plan.Writable, func(dir string) bool { return paths.Within(dir, filerule.SingleFolders) })
	config := broker.Config{
		Writable: plan.Writable, Sockets: plan.Sockets, Nested: plan.Nested,
		WritesOnlyProc: plan.Landlock >= LandlockUsable,
		Unprivileged:   func() error { return dropCapabilities(plan.RunAs) },
		Refused:        func(string, filerule.Reason) {},
	}
	if plan.Rules != nil {
		config.Rules, config.Refused = *plan.Rules, func(path string, why filerule.Reason) {
			_ = conn.Send(Message{Kind: Refused, Paths: []string{path}, Error: string(why)})
		}
	}
	if plan.View != nil {
		config.View = &broker.View{Plan: *plan.View, Line: fds[streams], Starting: func(pid int) error { return starting(plan, pid) }}
	}
	files, err := broker.New(config)
	if err != nil {
		// Not wrapped: ENOENT from here would be taken for a missing program.
		return nil, errors.New(err.Error())
	}
	return files, nil
}

// handOver gives the listener to the broker or, if there is none, to the supervisor.
func handOver(conn *Conn, files *broker.Broker, listener Message) error {
	switch {
	case files != nil && len(listener.FDs) == 0:
		return errors.New("its file calls cannot be checked: " + listener.Error)
	case files != nil:
		return files.Serve(listener.FDs[0])
	}
	err := conn.Send(listener)
	for _, fd := range listener.FDs {
		unix.Close(fd)
	}
	return err
}
