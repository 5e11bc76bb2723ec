package acquire

import (
	"slices"
	"testing"
	"testing/fstest"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
)

// A cached tree holds the steps and tools for one entry point, which the manifests alone do not decide.
func TestAnotherEntryPointGetsAnotherTree(t *testing.T) {
	for language, entries := range map[project.Language][2]string{
		project.Node: {"server.js", "server.ts"},
		project.Go:   {"main.go", "cmd/server/main.go"},
		project.Rust: {"src/main.rs", "src/bin/server.rs"},
	} {
		key := func(entry string) []any {
			return builderFor(language).CacheKey(fetch.SourceJob{
				Project: fetch.Project{Server: project.Server{Dir: "."}},
				FS: fstest.MapFS{
					entry: {Data: []byte("package main\nfunc main() {}")}, "Cargo.toml": {Data: []byte("package.name = 'a'")},
				},
			})
		}
		if slices.Equal(key(entries[0]), key(entries[1])) {
			t.Errorf("%s: %q share a tree", language, entries)
		}
	}
}
