package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/netzone"
	"belljar/internal/evidence"
	"belljar/internal/mcp"
)

const maxRedirects = 5

// newTransport honours the user's proxy and CA settings, and keeps the server from steering
// belljar at the user's own machine or network.
func (e *endpoint) newTransport() *netzone.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxResponseHeaderBytes = 64 << 10
	t.MaxIdleConnsPerHost = 8
	return e.guard.Transport(t)
}

func (e *endpoint) client() *http.Client {
	return &http.Client{Transport: &authTransport{e, e.newTransport()}, CheckRedirect: checkRedirect}
}

// authTransport adds the credentials to each request for the endpoint's origin. It sits
// below the client's handling of redirects, so a redirect cannot copy them to another origin.
type authTransport struct {
	*endpoint
	next http.RoundTripper
}

// CloseIdleConnections is called by that of an http.Client.
func (c *authTransport) CloseIdleConnections() {
	(&http.Client{Transport: c.next}).CloseIdleConnections()
}

func (c *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // it would carry a secret in the address along
	if request.URL.Scheme == "http" && !isLoopback(request.URL.Hostname()) {
		c.plainHTTP.Store(true)
	}
	send := c.sendWithCredentials
	if mcp.Origin(request.URL) != mcp.Origin(c.url) {
		send = c.next.RoundTrip
	}
	response, err := send(request)
	// net/http would follow a 301 or 302 with an empty GET, and lose the message.
	if err == nil && (response.StatusCode == http.StatusMovedPermanently || response.StatusCode == http.StatusFound) {
		response.StatusCode = http.StatusTemporaryRedirect
	}
	return response, err
}

func (c *authTransport) sendWithCredentials(request *http.Request) (*http.Response, error) {
	for name, values := range c.headers {
		if name == "Host" {
			request.Host = values[0]
		} else if request.Header[name] == nil {
			request.Header[name] = values
		}
	}
	if c.signIn == nil {
		return c.next.RoundTrip(request)
	}
	token, outage := c.signIn.accessToken(request.Context(), "")
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := c.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	fresh := token
	if outage == nil {
		fresh, outage = c.signIn.accessToken(request.Context(), token)
	}
	if fresh == token && outage == nil {
		return response, nil
	}
	if response.Body.Close(); outage != nil {
		return nil, outage
	}
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		request.Body, _ = request.GetBody()
	}
	request.Header.Set("Authorization", "Bearer "+fresh)
	return c.next.RoundTrip(request)
}

func checkRedirect(request *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("the server redirected more than the limit of %d times", maxRedirects)
	case via[len(via)-1].URL.Scheme == "https" && request.URL.Scheme != "https":
		return errors.New("the server redirected from HTTPS to plain HTTP, which was refused")
	}
	return nil
}

// reach says where the server was found. One that only a proxy can resolve counts as public.
func (e *endpoint) reach() evidence.Reach {
	switch e.guard.Zone() {
	case netzone.Loopback:
		return evidence.ReachLoopback
	case netzone.Private, netzone.LinkLocal:
		return evidence.ReachPrivate
	}
	return evidence.ReachPublic
}

func isLoopback(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return netzone.Of(addr) == netzone.Loopback
	}
	return hostlist.Under(strings.ToLower(host), "localhost")
}
