// Package accept keeps the findings that the user has decided to live with.
package accept

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"belljar/internal/approval/jsonfile"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

var format = jsonfile.Format{
	Name: "accept file", Version: 1, Limit: 8 << 20,
	Remedy: "mend it by hand, or restore it from version control",
}

// OwnFile is the user's own accept file, the only one that is read without
// being named. It lies outside any project, so a target cannot bring it along.
func OwnFile() string { return filepath.Join(appdir.Config(), "accepted.json") }

// File is an accept file.
type File struct {
	Version  int     `json:"version"`
	Accepted []Entry `json:"accepted"`
}

// Entry accepts one finding of one server. Rule, Tool and Title are for its reviewer.
type Entry struct {
	Server  string `json:"server"`
	ID      string `json:"id"`
	Rule    string `json:"rule,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Title   string `json:"title,omitempty"`
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"` // the last day on which it holds
	Digest  string `json:"evidence_digest"`
}

// Load reads an accept file, and refuses one that is damaged or newer. For a
// missing one the error is fs.ErrNotExist.
func Load(path string) (*File, error) {
	var f File
	if err := format.Read(path, &f); err != nil {
		return nil, err
	}
	for i, e := range f.Accepted {
		for _, field := range [][2]string{
			{"server", e.Server}, {"id", e.ID}, {"reason", e.Reason}, {"evidence_digest", e.Digest},
		} {
			if strings.TrimSpace(field[1]) == "" {
				return nil, format.Damaged(path, fmt.Sprintf("entry %d has no %q", i+1, field[0]))
			}
		}
		if strings.Trim(e.ID, "0123456789abcdef") != "" {
			return nil, format.Damaged(path, fmt.Sprintf("entry %d has the id %q, which no finding can have", i+1, e.ID))
		}
		if _, err := time.Parse(time.DateOnly, e.Expires); e.Expires != "" && err != nil {
			return nil, format.Damaged(path,
				fmt.Sprintf("entry %d expires on %q, which is not a date written as YYYY-MM-DD", i+1, e.Expires))
		}
	}
	return &f, nil
}

// LoadOrNew is Load, with an empty file in place of a missing one.
func LoadOrNew(path string) (*File, error) {
	f, err := Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{}, nil
	}
	return f, err
}

// Change edits the file at path, or a new one, while no other belljar does.
func Change(path string, edit func(*File) error) error {
	return fileio.Locked(func() error {
		f, err := LoadOrNew(path)
		if err == nil {
			err = edit(f)
		}
		if err != nil {
			return err
		}
		return f.Save(path)
	}, path)
}

// Save writes the file, sorted.
func (f *File) Save(path string) error {
	entries := append([]Entry{}, f.Accepted...)
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.ID, b.ID))
	})
	return format.Write(path, File{format.Version, entries}, 0o644)
}

// Add accepts a finding, in place of any earlier acceptance of it.
func (f *File) Add(found Found, reason, expires string) {
	f.Remove(found.Server, found.ID)
	f.Accepted = append(f.Accepted, Entry{
		Server: found.Server, ID: found.ID, Rule: found.Rule, Tool: found.Tool, Title: found.Title,
		Reason: reason, Expires: expires, Digest: found.Digest,
	})
}

// Remove withdraws an acceptance, of every server if none is named, and reports whether there was one.
func (f *File) Remove(server, id string) bool {
	before := len(f.Accepted)
	f.Accepted = slices.DeleteFunc(f.Accepted, func(e Entry) bool {
		return e.ID == id && (server == "" || e.Server == server)
	})
	return len(f.Accepted) < before
}

// For returns the acceptances of one server as they stand at the given time.
func (f *File) For(server string, now time.Time) (all []evidence.Acceptance) {
	today := now.Format(time.DateOnly)
	for _, e := range f.Accepted {
		if e.Server == server {
			all = append(all, evidence.Acceptance{
				ID: e.ID, Reason: e.Reason, Expires: e.Expires, Digest: e.Digest, Expired: e.Expires != "" && e.Expires < today,
			})
		}
	}
	return all
}

// ParseExpiry reads a date, or a number of days or weeks from now, and returns the date.
func ParseExpiry(text string, now time.Time) (string, error) {
	if text == "" {
		return "", nil
	}
	days := map[byte]int{'d': 1, 'w': 7}[text[len(text)-1]]
	if n, err := strconv.Atoi(text[:len(text)-1]); err == nil && days > 0 && n > 0 && n < 100_000 {
		return now.AddDate(0, 0, n*days).Format(time.DateOnly), nil
	}
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		return "", fmt.Errorf("%q is neither a date such as 2030-01-31 nor a span such as 30d or 6w", text)
	}
	if text < now.Format(time.DateOnly) {
		return "", fmt.Errorf("%s has passed already", text)
	}
	return text, nil
}
