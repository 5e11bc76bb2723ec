package container

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/hashicorp/yamux"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/layout"
)

// supervisorArgument is the only argument of a container's first process.
const supervisorArgument = "--belljar-supervisor"

// protocolVersion guards against a Linux binary of another release.
const protocolVersion = 5

const maxFrame = 256 << 20

// runConfig is all that the supervisor inside is told.
type runConfig struct {
	Version int
	Spec    sandbox.Spec
	Layout  *layout.Layout
	User    layout.User
	Self    []string // the command that starts belljar again
	Copies  []fileCopy
	Caveats []string
	// Changed has the time of each grant's last change, as this machine saw it just after Planned. Both are Unix times.
	Changed map[string]int64
	Planned int64
}

type fileCopy struct{ From, To string }

// request opens each stream, and says what it is for.
type request struct {
	Verb   verb
	Config *runConfig      `json:"Order,omitempty"` // every release must find the Version under this key
	Number int             `json:",omitempty"`      // a signal, a port, or 1 for true
	Text   string          `json:",omitempty"`      // a host
	Paths  []string        `json:",omitempty"`
	Hosts  gateway.Hosts   `json:",omitzero"`
	Body   json.RawMessage `json:",omitempty"`
}

type verb int

const (
	// The first four streams, in this order. Reports flow back on the first.
	verbRun verb = iota
	verbStdin
	verbStdout
	verbStderr

	verbSync // answered by a report, so that the answer follows the events
	verbIdle
	verbCPU
	verbSignal
	verbKill
	verbFailing
	verbHosts
	verbListening
	verbCall
	verbDial
	verbForward // the one that the supervisor opens: a connection to the outside

	// These pass between a workshop and its caller, as verbForward does.
	verbJob
	verbMirror
	verbSandbox // the stream then carries the streams of a sandbox
)

// report is a message from the supervisor, or its answer to a request.
type report struct {
	Event   *evidence.Event       `json:",omitempty"`
	Kept    []evidence.File       `json:",omitempty"`
	Started *sandbox.Protection   `json:",omitempty"`
	Synced  bool                  `json:",omitempty"`
	Busy    bool                  `json:",omitempty"`
	CPU     time.Duration         `json:",omitempty"`
	Ports   []int                 `json:",omitempty"`
	Exit    *sandbox.Exit         `json:",omitempty"`
	Command *sandbox.CommandError `json:",omitempty"`
	Error   string                `json:",omitempty"`
	Body    json.RawMessage       `json:",omitempty"`
}

func failed(err error) report {
	if err == nil {
		return report{}
	}
	command, _ := errors.AsType[*sandbox.CommandError](err)
	return report{Error: err.Error(), Command: command}
}

func (r report) err() error {
	switch {
	case r.Command != nil:
		return r.Command
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}

// send and receive frame a value, so that raw bytes can follow it on a stream.
func send(w io.Writer, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, err = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
	}
	return err
}

func receive[T any](r io.Reader) (value T, err error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return value, err
	}
	if size > maxFrame {
		return value, errors.New("a message from the container is too large")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return value, err
	}
	err = json.Unmarshal(body, &value)
	return value, err
}

// open starts a stream with its request.
func open(session *yamux.Session, r request) (net.Conn, error) {
	stream, err := session.Open()
	if err == nil {
		err = send(stream, r)
	}
	return stream, err
}

// ask opens a stream and reads its answer. The caller closes the stream, unless there is an error.
func ask(session *yamux.Session, r request) (net.Conn, report, error) {
	stream, err := open(session, r)
	if err != nil {
		return nil, report{}, errEnded
	}
	answer, err := receive[report](stream)
	if err != nil {
		err = errEnded
	} else {
		err = answer.err()
	}
	if err != nil {
		stream.Close()
		return nil, answer, err
	}
	return stream, answer, nil
}

var errEnded = errors.New("the sandbox has ended")

// pipes joins a container's standard input and output into one connection.
type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error { return errors.Join(p.WriteCloser.Close(), p.ReadCloser.Close()) }

func muxConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	// No keep-alive: a broken pipe is noticed anyway, and a timer would end the session on a laptop that has slept.
	config.EnableKeepAlive, config.ConnectionWriteTimeout = false, 24*time.Hour
	config.StreamOpenTimeout, config.StreamCloseTimeout = 0, 0
	config.LogOutput = io.Discard
	return config
}

// join answers a request for a connection, and copies both ways until both have ended.
func join(stream, conn net.Conn, err error) {
	defer stream.Close()
	if _ = send(stream, failed(err)); err != nil {
		return
	}
	defer conn.Close()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, err := io.Copy(conn, stream)
		if half, ok := conn.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
			conn.Close()
		}
	}()
	_, _ = io.Copy(stream, conn)
	stream.Close()
	<-sent
}

// halfCloser gives a stream the methods of a TCP connection. The stream's own Close ends only the writing half.
type halfCloser struct{ net.Conn }

func (h halfCloser) CloseWrite() error { return h.Conn.Close() }

func (h halfCloser) Close() error { return errors.Join(h.Conn.Close(), h.SetReadDeadline(time.Now())) }
