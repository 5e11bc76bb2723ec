package e2e

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// authority is an OAuth authorization server that approves everyone, and checks
// PKCE and the resource. Its refresh tokens are good for one use.
type authority struct {
	*httptest.Server
	resource string

	mu                         sync.Mutex
	challenge, access, refresh string
}

func (a *authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	answer := func(status int, body map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		answer(200, map[string]any{
			"issuer": a.URL, "authorization_endpoint": a.URL + "/authorize", "token_endpoint": a.URL + "/token",
			"registration_endpoint": a.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
		})
	case "/register":
		answer(201, map[string]any{"client_id": "registered", "token_endpoint_auth_method": "none"})
	case "/authorize":
		a.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {"c"}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
	case "/token":
		proven := map[string]bool{
			"authorization_code": oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == a.challenge,
			"refresh_token":      r.FormValue("refresh_token") == a.refresh,
		}[r.FormValue("grant_type")]
		if !proven || r.FormValue("resource") != a.resource || r.FormValue("client_id") != "registered" {
			answer(400, map[string]any{"error": "invalid_grant"})
			return
		}
		a.access, a.refresh = rand.Text(), rand.Text()
		answer(200, map[string]any{"access_token": a.access, "refresh_token": a.refresh, "token_type": "Bearer", "expires_in": 3600})
	default:
		http.NotFound(w, r)
	}
}

// swapToken sets the one access token that is good, and returns the one before.
func (a *authority) swapToken(token string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	token, a.access = a.access, token
	return token
}

func (a *authority) verify(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if token != a.access {
		return nil, auth.ErrInvalidToken
	}
	return &auth.TokenInfo{Expiration: time.Now().Add(time.Hour)}, nil
}

// protectedServer starts an MCP server on the official SDK, behind the SDK's own bearer check.
func protectedServer(t *testing.T) *authority {
	a, routes := &authority{}, http.NewServeMux()
	a.Server = httptest.NewServer(a)
	t.Cleanup(a.Close)
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	a.resource = web.URL + "/mcp"

	server := mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "list_tickets", InputSchema: map[string]any{"type": "object"}}, nil)
	guard := auth.RequireBearerToken(a.verify, &auth.RequireBearerTokenOptions{ResourceMetadataURL: web.URL + "/metadata"})
	routes.Handle("/mcp", guard(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)))
	routes.Handle("/metadata", auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{Resource: a.resource, AuthorizationServers: []string{a.URL}}))
	return a
}

// logIn runs belljar login, and plays the browser.
func logIn(t *testing.T, dir, address string) {
	login := command(t, dir, "login", "--no-browser", address)
	stderr, err := login.StderrPipe()
	if err != nil || login.Start() != nil {
		t.Fatal("cannot start belljar login")
	}
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		said.WriteString(lines.Text() + "\n")
		if page := strings.TrimSpace(lines.Text()); strings.HasPrefix(page, "http://127.0.0.1:") {
			if response, err := http.Get(page); err == nil {
				response.Body.Close()
			}
		}
	}
	if err := login.Wait(); err != nil {
		t.Fatalf("login: %v\n%s", err, &said)
	}
}

func TestLoginWithOAuth(t *testing.T) {
	a, dir := protectedServer(t), t.TempDir()
	scan := func(code int, status string, flags ...string) result {
		t.Helper()
		r := finish(t, command(t, dir, append([]string{"scan", "--format", "json", a.resource}, flags...)...))
		if s := r.servers(t)[0]; r.code != code || s.Status != status || status == "scanned" && len(s.Tools) != 1 {
			t.Fatalf("exit %d, want %d and %s\n%s%s", r.code, code, status, r.stdout, r.stderr)
		}
		return r
	}
	if r := scan(2, "skipped"); !strings.Contains(r.stderr, "belljar login "+a.resource) {
		t.Errorf("the next step is not named: %s", r.stderr)
	}

	logIn(t, dir, a.resource)
	r := scan(0, "scanned")
	if token := a.swapToken("revoked"); strings.Contains(r.stdout+r.stderr, token) {
		t.Error("the token was shown")
	}
	saved, _ := filepath.Glob(filepath.Join(dir, ".own", "config", "logins", "*"))
	if info, err := os.Stat(strings.Join(saved, "")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the sign-in is saved as %v, %v", info, err)
	}

	// The second renewal works only if the first saved its new refresh token.
	scan(0, "scanned")
	a.swapToken("revoked")
	scan(0, "scanned")
	scan(2, "skipped", "--offline")

	finish(t, command(t, dir, "login", "--logout", a.resource))
	scan(2, "skipped")
	a.swapToken("by-hand")
	scan(0, "scanned", "--header", "Authorization: Bearer by-hand")
}
