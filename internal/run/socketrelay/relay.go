// Package socketrelay stands in for a Unix socket. A mount shows one socket for good, and a
// database that restarts makes a new one; the stand-in looks the path up at each connection.
package socketrelay

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"

	"belljar/internal/base/accept"
	"belljar/internal/base/socketdir"
)

// maxConnections keeps a server from using up belljar's own descriptors. Further ones wait.
const maxConnections = 256

// Relay is a listening stand-in.
type Relay struct {
	Path     string // its own socket, which only the user can reach
	listener *net.UnixListener
}

// Start makes a stand-in for the socket at a path that holds no link. It calls failed when that does not answer.
// The greeting may be nil.
func Start(to string, greeting Greeting, failed func(error)) (*Relay, error) {
	dir, err := socketdir.Make("belljar-socket-")
	if err != nil {
		return nil, err
	}
	r := &Relay{Path: filepath.Join(dir, "socket")}
	if r.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: r.Path}); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	go r.serve(to, greeting, failed)
	return r, nil
}

// Close stops listening and removes the stand-in. Open connections end with either of their sides.
func (r *Relay) Close() {
	_ = r.listener.Close()
	_ = os.Remove(filepath.Dir(r.Path))
}

func (r *Relay) serve(to string, greeting Greeting, failed func(error)) {
	accept.Each(r.listener.AcceptUnix, maxConnections, func(in *net.UnixConn) {
		out, err := dial(to)
		if err != nil {
			failed(errors.New("nothing answers there; check that its program runs"))
			return
		}
		defer out.Close()
		go func() {
			if said := bufio.NewReader(in); greeting == nil || greeting(out, said) == nil {
				_, _ = io.Copy(out, said)
			}
			_ = out.CloseWrite()
		}()
		// Once the far side has said all, there is nothing more to wait for.
		_, _ = io.Copy(in, out)
	})
}
