package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"belljar/internal/base/clip"
	"belljar/internal/base/netzone"
	"belljar/internal/base/retry"
	"belljar/internal/mcp"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// SignInError means that a server will not talk without credentials that belljar lacks.
type SignInError struct{ Advice string }

func (e *SignInError) Error() string { return "needs sign-in: " + e.Advice }

// UnreachedError means that no connection to a server could be made.
type UnreachedError struct{ error }

// explain adds the next step to an error, and takes the secrets out of it.
func (e *endpoint) explain(err error) error {
	status, _ := errors.AsType[*mcp.StatusError](err)
	if status != nil && status.NeedsSignIn() {
		return &SignInError{fmt.Sprintf("the server answered HTTP %d; %s", status.Code, e.signInAdvice(status))}
	}
	if refused, ok := errors.AsType[*netzone.RefusedError](err); ok {
		return fmt.Errorf("%s: %w; if you mean a server there, give its own address", e.url.Host, refused)
	}
	advice := ""
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		advice = "; check that it is up, or allow more time with --timeout"
	case is[*tls.CertificateVerificationError](err):
		advice = "; if it uses a private CA, name that in SSL_CERT_FILE"
	case is[*net.OpError](err):
		advice = "; check the address, and that the server is up"
	case status != nil && status.Code == http.StatusForbidden:
		advice = "; check its credentials"
	case status != nil && retry.IsTransient(status.Code):
		advice = "; try again later"
	case status != nil, errors.Is(err, mcp.ErrNotMCP):
		advice = "; check the address: an MCP endpoint's path is often /mcp or /sse"
	}
	masked := errors.New(e.url.Host + ": " + secret.Mask(e.mask(err.Error())) + advice)
	if failure, ok := errors.AsType[*net.OpError](err); ok && (failure.Op == "dial" || failure.Op == "proxyconnect") {
		return UnreachedError{masked}
	}
	return masked
}

func (e *endpoint) signInAdvice(status *mcp.StatusError) string {
	login := "belljar login " + secret.Mask(e.resource())
	challenges, _ := oauthex.ParseWWWAuthenticate(status.Header.Values("WWW-Authenticate"))
	for _, c := range challenges {
		if scope := c.Params["scope"]; c.Params["error"] == "insufficient_scope" && scope != "" {
			// A new sign-in replaces the old one, so it must ask for the earlier scopes too.
			scopes := slices.Concat(e.signIn.scopes(), strings.Fields(clip.Head(e.mask(scope), 500)))
			slices.Sort(scopes)
			return fmt.Sprintf("it wants further scopes, so run '%s --scope %s'", login,
				target.Join([]string{strings.Join(slices.Compact(scopes), ",")}))
		}
	}
	switch sent := e.credentials(); {
	case e.signIn != nil:
		return "your sign-in has expired, so run '" + login + "'"
	case len(sent) > 0:
		return "it did not accept " + strings.Join(sent, " or ") + ", so renew that or run '" + login + "'"
	}
	return "run '" + login + "'"
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
