// Package source reads a server's code without running it: the tools that it
// registers, its dangerous calls, and how a tool's arguments reach them.
package source

import (
	"context"
	"fmt"
	"slices"
	"time"

	"belljar/internal/evidence"
)

// The limits. Whatever is left out because of one gets a caveat.
const (
	maxFileSize   = 32 << 20
	maxScriptSize = 1 << 20 // of a program that has no extension
	maxReadmeSize = 1 << 20
	maxEntries    = 100_000 // files and folders looked at
)

// Options adjusts Read. The zero value is right for a scan.
type Options struct {
	Timeout time.Duration // 30 seconds if zero
}

// Read analyses the code in root, a folder or one file. It fails only if root
// cannot be read or ctx ends; any other trouble is a caveat. Files is 0 where
// there is no code in a language that it knows.
func Read(ctx context.Context, root string, _ Options) (*evidence.Source, error) {
	t, err := walk(ctx, root)
	if err != nil {
		return nil, fmt.Errorf("reading the source: %w", err)
	}
	src := &evidence.Source{Files: len(t.files), Caveats: t.caveats}
	for _, f := range t.files {
		src.Languages = append(src.Languages, string(f.language))
	}
	slices.Sort(src.Languages)
	src.Languages = slices.Compact(src.Languages)
	if text, err := t.read(t.readme, maxReadmeSize); err == nil {
		src.Readme = string(text)
	}
	return src, nil
}
