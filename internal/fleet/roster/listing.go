package roster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"belljar/internal/base/bytesize"
	"belljar/internal/base/clip"
	"belljar/internal/base/netzone"
	"belljar/internal/base/retry"
	"belljar/internal/secret"
)

const (
	maxPage     = 32 << 20
	maxPages    = 10_000
	pageTimeout = time.Minute
)

// listing is one page of a registry's answer to GET /v0.1/servers.
type listing struct {
	Servers  []json.RawMessage
	Metadata struct {
		NextCursor string
		Older      string `json:"next_cursor"`
	}
}

// parseListing reads a page, a bare array of servers, or one server.json.
func parseListing(text []byte) (listing, bool) {
	var page listing
	if json.Unmarshal(text, &page) == nil && page.Servers != nil || json.Unmarshal(text, &page.Servers) == nil {
		return page, true
	}
	var one listingItem
	if json.Unmarshal(text, &one) == nil && one.describesServer() {
		return listing{Servers: []json.RawMessage{text}}, true
	}
	return listing{}, false
}

// entries yields the page's current servers. Only a local listing may name endpoints on a private network.
func (page listing) entries(source string, local bool) Entries {
	return func(yield func(Entry, error) bool) {
		for i, raw := range page.Servers {
			var item listingItem
			err := json.Unmarshal(raw, &item)
			if err == nil && !item.current() {
				continue
			}
			entry, s := Entry{Rolling: true}, cmp.Or(item.Server, &item.server)
			if err != nil {
				err = errors.New("it is not a server in the registry's format")
			} else {
				entry.Target, err = s.target(local)
			}
			if err != nil {
				err = fmt.Errorf("%s, entry %d (%s): %w", source, i+1, clip.Head(cmp.Or(s.Name, "no name"), 80), err)
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

// fetchListing yields the servers of every page, one page in memory at a time.
func fetchListing(ctx context.Context, address string) Entries {
	return func(yield func(Entry, error) bool) {
		shown := secret.Mask(address)
		u, err := url.Parse(address)
		if err != nil {
			yield(Entry{}, fmt.Errorf("%s is not a URL", shown))
			return
		}
		given, u := u, listingURL(u)
		guard := netzone.For(u.Hostname())
		web := &http.Client{Timeout: pageTimeout, Transport: guard.Transport(http.DefaultTransport.(*http.Transport))}
		defer web.CloseIdleConnections()
		seen := map[string]bool{}
		for n := 1; ; n++ {
			source := fmt.Sprintf("%s, page %d", shown, n)
			page, err := fetchPage(ctx, web, u.String())
			if err != nil && n == 1 && u.Path != given.Path { // the address may be a listing itself
				if other, failed := fetchPage(ctx, web, given.String()); failed == nil {
					page, u, err = other, given, nil
				}
			}
			if err != nil {
				yield(Entry{}, fmt.Errorf("%s: %w", source, err))
				return
			}
			zone := guard.Zone()
			local := zone != netzone.Public && (zone != netzone.Unknown || isPrivate(u.Hostname()))
			for entry, err := range page.entries(source, local) {
				if !yield(entry, err) {
					return
				}
			}
			cursor := cmp.Or(page.Metadata.NextCursor, page.Metadata.Older)
			if cursor == "" {
				return
			}
			if seen[cursor] || n == maxPages {
				yield(Entry{}, fmt.Errorf("%s: the pages repeat, or pass the limit of %d; the rest were left", source, maxPages))
				return
			}
			seen[cursor] = true
			query := u.Query()
			query.Set("cursor", cursor)
			u.RawQuery = query.Encode()
		}
	}
}

// listingURL completes a registry's address, and asks for only the latest version of each server,
// in the largest pages that the API allows. What the address itself says of that stays.
func listingURL(given *url.URL) *url.URL {
	u := *given
	switch path := strings.TrimSuffix(u.Path, "/"); {
	case path == "":
		u.Path = "/v0.1/servers"
	case strings.HasSuffix(path, "/v0.1"):
		u.Path = path + "/servers"
	case !strings.HasSuffix(path, "/servers"):
		return given // a saved page, whose address may be signed
	}
	query := u.Query()
	for key, value := range map[string]string{"version": "latest", "limit": "100"} {
		if !query.Has(key) {
			query.Set(key, value)
		}
	}
	u.RawQuery = query.Encode()
	return &u
}

func fetchPage(ctx context.Context, web *http.Client, address string) (page listing, err error) {
	err = retry.Do(ctx, func() error {
		page, err = getPage(ctx, web, address)
		return err
	})
	return page, err
}

func getPage(ctx context.Context, web *http.Client, address string) (page listing, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return page, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := web.Do(request)
	if err != nil {
		// The wrapper repeats the URL, which may hold a token.
		return page, fmt.Errorf("cannot reach the registry: %w; check the URL, and add it again", errors.Unwrap(err))
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		err = fmt.Errorf("the registry answered %d %s; check the URL, and add it again", code, http.StatusText(code))
		if retry.IsTransient(code) {
			err = &retry.Transient{Err: err, Header: response.Header}
		}
		return page, err
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxPage+1))
	if err != nil {
		return page, &retry.Transient{Err: fmt.Errorf("the registry's answer broke off: %w; add it again", err)}
	}
	if len(text) > maxPage {
		return page, fmt.Errorf("the page is larger than the limit of %s; ask for fewer with ?limit=10",
			bytesize.Format(maxPage))
	}
	page, ok := parseListing(text)
	if !ok {
		return page, errors.New("the answer is not a listing, whose URL usually ends in /v0.1/servers; " +
			"to scan an endpoint, put its URL in a list file")
	}
	return page, nil
}
