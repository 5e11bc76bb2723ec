// Package source reads a server's code without running it: the tools that it
// registers, its dangerous calls, and how a tool's arguments reach them.
//
// Package syntax lowers each language to package ir's tree, and package
// trace analyses that. This package finds the files and keeps the limits.
package source

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/bytesize"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/source/ir"
	"belljar/internal/source/syntax"
	"belljar/internal/source/trace"
)

// The limits. Whatever is left out because of one gets a caveat.
const (
	maxFileSize    = 128 << 20
	maxTotalSize   = 256 << 20
	defaultMemory  = 300 << 20 // the memory for code that is analysed together
	maxTextSize    = 1 << 20   // of a README or a manifest
	maxEntries     = 100_000   // files and folders looked at
	defaultTimeout = 2 * time.Minute
)

// Options adjusts Read. The zero value reads everything.
type Options struct {
	// Entry is the script that starts the server, absolute or relative to the
	// root. If it is source code, only what it imports is read.
	Entry string
	// Digest names code that never changes, such as a published package. With it, the result is cached.
	Digest  string
	Timeout time.Duration // two minutes if zero

	room int // overrides defaultMemory, for tests
}

// Read analyses the code in root, a folder or one file. It fails only if root
// cannot be read or ctx ends; any other trouble is a caveat. Files is 0 where
// there is no code in a language that it knows.
func Read(ctx context.Context, root string, o Options) (*evidence.Source, error) {
	cache := cachePath(root, o)
	if src := readCache(cache); src != nil {
		return src, nil
	}
	t, err := walk(ctx, root)
	if err != nil {
		return nil, fmt.Errorf("reading the source: %w", err)
	}
	timeout := cmp.Or(o.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	defer tuneGC(t.files)()
	t.room = cmp.Or(o.room, defaultMemory)
	entry := t.script(o.Entry)
	result := t.analyse(limited, entry)
	if entry != "" && result.DynamicImport && len(result.Tools) == 0 {
		result = t.analyse(limited, "")
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if limited.Err() != nil {
		t.caveats = append(t.caveats, fmt.Sprintf("source: reading stopped at the limit of %s", timeout))
		cache = ""
	}
	src := t.summarise(result)
	if cache == "" {
		return src, nil
	}
	writeCache(cache, src)
	return cmp.Or(readCache(cache), src), nil // read back, so that this scan and the next see the same
}

// script returns the entry point's path within the tree, or "" if it is not a script in the tree.
func (t *tree) script(file string) string {
	if filepath.IsAbs(file) {
		file, _ = filepath.EvalSymlinks(file)
		file, _ = filepath.Rel(t.dir, file)
	}
	file = filepath.ToSlash(filepath.Clean(file))
	if slices.ContainsFunc(t.files, func(f entry) bool {
		return f.path == file && !f.data && f.language != ir.Go && f.language != ir.Rust
	}) {
		return file
	}
	return ""
}

func (t *tree) analyse(ctx context.Context, script string) (result *trace.Result) {
	defer func() {
		// A panic on unusual code must fail only this stage, not the scan.
		if fault := recover(); fault != nil {
			result = &trace.Result{Fault: fault}
		}
	}()
	entries, used := t.entryPoints(), int64(0)
	units := make([]trace.Unit, len(t.files))
	for i, f := range t.files {
		units[i] = trace.Unit{
			Path: f.path, Language: f.language, Role: roleOf(f), Size: int(f.size), Load: t.loader(f, &used),
		}
		switch {
		case f.path == script, script == "" && !f.data && (len(t.files) == 1 || slices.Contains(entries, f.path)):
			units[i].Role = trace.Entry
		case script != "":
			units[i].Role = trace.Dormant
		}
	}
	return trace.Run(ctx, trace.Program{
		Units: units, Stores: catalog.StorePaths(), GoModules: t.goModules(), Room: t.room,
	})
}

// loader lets a file be parsed when the analysis asks for it, within the limit on the total size.
func (t *tree) loader(f entry, used *int64) func(int32, int) *ir.File {
	var counted bool
	var text string // kept from one piece to the next
	return func(from int32, room int) *ir.File {
		if !counted && *used+f.size > maxTotalSize {
			t.skipped = append(t.skipped, f.path)
			return nil
		}
		if !counted {
			counted, *used = true, *used+f.size
		}
		if from == 0 {
			data, err := t.read(f.path, maxFileSize)
			if err != nil {
				t.unreadable = append(t.unreadable, f.path)
				return nil
			}
			if text = string(data); f.data {
				text = "module.exports = " + text
			}
			t.asksClient = t.asksClient || !f.data && asksClient(text)
			if roleOf(f) != trace.Test {
				t.markers = markersIn(text, t.markers)
			}
		}
		file := syntax.Parse(f.path, f.language, text, syntax.Piece{From: from, Room: room})
		if file.Rest == 0 {
			if roleOf(f) != trace.Test && roleOf(f) != trace.Vendored && !f.data {
				t.signs = t.signs || namesAny(text, file.Vendored, signingCalls)
				t.ownTLS = t.ownTLS || namesAny(text, file.Vendored, tlsSettings)
			}
			text = ""
		}
		return file
	}
}

func (t *tree) summarise(result *trace.Result) *evidence.Source {
	src := result.Source
	src.AsksClient, src.Markers = t.asksClient, t.markers
	src.Signs, src.OwnTLS = t.signs, t.ownTLS
	var damaged, deep []string
	for _, file := range result.Loaded {
		if filepath.Ext(file.Path) == ".json" {
			continue
		}
		src.Files++
		if !slices.Contains(src.Languages, string(file.Language)) {
			src.Languages = append(src.Languages, string(file.Language))
		}
		switch {
		case file.TooDeep:
			deep = append(deep, file.Path)
		case file.Damaged && !strings.HasSuffix(file.Path, "sx") &&
			roleOf(entry{path: file.Path, language: file.Language}) != trace.Test:
			// JSX is not parsed, but the code around it is.
			damaged = append(damaged, file.Path)
		}
	}
	slices.Sort(src.Languages)
	t.note(t.unreadable, "not readable")
	t.note(t.skipped, "not read (over "+bytesize.Format(maxTotalSize)+" of code in all)")
	t.note(result.Apart, "too large to be read at once, so what passes between its parts or to other files may be missed")
	t.note(damaged, "read only in part (could not be parsed)")
	t.note(deep, fmt.Sprintf("read only in part (nested over %d deep)", ir.MaxDepth))
	if result.Fault != nil {
		t.caveats = append(t.caveats,
			fmt.Sprintf("source: not all was read, because of a fault in belljar: %v", result.Fault))
	}
	if result.Full {
		t.caveats = append(t.caveats,
			fmt.Sprintf("source: only the first %d tools and %d sinks of each kind were kept", trace.MaxTools, trace.MaxSinks))
	}
	if result.ProseCut {
		t.caveats = append(t.caveats, "source: only the first "+bytesize.Format(trace.MaxProse)+" of its strings were judged")
	}
	if t.readme != "" {
		text, _ := t.read(t.readme, maxTextSize)
		src.Readme = string(text)
	}
	src.Caveats = t.caveats
	return &src
}

// asksClient looks for the SDKs' calls for sampling and elicitation.
func asksClient(code string) bool {
	calls := []string{
		".createMessage(", ".create_message(", ".CreateMessage(", ".sample(", ".elicit", ".Elicit(", "create_elicitation(",
		"sampling/createMessage", "elicitation/create",
	}
	return slices.ContainsFunc(calls, func(call string) bool { return strings.Contains(code, call) })
}
