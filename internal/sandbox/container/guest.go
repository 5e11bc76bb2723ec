package container

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/hashicorp/yamux"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// guest is the supervisor's end of a sandbox's streams.
type guest struct {
	session *yamux.Session
	process sandbox.Process

	reporting sync.Mutex
	reports   net.Conn
}

// starter starts the sandbox that a runConfig asks for, whose streams are connected.
type starter func(*guest, *runConfig) (sandbox.Process, error)

// serve runs one sandbox. It returns once the caller has hung up, or died.
func serve(conn io.ReadWriteCloser, start starter) error {
	session, err := yamux.Server(conn, muxConfig())
	if err != nil {
		return err
	}
	g := &guest{session: session}
	var first request
	if g.reports, first, err = g.accept(); err != nil {
		return err
	}
	if first.Config == nil || first.Config.Version != protocolVersion {
		return errors.New("the Linux build of belljar is of another release than the one that started it")
	}
	if err := g.start(first.Config, start); err != nil {
		g.report(failed(err))
		<-session.CloseChan()
		return nil
	}
	protection := g.process.Protection()
	g.report(report{Started: &protection})
	go func() {
		exit := g.process.Wait()
		g.report(report{Exit: &exit})
	}()
	for {
		stream, r, err := g.accept()
		if err != nil {
			g.process.Kill()
			g.process.Wait()
			return nil
		}
		go g.answer(stream, r)
	}
}

func (g *guest) accept() (net.Conn, request, error) {
	stream, err := g.session.Accept()
	if err != nil {
		return nil, request{}, err
	}
	r, err := receive[request](stream)
	return stream, r, err
}

func (g *guest) report(r report) {
	g.reporting.Lock()
	defer g.reporting.Unlock()
	_ = send(g.reports, r)
}

func (g *guest) start(o *runConfig, start starter) error {
	spec := &o.Spec
	spec.Emit = func(event evidence.Event) { g.report(report{Event: &event}) }
	spec.Kept = func(files []evidence.File) {
		if len(files) > 0 {
			g.report(report{Kept: files})
		}
	}
	for range 3 {
		end, err := g.connectStream(&spec.Streams)
		if err != nil {
			return err
		}
		defer end.Close()
	}
	var err error
	g.process, err = start(g, o)
	return err
}

// connectStream accepts one of the three standard streams, and returns the command's end of it.
func (g *guest) connectStream(streams *sandbox.Streams) (*os.File, error) {
	stream, r, err := g.accept()
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	pump := func(to io.WriteCloser, from io.Reader) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	switch r.Verb {
	case verbStdin:
		streams.Stdin = reader
		go pump(writer, stream)
		return reader, nil
	case verbStdout:
		streams.Stdout = writer
	default:
		streams.Stderr = writer
	}
	go pump(stream, reader)
	return writer, nil
}

func (g *guest) forward(_ context.Context, host string, port uint16) (net.Conn, error) {
	stream, _, err := ask(g.session, request{Verb: verbForward, Text: host, Number: int(port)})
	if err != nil {
		return nil, err
	}
	return halfCloser{stream}, nil
}

func (g *guest) answer(stream net.Conn, r request) {
	defer stream.Close()
	var answer report
	switch r.Verb {
	case verbSync:
		g.process.Sync()
		g.report(report{Synced: true})
	case verbIdle:
		answer.Busy = !g.process.Idle()
	case verbCPU:
		if meter, ok := g.process.(sandbox.Metered); ok {
			answer.CPU = meter.CPUTime()
		}
	case verbSignal:
		answer = failed(g.process.Signal(syscall.Signal(r.Number)))
	case verbKill:
		g.process.Kill()
	case verbCall:
		g.process.BeginCall(r.Paths)
	case verbFailing:
		g.process.SetNetworkFailing(r.Number != 0)
	case verbHosts:
		answer = failed(g.process.SetHosts(r.Hosts))
	case verbListening:
		ports, err := g.process.Listening()
		answer = failed(err)
		answer.Ports = ports
	case verbDial:
		conn, err := g.process.Dial(context.Background(), r.Number)
		join(stream, conn, err)
		return
	}
	_ = send(stream, answer)
}
