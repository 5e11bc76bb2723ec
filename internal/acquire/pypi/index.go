package pypi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"golang.org/x/net/html"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
)

// indexedFile is one file of a project in the simple repository API.
type indexedFile struct {
	Name       string            `json:"filename"`
	URL        string            `json:"url"`
	Hashes     map[string]string `json:"hashes"`
	Python     string            `json:"requires-python"`
	Yanked     any               `json:"yanked"` // a reason or a boolean
	Provenance string            `json:"provenance"`
	Uploaded   string            `json:"upload-time"`
}

// List returns the package's files from the first index that has it, as uv looks no further. Under another
// strategy, or for a pinned file, it asks them all.
func (m *manager) List(ctx context.Context, c *fetch.Client, req fetch.Request) (all []*fetch.Release, err error) {
	x, err := m.loaded()
	if err != nil {
		return nil, err
	}
	strategy, _ := m.inFiles("index-strategy").(string)
	asksAll := strings.HasPrefix(cmp.Or(m.vars.get("UV_INDEX_STRATEGY"), strategy), "unsafe") || m.isForPip || !hasUV()
	for _, i := range x.all {
		found, err := i.list(ctx, c, project.NormalName(req.Name))
		if err != nil && !errors.Is(err, fetch.ErrNotFound) {
			return nil, err
		}
		all = append(all, found...)
		hasPinned := req.Digest == "" ||
			slices.ContainsFunc(found, func(r *fetch.Release) bool { return r.Version == req.Version })
		if len(found) > 0 && !i.isFlat && !asksAll && hasPinned {
			break
		}
	}
	if len(all) == 0 {
		return nil, req.NotFound()
	}
	slices.SortStableFunc(all, func(a, b *fetch.Release) int { return semver.PyPI.Compare(a.Version, b.Version) })
	return all, nil
}

func (i index) list(ctx context.Context, c *fetch.Client, name string) (found []*fetch.Release, err error) {
	var page struct{ Files []indexedFile }
	var resp fetch.Page
	address := i.address
	if !i.isFlat {
		address = strings.TrimSuffix(address, "/") + "/" + name + "/"
	}
	if fetch.Host(address) == "" {
		entries, _ := os.ReadDir(address)
		for _, entry := range entries {
			page.Files = append(page.Files, indexedFile{Name: entry.Name()})
		}
	} else if resp, err = c.Page(ctx, address, "application/vnd.pypi.simple.v1+json, text/html; q=0.1"); err != nil {
		return nil, err
	} else if !strings.Contains(resp.ContentType, "json") {
		page.Files = linkedFiles(resp.Body)
	} else if err := json.Unmarshal(resp.Body, &page); err != nil {
		return nil, fmt.Errorf("the index's entry for %s cannot be read: %w; check your index setting", name, err)
	}
	for _, f := range page.Files {
		r := f.release(name)
		if r == nil {
			continue
		}
		if resp.URL == nil {
			r.URL = filepath.Join(address, f.Name)
		} else if link, err := resp.URL.Parse(f.URL); err == nil {
			r.URL = link.String()
		}
		found = append(found, r)
	}
	return found, nil
}

// release returns nil for a file that is no archive of the named package.
func (f indexedFile) release(name string) *fetch.Release {
	parts := wheelName().FindStringSubmatch(f.Name)
	if parts == nil {
		parts = sourceName().FindStringSubmatch(f.Name)
	}
	if parts == nil || project.NormalName(parts[1]) != name {
		return nil
	}
	r := &fetch.Release{
		Version: parts[2], File: f.Name, Python: f.Python,
		Integrity: fetch.Integrity("sha256", f.Hashes["sha256"]), Provenance: f.Provenance != "",
	}
	r.Released, _ = time.Parse(time.RFC3339, f.Uploaded)
	if reason, _ := f.Yanked.(string); reason != "" || f.Yanked == true {
		r.Deprecated = "yanked: " + clip.Head(cmp.Or(reason, "no reason given"), 300)
	}
	return r
}

var (
	wheelName  = lazy.Regexp(`^([^-]+)-([^-]+)-.*\.whl$`)
	sourceName = lazy.Regexp(`^(.+)-(\d[^-]*)\.(?:tar\.gz|tgz|zip)$`)
)

// linkedFiles reads the HTML form of a project's page.
func linkedFiles(page []byte) []indexedFile {
	var files []indexedFile
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		attrs := map[string]string{}
		for _, attr := range tokens.Token().Attr {
			attrs[attr.Key] = attr.Val
		}
		link, err := url.Parse(attrs["href"])
		if err != nil || link.Path == "" {
			continue
		}
		algorithm, sum, _ := strings.Cut(link.Fragment, "=")
		f := indexedFile{
			Name: path.Base(link.Path), URL: attrs["href"], Hashes: map[string]string{algorithm: sum},
			Python: attrs["data-requires-python"], Provenance: attrs["data-provenance"], Uploaded: attrs["data-upload-time"],
		}
		if reason, yanked := attrs["data-yanked"]; yanked {
			f.Yanked = cmp.Or(reason, "no reason given")
		}
		files = append(files, f)
	}
	return files
}
