package run

import (
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"golang.org/x/net/netutil"

	"belljar/internal/run/denial"
	"belljar/internal/sandbox"
)

// lingerTime is how long a connection outlives its door. A server often stops listening before it has answered.
const lingerTime = 5 * time.Second

// openDoor leads a port of this machine's loopback into the sandbox. The caller holds d.mu.
func (d *doors) openDoor(port int) {
	first, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		d.session.reporter.tell(denial.Entry{
			Kind: denial.Notice, Subject: fmt.Sprint("port ", port),
			Reason: fmt.Sprintf("a browser cannot reach the server there (%v); end the program that holds the port", err),
		})
		return
	}
	ctx, shut := context.WithCancel(context.Background())
	listeners := []net.Listener{first}
	// A browser may try this address of "localhost" first, where the machine has it.
	if second, err := net.Listen("tcp", fmt.Sprint("[::1]:", port)); err == nil {
		listeners = append(listeners, second)
	}
	d.open[port] = func() {
		shut()
		for _, l := range listeners {
			_ = l.Close()
		}
	}
	for _, l := range listeners {
		go admit(ctx, netutil.LimitListener(l, maxVisitors), d.session.reporter.process, port)
	}
}

func admit(ctx context.Context, l net.Listener, process sandbox.Process, port int) {
	for {
		visitor, err := l.Accept()
		if err != nil {
			return
		}
		go func() {
			defer visitor.Close()
			inside, err := process.Dial(ctx, port)
			if err != nil {
				return
			}
			defer inside.Close()
			defer context.AfterFunc(ctx, func() {
				end := time.Now().Add(lingerTime)
				_, _ = visitor.SetDeadline(end), inside.SetDeadline(end)
			})()
			go func() {
				_, _ = io.Copy(inside, visitor)
				if half, ok := inside.(interface{ CloseWrite() error }); ok {
					_ = half.CloseWrite()
				}
			}()
			_, _ = io.Copy(visitor, inside)
		}()
	}
}
