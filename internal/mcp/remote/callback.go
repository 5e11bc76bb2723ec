package remote

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"belljar/internal/base/clip"
)

// callback is the loopback address to which the browser brings the authorization code.
type callback struct {
	address string
	server  *http.Server
	visit   func(string)
	state   atomic.Value // of the sign-in under way
	answers chan url.Values
}

func listenForBrowser(opts LoginOptions) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", opts.Port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port", err)
	}
	c := &callback{
		address: "http://" + listener.Addr().String() + "/callback", visit: opts.Visit, answers: make(chan url.Values, 1),
	}
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = c.server.Serve(listener) }()
	if opts.Pasted != nil {
		go func() {
			for lines := bufio.NewScanner(opts.Pasted); lines.Scan(); {
				if address, err := url.Parse(strings.TrimSpace(lines.Text())); err == nil {
					c.offer(address.Query())
				}
			}
		}()
	}
	return c, nil
}

func (c *callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !c.offer(r.URL.Query()) {
		http.Error(w, "This is not the sign-in that belljar is waiting for.", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, "You can close this page, and go back to belljar.")
}

// offer passes on an answer to the sign-in under way. Any other is ignored, so
// that a stray request cannot end the wait.
func (c *callback) offer(answer url.Values) bool {
	if c.state.Load() != answer.Get("state") {
		return false
	}
	select {
	case c.answers <- answer:
	default:
	}
	return true
}

// await sends the user to the sign-in page, and waits for the browser to come back.
func (c *callback) await(ctx context.Context, page *url.URL) (*auth.AuthorizationResult, error) {
	c.state.Store(page.Query().Get("state"))
	c.visit(page.String())
	select {
	case answer := <-c.answers:
		if answer.Get("code") == "" {
			reason := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
			return nil, fmt.Errorf("the service refused: %s", clip.Head(reason, 300))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the browser did not come back: %w", ctx.Err())
	}
}

func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.server.Shutdown(ctx)
}
