package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"belljar/internal/base/clip"
	"belljar/internal/mcp"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// LoginOptions are login's flags.
type LoginOptions struct {
	// ClientID is a client registered beforehand, or the https address of a
	// client metadata document. With none, belljar registers itself.
	ClientID, ClientSecret string
	Scopes                 []string // in place of those that the server asks for
	Port                   int      // of the loopback address that the browser returns to; zero picks one
	// Visit sends the user to the page on which to sign in.
	Visit func(address string)
	// Pasted, if not nil, gives the address that a browser on another machine ended at.
	Pasted io.Reader
}

// ErrNoSignIn means that a server neither asks for a sign-in nor offers one.
var ErrNoSignIn = errors.New("the server asks for no sign-in")

// Login signs in to a remote server with OAuth, saves the token, and checks that it is accepted.
func Login(ctx context.Context, t target.Target, opts LoginOptions) error {
	e, err := newEndpoint(t)
	if err != nil {
		return err
	}
	if e.url.Scheme != "https" && !isLoopback(e.url.Hostname()) {
		return fmt.Errorf("a token sent to %s over plain HTTP could be read on the way; use its https address", e.url.Host)
	}
	if _, err := readLogin(e.resource()); err != nil {
		return err
	}
	e.headers.Del("Authorization")
	challenge, err := e.challenge(ctx)
	if err != nil {
		return err
	}
	if challenge == nil {
		if !e.offersSignIn(ctx) {
			return ErrNoSignIn
		}
		challenge = &mcp.StatusError{Code: http.StatusUnauthorized}
	}

	back, err := listenForBrowser(opts)
	if err != nil {
		return err
	}
	defer back.close()
	g := &savedLogin{Version: signInVersion, Server: e.resource()}
	handler, err := auth.NewAuthorizationCodeHandler(e.flow(opts, back, g))
	if err != nil {
		return err
	}
	// A second round is for a server that wants further scopes, or another authorization server, once it knows the user.
	for range 2 {
		resource, _ := url.Parse(g.Server)
		refusal := &http.Response{StatusCode: challenge.Code, Header: challenge.Header, Body: http.NoBody}
		if err := handler.Authorize(ctx, &http.Request{URL: resource}, refusal); err != nil {
			return loginError(err)
		}
		if g.Token == nil {
			break
		}
		e.signIn = &signIn{savedLogin: g}
		if challenge, err = e.challenge(ctx); challenge == nil {
			return errors.Join(g.save(), err)
		}
	}
	return fmt.Errorf("the server does not accept the sign-in (HTTP %d); check that your account may use it, "+
		"or name other scopes with --scope", challenge.Code)
}

// challenge returns the server's demand for credentials, or nil if it lists its tools.
func (e *endpoint) challenge(ctx context.Context) (*mcp.StatusError, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*checkTime)
	defer cancel()
	client := mcp.New(e.transport(), mcp.Options{DiscoverFirst: true})
	defer client.Close()
	err := client.Connect(ctx)
	if err == nil {
		if _, err = client.Call(ctx, "tools/list", nil); is[*mcp.RPCError](err) {
			err = nil
		}
	}
	if status, ok := errors.AsType[*mcp.StatusError](err); ok && status.NeedsSignIn() {
		return status, nil
	} else if err != nil {
		return nil, e.explain(err)
	}
	return nil, nil
}

// flow configures the SDK's authorization code flow, which fills g.
func (e *endpoint) flow(opts LoginOptions, back *callback, g *savedLogin) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           back.address,
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
		Client: &http.Client{
			Timeout: 30 * time.Second, Transport: e.newTransport(), CheckRedirect: checkRedirect,
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil || page.Scheme != "https" && (page.Scheme != "http" || !isLoopback(page.Hostname())) {
				return nil, errors.New("its sign-in page is not an https address")
			}
			g.Resource = page.Query().Get("resource")
			return back.await(ctx, page)
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			g.ClientID, g.ClientSecret, g.Token = c.ClientID, c.ClientSecret, token
			g.TokenURL, g.AuthStyle, g.Scopes = c.Endpoint.TokenURL, c.Endpoint.AuthStyle, c.Scopes
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if len(opts.Scopes) > 0 {
		config.ScopeFilter = func([]string) []string { return opts.Scopes }
	}
	switch {
	case opts.ClientID == "":
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName:              "belljar",
			RedirectURIs:            []string{back.address},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
			TokenEndpointAuthMethod: "none",
		}}
	case strings.HasPrefix(opts.ClientID, "https://"):
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: opts.ClientID}
	default:
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: opts.ClientID}
		if opts.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: opts.ClientSecret}
		}
	}
	return config
}

func loginError(err error) error {
	text := "signing in failed: " + clip.Head(strings.Join(strings.Fields(secret.Mask(err.Error())), " "), 500)
	if strings.Contains(text, "regist") { // the SDK has no error value for this
		text += "\nRegister a client with the service and name it with --client-id, or give a token with --header."
	}
	return errors.New(text)
}

// Logout forgets the saved sign-in for a server, and reports whether there was one.
func Logout(t target.Target) (bool, error) {
	e, err := newEndpoint(t)
	if err != nil {
		return false, err
	}
	if err = os.Remove(loginPath(e.resource())); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
