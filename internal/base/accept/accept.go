// Package accept serves a listener's connections, a bounded number at a time.
package accept

import (
	"errors"
	"net"
	"sync"
	"time"
)

// Each gives each connection to serve, and closes it afterwards. Past the limit, further ones wait.
// It returns once the listener is closed and every serve has ended.
func Each[C net.Conn](next func() (C, error), limit int, serve func(C)) {
	var serving sync.WaitGroup
	defer serving.Wait()
	slots := make(chan struct{}, limit)
	for {
		conn, err := next()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		slots <- struct{}{}
		serving.Go(func() {
			defer func() { _ = conn.Close(); <-slots }()
			serve(conn)
		})
	}
}
