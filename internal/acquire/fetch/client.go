package fetch

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/net/http/httpproxy"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/netzone"
)

const (
	maxIndex   = 128 << 20
	maxArchive = 1 << 30
	attempts   = 3
)

// Client reads a registry's index and archives. It parses and stores; it runs nothing.
type Client struct {
	http     http.Client
	registry *Registry
	hosts    []string // HOST:PORT of each host that it has contacted, redirects included
}

func (r *Registry) client() *Client {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(r.bundle())
	proxy := (&httpproxy.Config{HTTPProxy: r.Proxy.HTTP, HTTPSProxy: r.Proxy.HTTPS, NoProxy: r.Proxy.Except}).ProxyFunc()

	c := &Client{registry: r}
	c.http.Timeout = downloadLimits.Wall
	c.http.Transport = &http.Transport{
		Proxy: func(req *http.Request) (*url.URL, error) {
			if host := HostPort(req.URL); !slices.Contains(c.hosts, host) {
				c.hosts = append(c.hosts, host)
			}
			return proxy(req.URL)
		},
		DialContext:           Dial,
		TLSClientConfig:       &tls.Config{RootCAs: roots, InsecureSkipVerify: r.Insecure},
		TLSHandshakeTimeout:   20 * time.Second,
		ResponseHeaderTimeout: 2 * time.Minute,
	}
	return c
}

// Dial makes a Client's connections. A workshop, which has no network, replaces it before the first.
var Dial = (&net.Dialer{Timeout: 10 * time.Second, Control: netzone.Control(mayBeRegistry)}).DialContext

// mayBeRegistry keeps a project's settings from naming a cloud's metadata service. A private address
// may be a mirror's, or that of the store to which a public registry sends a company's downloads.
func mayBeRegistry(addr netip.Addr) bool { return netzone.Of(addr) != netzone.LinkLocal }

// learnHosts asks for an archive, and reads none of it: only that shows where a registry keeps them.
func (c *Client) learnHosts(ctx context.Context, address string) {
	if resp, err := c.getOnce(ctx, address, "*/*"); err == nil {
		resp.Body.Close()
	}
}

// Page is a registry's answer about one package.
type Page struct {
	Body        []byte
	ContentType string
	URL         *url.URL // after redirects
}

// Page reads a page of the registry's index. The error for a missing page is ErrNotFound.
func (c *Client) Page(ctx context.Context, address, accept string) (Page, error) {
	resp, err := c.get(ctx, address, accept)
	if err != nil {
		return Page{}, err
	}
	var body bytes.Buffer
	err = copyBody(&body, resp, maxIndex)
	return Page{body.Bytes(), resp.Header.Get("Content-Type"), resp.Request.URL}, err
}

// get returns a successful response, and retries after a transient failure.
func (c *Client) get(ctx context.Context, address, accept string) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		resp, err := c.getOnce(ctx, address, accept)
		if !errors.Is(err, ErrUnreachable) || attempt == attempts {
			return resp, err
		}
		select {
		case <-time.After(time.Duration(attempt) * 300 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *Client) getOnce(ctx context.Context, address, accept string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the registry's address is not a URL; check your package manager's settings")
	}
	req.Header.Set("Accept", accept)
	req.Header.Set("User-Agent", "belljar")
	c.registry.Authorize(req)
	resp, err := c.http.Do(req)
	if err != nil {
		// Unwrapped, since the URL in a url.Error may hold a token.
		return nil, unreachable(errors.Unwrap(err))
	}
	if resp.StatusCode == http.StatusOK {
		return resp, nil
	}
	resp.Body.Close()
	switch code := resp.StatusCode; {
	case code == http.StatusNotFound || code == http.StatusGone:
		return nil, ErrNotFound
	case code >= 500 || code == http.StatusTooManyRequests:
		return nil, unreachable(fmt.Errorf("it answered %d", code))
	}
	return nil, fmt.Errorf("the registry refused %s with status %d; check the name, "+
		"and that your package manager is signed in", req.URL.Path, resp.StatusCode)
}

func unreachable(cause error) error {
	return fmt.Errorf("%w: %w; check the network, or use --offline for what is cached", ErrUnreachable, cause)
}

func copyBody(w io.Writer, resp *http.Response, limit int64) error {
	defer resp.Body.Close()
	n, err := io.Copy(w, io.LimitReader(resp.Body, limit+1))
	if _, local := errors.AsType[*os.PathError](err); err != nil && !local {
		return unreachable(err)
	}
	if n > limit {
		return fmt.Errorf("the registry's answer for %s is larger than the limit of %s", resp.Request.URL.Path,
			bytesize.Format(limit))
	}
	return err
}

func (c *Client) save(ctx context.Context, address, file string) error {
	if slices.Contains(c.registry.Folders, filepath.Dir(address)) {
		return copyArchive(address, file)
	}
	resp, err := c.get(ctx, address, "*/*")
	if errors.Is(err, ErrNotFound) {
		return errors.New("the registry lists that version but does not serve its archive; try another version")
	}
	if err != nil {
		return err
	}
	f, err := os.Create(file)
	if err != nil {
		resp.Body.Close()
		return err
	}
	return errors.Join(copyBody(f, resp, maxArchive), f.Close())
}
