package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/retry"
)

const signInVersion = 1

// savedLogin is what `belljar login` saves for one server.
type savedLogin struct {
	Version      int              `json:"version"`
	Server       string           `json:"server"`
	Resource     string           `json:"resource"` // what the token was asked for
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Scopes       []string         `json:"scopes,omitempty"` // those that were asked for
	Token        *oauth2.Token    `json:"token"`
}

func loginPath(server string) string {
	sum := sha256.Sum256([]byte(strings.TrimSuffix(server, "/")))
	return filepath.Join(appdir.Config(), "logins", fmt.Sprintf("%x.json", sum[:12]))
}

// readLogin returns nil where the user has not signed in.
func readLogin(server string) (*savedLogin, error) {
	path := loginPath(server)
	data, err := fileio.Read(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var g savedLogin
	err = json.Unmarshal(data, &g)
	switch {
	case g.Version > signInVersion:
		return nil, fmt.Errorf("the sign-in in %s was saved by a newer belljar; upgrade", path)
	case err != nil || g.Token == nil:
		return nil, fmt.Errorf("the sign-in in %s is damaged; delete it, and run 'belljar login' again", path)
	}
	return &g, nil
}

func (g *savedLogin) save() error {
	path := loginPath(g.Server)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	data, err := json.MarshalIndent(g, "", "  ")
	if err != nil {
		return err
	}
	return fileio.Write(path, append(data, '\n'), 0o600)
}

// refresh gets and saves a new token. The oauth2 package's own refresh cannot name
// the resource, which MCP requires, so this uses its clientcredentials package.
func (g *savedLogin) refresh(ctx context.Context) error {
	config := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource},
		},
	}
	// The address was judged at the sign-in. It is loopback or https, so no DNS answer can put another in its place.
	web := &http.Client{
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	// A refresh token may be good for one use, so an exchange is never abandoned halfway.
	token, err := config.Token(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, web))
	if err != nil {
		return err
	}
	token.RefreshToken = cmp.Or(token.RefreshToken, g.Token.RefreshToken)
	g.Token = token
	return g.save()
}

// signIn keeps the token of a saved login fresh.
type signIn struct {
	mu         sync.Mutex
	savedLogin *savedLogin
	refused    string   // a refresh token that was refused
	tokens     []string // every access token that was handed out
}

func loadSignIn(server string) (*signIn, error) {
	g, err := readLogin(server)
	if g == nil {
		return nil, err
	}
	return &signIn{savedLogin: g}, nil
}

// accessToken returns the best token to be had, other than rejected if possible.
// Where the sign-in has ended, the server's 401 tells the user so. An outage of the token endpoint ends nothing,
// and comes back as an error beside the old token.
func (s *signIn) accessToken(ctx context.Context, rejected string) (token string, outage error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stale := func() bool { return !s.savedLogin.Token.Valid() || s.savedLogin.Token.AccessToken == rejected }
	if stale() {
		// Another belljar may have refreshed it, or the user signed in again.
		if saved, _ := readLogin(s.savedLogin.Server); saved != nil {
			s.savedLogin = saved
		}
	}
	if refresh := s.savedLogin.Token.RefreshToken; stale() && refresh != "" && refresh != s.refused {
		err := retry.Do(ctx, func() error { return markTransient(s.savedLogin.refresh(ctx)) })
		if isRefusal(err) {
			s.refused = refresh
		} else if err != nil && stale() {
			outage = errRenewal
		}
	}
	token = s.savedLogin.Token.AccessToken
	if len(s.tokens) == 0 || s.tokens[len(s.tokens)-1] != token {
		s.tokens = append(s.tokens, token)
	}
	return token, outage
}

// errRenewal leaves out the cause, whose text may quote a token.
var errRenewal = errors.New("you are still signed in, but its sign-in service did not renew the token; try again later")

// markTransient marks the answers after which the token endpoint is asked again. A lost connection is not
// among them: the refresh token may have been spent.
func markTransient(err error) error {
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	if ok && (retry.IsTransient(answer.Response.StatusCode) ||
		answer.ErrorCode == "temporarily_unavailable" || answer.ErrorCode == "server_error") {
		return &retry.Transient{Err: err, Header: answer.Response.Header}
	}
	return err
}

// isRefusal tells the token endpoint's own no (RFC 6749, section 5.2) from an outage or a firewall's page.
func isRefusal(err error) bool {
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	return ok && !is[*retry.Transient](err) && (answer.ErrorCode != "" ||
		answer.Response.StatusCode == http.StatusBadRequest || answer.Response.StatusCode == http.StatusUnauthorized)
}

// scopes returns those that the user signed in with, if they have.
func (s *signIn) scopes() []string {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.savedLogin.Scopes
}

func (s *signIn) used() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tokens[:len(s.tokens):len(s.tokens)]
}
