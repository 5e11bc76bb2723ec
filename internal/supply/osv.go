package supply

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"belljar/internal/base/retry"
	"belljar/internal/evidence"
)

const (
	osvVariable = "BELLJAR_OSV_URL"
	osvDefault  = "https://api.osv.dev"

	osvBatch    = 1000 // the most that OSV takes in one request
	osvPages    = 10
	osvDetails  = 300
	osvParallel = 8
	osvMaxReply = 16 << 20
	osvTimeout  = 90 * time.Second // for all the requests of one scan
)

// How long OSV has to take a connection, and then to give each reply. By its documentation, it works on a query
// for up to 20 s before it returns a page.
var osvConnect, osvReply = 5 * time.Second, 30 * time.Second

// osvURL returns where to ask, or nothing if look-ups are off.
func osvURL() string {
	base := cmp.Or(strings.TrimSpace(os.Getenv(osvVariable)), osvDefault)
	if strings.EqualFold(base, "off") {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base, "/"), "/querybatch"), "/v1")
}

type osvPackage struct {
	Name      string             `json:"name"`
	Ecosystem evidence.Ecosystem `json:"ecosystem"`
}

type osvQuery struct {
	Package   osvPackage `json:"package"`
	Version   string     `json:"version"`
	PageToken string     `json:"page_token,omitempty"`

	about evidence.Dependency
}

// hit says that a record applies to a package.
type hit struct {
	id string
	in evidence.Dependency
}

// askOSV returns what it learned even where it fails midway. Its error is worded to follow "OSV".
func askOSV(ctx context.Context, base string, packages []evidence.Dependency) ([]evidence.Advisory, error) {
	if u, err := url.Parse(base); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("was given an address that is no http(s) URL")
	}
	ctx, cancel := context.WithTimeout(ctx, osvTimeout)
	defer cancel()
	var hits []hit
	var err error
	for batch := range slices.Chunk(packages, osvBatch) {
		var more []hit
		more, err = queryBatch(ctx, base, batch)
		if hits = append(hits, more...); err != nil {
			break
		}
	}
	records, detailErr := fetchRecords(ctx, base, hits)
	var found []evidence.Advisory
	for _, h := range hits {
		if r := records[h.id]; r.namesAFlaw(h.in) {
			found = append(found, r.advisory(h))
		}
	}
	return found, cmp.Or(err, detailErr)
}

func queryBatch(ctx context.Context, base string, packages []evidence.Dependency) (hits []hit, err error) {
	var queries []osvQuery
	for _, p := range packages {
		// OSV matches names exactly, and has Go's versions without their v.
		queries = append(queries, osvQuery{
			Package: osvPackage{canonical(p.Ecosystem, p.Name), p.Ecosystem},
			Version: strings.TrimPrefix(p.Version, "v"), about: p,
		})
	}
	for range osvPages {
		var reply struct {
			Results []struct {
				Vulns []struct{ ID string }
				Next  string `json:"next_page_token"`
			}
		}
		if err := exchange(ctx, base+"/v1/querybatch", map[string]any{"queries": queries}, &reply); err != nil {
			return hits, err
		}
		if len(reply.Results) != len(queries) {
			return hits, fmt.Errorf("answered %d of %d queries", len(reply.Results), len(queries))
		}
		var unfinished []osvQuery
		for i, result := range reply.Results {
			q := queries[i]
			for _, v := range result.Vulns {
				hits = append(hits, hit{v.ID, q.about})
			}
			if q.PageToken = result.Next; q.PageToken != "" {
				unfinished = append(unfinished, q)
			}
		}
		if queries = unfinished; len(queries) == 0 {
			return hits, nil
		}
	}
	return hits, fmt.Errorf("had more than %d pages of results", osvPages)
}

// fetchRecords gets the details, since the batch reply holds only ids.
func fetchRecords(ctx context.Context, base string, hits []hit) (map[string]osvRecord, error) {
	records := map[string]osvRecord{}
	for _, h := range hits {
		records[h.id] = osvRecord{}
	}
	ids := slices.Sorted(maps.Keys(records))
	var tooMany error
	if len(ids) > osvDetails {
		ids, tooMany = ids[:osvDetails], fmt.Errorf("was asked for the details of only %d", osvDetails)
	}
	fetched, errs := make([]osvRecord, len(ids)), make([]error, len(ids))
	var wg sync.WaitGroup
	for worker := range osvParallel {
		wg.Go(func() {
			// Where OSV is down, retrying each of the records would take minutes.
			for i, failures := worker, 0; i < len(ids) && failures < 2; i += osvParallel {
				errs[i] = exchange(ctx, base+"/v1/vulns/"+url.PathEscape(ids[i]), nil, &fetched[i])
				if _, down := errors.AsType[*retry.Transient](errs[i]); down {
					failures++
				}
			}
		})
	}
	wg.Wait()
	for i, id := range ids {
		records[id] = fetched[i]
	}
	return records, cmp.Or(append(errs, tooMany)...)
}

// exchange posts the request, or gets the address if there is none. Its errors
// leave out the address, which may hold a mirror's password.
func exchange(ctx context.Context, address string, request, reply any) error {
	return retry.Do(ctx, func() error { return exchangeOnce(ctx, address, request, reply) })
}

func exchangeOnce(ctx context.Context, address string, request, reply any) error {
	method, body := http.MethodGet, []byte(nil)
	if request != nil {
		method = http.MethodPost
		body, _ = json.Marshal(request)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var connected atomic.Bool
	timer := time.AfterFunc(osvConnect, cancel)
	defer timer.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) {
			connected.Store(true)
			timer.Reset(osvReply)
		},
	})
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("could not be asked")
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, osvMaxReply))
	}
	switch {
	case err != nil && !connected.Load():
		return errors.New("could not be reached") // as on a machine that is offline, which must not wait
	case err != nil && ctx.Err() != nil:
		return &retry.Transient{Err: errors.New("did not answer in time")}
	case err != nil:
		return &retry.Transient{Err: errors.New("broke off its reply")}
	case resp.StatusCode != http.StatusOK:
		err = fmt.Errorf("answered with HTTP status %d", resp.StatusCode)
		if retry.IsTransient(resp.StatusCode) {
			return &retry.Transient{Err: err, Header: resp.Header}
		}
		return err
	case json.Unmarshal(body, reply) != nil:
		return errors.New("gave a reply that could not be read")
	}
	return nil
}
