package remote

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/mcp"
	"belljar/internal/secret"
	"belljar/internal/target"
)

const (
	// foreignOrigin is a web page that no server has reason to trust.
	foreignOrigin = "https://foreign-origin.invalid"
	// checkTime bounds each check of a server's access control.
	checkTime = 10 * time.Second
)

// Inspection is what a remote server shows without any of its tools being called.
type Inspection struct {
	Surface evidence.Surface
	Views   []evidence.View  // each with its whole listing
	Remote  *evidence.Remote // nil if the server was never reached
	Caveats []string
}

// Inspect lists a remote server, and checks whether it refuses anonymous clients. With
// an error it returns what was learned until then. Neither holds a secret.
func Inspect(ctx context.Context, t target.Target) (Inspection, error) {
	e, err := newEndpoint(t)
	if errors.Is(err, errWithheld) {
		return Inspection{}, &SignInError{err.Error()}
	} else if err != nil {
		return Inspection{}, err
	}
	if err := e.loadSignIn(); err != nil {
		return Inspection{}, err
	}

	var seen Inspection
	transport := e.transport()
	client := mcp.New(masked{transport, e}, mcp.Options{DiscoverFirst: e.hint != mcp.LegacySSE})
	if err = client.Connect(ctx); err == nil {
		seen.Surface, err = client.Surface(ctx)
	}
	if err == nil {
		client.ReadApps(ctx, &seen.Surface)
	}
	client.Close()
	for _, caveat := range client.Caveats() {
		seen.Caveats = append(seen.Caveats, e.mask(caveat))
	}
	for _, name := range e.withheld {
		seen.Caveats = append(seen.Caveats,
			"its "+name+" header was left out: the secret in it was not taken from your environment")
	}
	if _, answered := errors.AsType[*mcp.StatusError](err); answered || transport.Kind() != "" {
		seen.Remote = &evidence.Remote{
			URL: secret.Mask(t.URL), Transport: transport.Kind(), Reach: e.reach(),
			PlainHTTP: e.plainHTTP.Load(), Credentials: e.credentials(),
		}
	}
	if err != nil {
		return seen, e.explain(err)
	}
	e.hint, e.stateless = transport.Kind(), mcp.Stateless(seen.Surface.Protocol)
	e.checkAccessControl(ctx, seen.Remote)
	seen.Views = e.listAsAgents(ctx, t.Entries)
	return seen, nil
}

// checkAccessControl connects again without credentials, and again with a foreign Origin header.
func (e *endpoint) checkAccessControl(ctx context.Context, r *evidence.Remote) {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	var checks sync.WaitGroup
	checks.Go(func() {
		// Any header may be the credential.
		bare := len(e.headers) == 0 && e.signIn == nil
		if r.Anonymous = !e.secretInURL() && (bare || e.anonymous().accepts(ctx, true)); r.Anonymous {
			r.OffersSignIn = e.offersSignIn(ctx)
		}
	})
	page := *e
	page.headers = e.headers.Clone()
	page.headers.Set("Origin", foreignOrigin)
	if page.accepts(ctx, false) {
		r.ForeignOrigin = foreignOrigin
	}
	checks.Wait()
}

// accepts reports whether the server accepts a connection and, if asked, lists its tools.
func (e *endpoint) accepts(ctx context.Context, list bool) bool {
	client := mcp.New(e.transport(), mcp.Options{DiscoverFirst: e.stateless})
	defer client.Close()
	err := client.Connect(ctx)
	if err == nil && list {
		_, err = client.Call(ctx, "tools/list", nil)
	}
	return err == nil
}

// offersSignIn reports whether the server publishes OAuth protected resource metadata.
func (e *endpoint) offersSignIn(ctx context.Context) bool {
	const wellKnown = "/.well-known/oauth-protected-resource"
	web := e.anonymous().client()
	defer web.CloseIdleConnections()
	for _, path := range []string{wellKnown + strings.TrimSuffix(e.url.EscapedPath(), "/"), wellKnown} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.Scheme+"://"+e.url.Host+path, nil)
		if err != nil {
			continue
		}
		if response, err := web.Do(request); err == nil {
			var metadata struct {
				Servers []string `json:"authorization_servers"`
			}
			if strings.Contains(response.Header.Get("Content-Type"), "json") {
				_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&metadata)
			}
			response.Body.Close()
			if len(metadata.Servers) > 0 {
				return true
			}
		}
	}
	return false
}
