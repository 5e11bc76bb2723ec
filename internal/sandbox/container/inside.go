package container

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"

	"github.com/hashicorp/yamux"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/ownership"
)

// caller is set in a workshop: its connection to the belljar that opened it.
var caller *yamux.Session

// IsWorkshop reports whether this process was started as a workshop. It must then call Serve.
func IsWorkshop() bool {
	return len(os.Args) == 2 && os.Args[1] == workshopArgument && os.Getpid() == 1
}

// Ask has the workshop's caller do a job.
func Ask(job string, in, out any) error { return call(caller, job, in, out) }

// Dial has the workshop's caller make a TCP connection.
func Dial(_ context.Context, network, address string) (net.Conn, error) {
	stream, _, err := ask(caller, request{Verb: verbForward, Text: address})
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return halfCloser{stream}, nil
}

// callersWall is the container wall inside a workshop. The caller plays the supervisor's
// part of the protocol, and passes everything on to the container that it starts.
type callersWall struct{}

func (callersWall) Name() string               { return Name }
func (callersWall) Features() sandbox.Features { return sandbox.Features{Network: true} }

func (callersWall) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	if spec.Emit == nil {
		spec.Emit = func(evidence.Event) {}
	}
	p := &plan{spec: spec, switchesUser: true}
	p.Spec = spec
	stream, err := open(caller, request{Verb: verbSandbox})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errEnded)
	}
	if err := p.chownScratch(ownership.User); err != nil {
		return nil, errors.Join(err, p.chownScratch(0), stream.Close())
	}
	session, _ := yamux.Client(halfCloser{stream}, muxConfig())
	return follow(ctx, p, session, func() { session.Close() }, func() error { return cmp.Or(ctx.Err(), errEnded) })
}
