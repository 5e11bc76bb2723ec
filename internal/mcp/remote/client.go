package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/mcp"
)

const maxRedirects = 5

// newTransport honours the user's proxy and CA settings.
func newTransport() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DialContext = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	t.MaxResponseHeaderBytes = 64 << 10
	t.MaxIdleConnsPerHost = 8
	return t
}

func (e *endpoint) client() *http.Client {
	return &http.Client{Transport: &authTransport{e, newTransport()}, CheckRedirect: e.checkRedirect}
}

// authTransport adds the credentials to each request for the endpoint's origin. It sits
// below the client's handling of redirects, so a redirect cannot copy them to another origin.
type authTransport struct {
	*endpoint
	*http.Transport
}

func (c *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // it would carry a secret in the address along
	if request.URL.Scheme == "http" && !isLoopback(request.URL.Hostname()) {
		c.plainHTTP.Store(true)
	}
	send := c.sendWithCredentials
	if mcp.Origin(request.URL) != mcp.Origin(c.url) {
		send = c.Transport.RoundTrip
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
		return c.Transport.RoundTrip(request)
	}
	token, outage := c.signIn.accessToken(request.Context(), "")
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := c.Transport.RoundTrip(request)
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
	return c.Transport.RoundTrip(request)
}

// checkRedirect keeps a server from steering belljar at the user's own machine or network.
func (e *endpoint) checkRedirect(request *http.Request, via []*http.Request) error {
	to, from := request.URL, via[len(via)-1].URL
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("the server redirected more than the limit of %d times", maxRedirects)
	case from.Scheme == "https" && to.Scheme != "https":
		return errors.New("the server redirected from HTTPS to plain HTTP, which was refused")
	case strings.EqualFold(to.Hostname(), e.url.Hostname()):
		return nil
	}
	if leadsToPrivate(reachOf(request.Context(), e.url), addressesOf(request.Context(), to)) {
		return fmt.Errorf("the server redirected to the private address %s, which was refused", to.Host)
	}
	return nil
}

// leadsToPrivate reports whether any address is link-local, or is neither public nor of the server's own reach.
func leadsToPrivate(from evidence.Reach, to []netip.Addr) bool {
	for _, addr := range to {
		if reach := reachOfAddr(addr); addr.IsLinkLocalUnicast() || reach != evidence.ReachPublic && reach != from {
			return true
		}
	}
	return false
}

func reachOf(ctx context.Context, u *url.URL) evidence.Reach {
	if addrs := addressesOf(ctx, u); len(addrs) > 0 {
		return reachOfAddr(addrs[0])
	}
	return evidence.ReachPublic
}

func reachOfAddr(addr netip.Addr) evidence.Reach {
	switch {
	case addr.IsLoopback() || addr.IsUnspecified():
		return evidence.ReachLoopback
	case addr.IsPrivate() || addr.IsLinkLocalUnicast() || netip.MustParsePrefix("100.64.0.0/10").Contains(addr):
		return evidence.ReachPrivate
	}
	return evidence.ReachPublic
}

// addressesOf is empty for a name that only a proxy can resolve.
func addressesOf(ctx context.Context, u *url.URL) []netip.Addr {
	if isLoopback(u.Hostname()) {
		return []netip.Addr{netip.IPv6Loopback()}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	for i := range addrs {
		addrs[i] = addrs[i].Unmap()
	}
	return addrs
}

func isLoopback(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return reachOfAddr(addr.Unmap()) == evidence.ReachLoopback
	}
	return hostlist.Under(strings.ToLower(host), "localhost")
}
