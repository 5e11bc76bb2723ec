// Package roster reads the servers to add to a fleet: from a list with one
// target a line, an agent's config, or a listing in the MCP registry's format.
package roster

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

const maxFile = 256 << 20

// Entry is one server to add.
type Entry struct {
	target.Target
	// Rolling says that the server is known by its name, so that a new version
	// takes the old one's place. Otherwise each version is a target of its own.
	Rolling bool
}

// Entries yields entries, and an error in place of each that cannot be used.
type Entries = iter.Seq2[Entry, error]

// Read returns the entries of a file, or of a listing at a URL.
func Read(ctx context.Context, source string) (Entries, error) {
	if IsURL(source) {
		return fetchListing(ctx, source), nil
	}
	text, err := fileio.ReadText(source, maxFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the list: %w", err)
	}
	if page, ok := parseListing(text); ok {
		return page.entries(source, true), nil
	}
	extension := strings.ToLower(filepath.Ext(source))
	if slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, extension) ||
		bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return Config(source)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not text; give a list with one target a line, a config or a registry listing", source)
	}
	return lines(source, string(text)), nil
}

// IsURL reports whether a source is fetched over the network.
func IsURL(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

// Config returns the servers of an agent's config.
func Config(file string) (Entries, error) {
	targets, err := agents.Targets([]string{file})
	if err != nil {
		return nil, err
	}
	return func(yield func(Entry, error) bool) {
		for _, t := range targets {
			var err error
			if t.Err != nil {
				err = fmt.Errorf("%s: %s: %w", file, t.Name, t.Err)
			}
			if !yield(Entry{t, true}, err) {
				return
			}
		}
	}, nil
}
