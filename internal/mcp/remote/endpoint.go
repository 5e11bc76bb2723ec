// Package remote reaches MCP servers over HTTP with the user's credentials,
// and sees to it that those go to their own origin and nowhere else.
package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"

	"belljar/internal/base/netzone"
	"belljar/internal/mcp"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// endpoint is a remote server, with the user's credentials for it.
type endpoint struct {
	url       *url.URL // without user name and password
	hint      string   // the transport to try first
	stateless bool     // it is known to speak the revision with no handshake
	headers   http.Header
	signIn    *signIn // nil unless the user has logged in
	guard     *netzone.Guard

	withheld  []string     // headers left out, since their secret was not looked up
	plainHTTP *atomic.Bool // a request went without TLS to another machine
}

// errWithheld means that an address needs a secret that was not looked up.
var errWithheld = errors.New("its address needs a secret that was not taken from your environment")

// Open returns a raw transport to a remote target, which carries the target's
// headers and the token from `belljar login`. Nothing is sent until the first message.
func Open(t target.Target) (mcp.Transport, error) {
	e, err := newEndpoint(t)
	if err == nil {
		err = e.loadSignIn()
	}
	if err != nil {
		return nil, err
	}
	return explained{e.transport(), e}, nil
}

// explained is a transport whose failures name the next step, and no secret.
type explained struct {
	*mcp.HTTP
	to *endpoint
}

func (t explained) Send(ctx context.Context, message []byte) error {
	err := t.HTTP.Send(ctx, message)
	if err == nil || ctx.Err() != nil || errors.Is(err, mcp.ErrClosed) {
		return err
	}
	return t.to.explain(err)
}

func newEndpoint(t target.Target) (*endpoint, error) {
	t, err := withStored(t)
	if err != nil {
		return nil, err
	} else if secret.HasPlaceholder(t.URL) {
		return nil, errWithheld
	}
	address, err := url.Parse(t.URL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s is not an http or https address", secret.Mask(t.URL))
	}
	e := &endpoint{url: address, hint: t.Transport, headers: http.Header{}, plainHTTP: new(atomic.Bool)}
	if e.guard = netzone.For(address.Hostname()); t.OnlyPublic {
		e.guard = netzone.OnlyPublic()
	}
	if user := address.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: e.headers}).SetBasicAuth(user.Username(), password)
	}
	address.User, address.Fragment = nil, ""
	for _, name := range slices.Sorted(maps.Keys(t.Headers)) {
		switch value := strings.TrimSpace(t.Headers[name]); {
		case secret.HasPlaceholder(value):
			e.withheld = append(e.withheld, name)
		case value == "" || strings.EqualFold(value, "Bearer"): // its variable is not set
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, fmt.Errorf("the header %q holds a character that HTTP does not allow", secret.Mask(name))
		default:
			e.headers.Set(name, value)
		}
	}
	return e, nil
}

// loadSignIn adds a saved sign-in, unless the config says how to authorise.
func (e *endpoint) loadSignIn() (err error) {
	if e.headers.Get("Authorization") == "" {
		e.signIn, err = loadSignIn(e.resource())
	}
	return err
}

// resource is the address by which OAuth knows the server.
func (e *endpoint) resource() string {
	bare := *e.url
	bare.RawQuery, bare.ForceQuery, bare.Host = "", false, strings.ToLower(bare.Host)
	return bare.String()
}

func (e *endpoint) transport() *mcp.HTTP {
	return mcp.NewHTTP(e.client(), e.url.String(), e.hint)
}

// anonymous returns the endpoint without its credentials.
func (e *endpoint) anonymous() *endpoint {
	stranger := *e
	stranger.headers, stranger.signIn = http.Header{}, nil
	return &stranger
}

// secretInURL reports whether knowing the address is itself a credential.
func (e *endpoint) secretInURL() bool { return secret.Mask(e.url.String()) != e.url.String() }

// credentials names the credentials that are sent.
func (e *endpoint) credentials() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(e.headers)) {
		if value := e.headers.Get(name); secret.MaskValue(name, value) != value {
			names = append(names, "the "+name+" header")
		}
	}
	if e.signIn != nil {
		names = append(names, "your sign-in token")
	}
	if e.secretInURL() {
		names = append(names, "a secret in the address")
	}
	return names
}
