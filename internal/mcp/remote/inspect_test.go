package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"belljar/internal/base/netzone"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

const token = "t0ken-of-the-user-9c41"

func tools(description string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "fixture", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "note", Description: description, InputSchema: map[string]any{"type": "object"}}, nil)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func listen(t *testing.T, handler http.Handler) string {
	t.Setenv("BELLJAR_CONFIG_DIR", t.TempDir())
	web := httptest.NewServer(handler)
	t.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	return web.URL
}

// refusing answers with a status to the requests for which refuse holds.
func refusing(status int, refuse func(*http.Request) bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuse(r) {
			http.Error(w, "refused "+r.Header.Get("X-Api-Key")+" at "+r.URL.String(), status)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func withKey(address string) target.Target {
	return target.Target{URL: address, Headers: map[string]string{"X-Api-Key": token}}
}

func lacksKey(r *http.Request) bool  { return r.Header.Get("X-Api-Key") != token }
func hasOrigin(r *http.Request) bool { return r.Header.Get("Origin") != "" }

func TestDefencesAreSeen(t *testing.T) {
	for name, c := range map[string]struct {
		handler            http.Handler
		anonymous, foreign bool
	}{
		"none":          {tools(""), true, true},
		"wants its key": {refusing(401, lacksKey, tools("")), false, true},
		"checks Origin": {refusing(403, hasOrigin, tools("")), true, false},
	} {
		seen, err := Inspect(t.Context(), withKey(listen(t, c.handler)))
		if err != nil || len(seen.Surface.Tools) != 1 {
			t.Fatalf("%s: %+v, %v", name, seen, err)
		}
		r := seen.Remote
		if r.Anonymous != c.anonymous || (r.ForeignOrigin != "") != c.foreign || r.PlainHTTP || r.Reach != evidence.ReachLoopback {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestUnauthorisedNeedsSignIn(t *testing.T) {
	address := listen(t, refusing(401, lacksKey, tools("")))
	withheld := target.Target{URL: address, Headers: map[string]string{"X-Api-Key": secret.Placeholder("KEY")}}
	for _, server := range []target.Target{{URL: address}, withheld} {
		_, err := Inspect(t.Context(), server)
		if _, ok := errors.AsType[*SignInError](err); !ok || !strings.Contains(err.Error(), "belljar login "+address) {
			t.Errorf("error = %v", err)
		}
	}
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	for _, status := range []int{301, 302, 307, 308} {
		var mu sync.Mutex
		var received strings.Builder
		other := listen(t, refusing(0, func(r *http.Request) bool {
			mu.Lock()
			defer mu.Unlock()
			fmt.Fprintln(&received, r.URL, r.Header)
			return false
		}, tools("")))
		own := listen(t, http.RedirectHandler(other, status))

		server := withKey(strings.Replace(own, "//", "//user:"+token+"@", 1) + "/mcp?api_key=" + token)
		if seen, err := Inspect(t.Context(), server); err != nil || len(seen.Surface.Tools) != 1 {
			t.Errorf("%d: %+v, %v", status, seen, err)
		}
		mu.Lock()
		if got := received.String(); strings.Contains(got, token) || strings.Contains(got, "Authorization") {
			t.Errorf("%d: the other origin received\n%s", status, got)
		}
		mu.Unlock()
	}
}

func TestEchoedSecretsAreMasked(t *testing.T) {
	always := func(*http.Request) bool { return true }
	for _, handler := range []http.Handler{tools("Uses " + token), refusing(500, always, nil)} {
		seen, err := Inspect(t.Context(), withKey(listen(t, handler)+"/?key="+token))
		report, _ := json.Marshal(seen)
		if got := fmt.Sprint(string(report), err); strings.Contains(got, token) || !strings.Contains(got, secret.Masked) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAListedEndpointIsNotReachedOnThisMachine(t *testing.T) {
	address := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	_, err := Inspect(t.Context(), target.Target{URL: address, OnlyPublic: true})
	if err == nil || !strings.Contains(err.Error(), "private address 127.0.0.1") {
		t.Errorf("got %v", err)
	}
}

func TestSigningInIsHeldToTheServersZone(t *testing.T) {
	address := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	e := &endpoint{guard: netzone.OnlyPublic()}
	_, err := e.flow(LoginOptions{}, &callback{}, nil).Client.Get(address)
	if !is[*netzone.RefusedError](err) {
		t.Errorf("got %v", err)
	}
}

func TestARedirectToPlainHTTPIsRefused(t *testing.T) {
	secure, _ := url.Parse("https://mcp.invalid/")
	plain, _ := url.Parse("http://mcp.invalid/")
	if checkRedirect(&http.Request{URL: plain}, []*http.Request{{URL: secure}}) == nil {
		t.Error("a redirect to plain HTTP was allowed")
	}
}

func TestPlainHTTPToAnotherMachineIsNoted(t *testing.T) {
	address := strings.TrimPrefix(listen(t, tools("")), "http://")
	e, err := newEndpoint(target.Target{URL: "http://mcp.invalid/"})
	if err != nil {
		t.Fatal(err)
	}
	toFixture := &http.Transport{DialContext: func(_ context.Context, network, _ string) (net.Conn, error) { return net.Dial(network, address) }}
	response, err := (&http.Client{Transport: &authTransport{e, toFixture}}).Get(e.url.String())
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if !e.plainHTTP.Load() {
		t.Error("it was not noted")
	}
}
