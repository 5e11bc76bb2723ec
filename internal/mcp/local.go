package mcp

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
)

// localPaths are where servers that speak only HTTP put their endpoint.
var localPaths = []string{"/mcp", "/sse", "/", "/mcp/sse", "/api/mcp", "/stream"}

// ConnectLocal returns a connected client for a server that listens on a port
// of its own loopback. Every connection is made by dial, to that port: a
// redirect leads nowhere else.
func ConnectLocal(
	ctx context.Context, dial func(ctx context.Context, port int) (net.Conn, error), port int, opts Options,
) (*Client, error) {
	var failure error
	for _, path := range localPaths {
		web := &http.Client{Transport: &http.Transport{
			DialContext:            func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, port) },
			MaxResponseHeaderBytes: 64 << 10,
		}}
		client := New(NewHTTP(web, fmt.Sprintf("http://localhost:%d%s", port, path), ""), opts)
		err := client.Connect(ctx)
		if err == nil {
			return client, nil
		}
		client.Close()
		if !wrongTransport(err) && !refused(err) {
			return nil, fmt.Errorf("port %d, %s: %w", port, path, err)
		}
		failure = cmp.Or(failure, err)
	}
	return nil, fmt.Errorf("port %d has no MCP endpoint at any of %v: %w", port, localPaths, failure)
}
