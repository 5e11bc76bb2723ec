package source

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"belljar/internal/source/ir"
	"belljar/internal/source/trace"
)

// roleOf classifies a file by its path: test or example, vendored library, or the server's own code.
func roleOf(f entry) trace.Role {
	dirs, name := path.Split(strings.ToLower(f.path))
	stem := strings.TrimSuffix(name, path.Ext(name))
	if f.data {
		return trace.Dormant
	}
	for dir := range strings.SplitSeq(dirs, "/") {
		switch dir {
		case "test", "tests", "__tests__", "__mocks__", "testdata", "testutils", "fixtures", "e2e", "example", "examples",
			"samples", "benches", "benchmarks", "docs", "evals", ".github":
			return trace.Test
		case "vendor", "_vendor", "vendored", "third_party", "third-party":
			return trace.Vendored
		}
	}
	if f.language == ir.Python && (strings.HasPrefix(stem, "test_") || stem == "conftest") ||
		slices.ContainsFunc([]string{".test", ".spec", "_test"}, func(ending string) bool {
			return strings.HasSuffix(stem, ending)
		}) {
		return trace.Test
	}
	return trace.Shipped
}

// entryPoints returns the programs that package.json names. They count as shipped code in any folder.
func (t *tree) entryPoints() []string {
	var manifest struct{ Bin, Main any }
	text, _ := t.read("package.json", maxTextSize)
	_ = json.Unmarshal(text, &manifest) // a broken manifest names none
	named := []any{manifest.Bin, manifest.Main}
	if bins, ok := manifest.Bin.(map[string]any); ok {
		for _, bin := range bins {
			named = append(named, bin)
		}
	}
	var paths []string
	for _, each := range named {
		if file, ok := each.(string); ok {
			paths = append(paths, path.Clean(file))
		}
	}
	return paths
}

// goModules reads the name of each Go module in the tree.
func (t *tree) goModules() (modules []trace.GoModule) {
	for _, file := range t.goMods {
		text, _ := t.read(file, maxTextSize)
		if name := modfile.ModulePath(text); name != "" {
			modules = append(modules, trace.GoModule{Dir: path.Dir(file), Name: name})
		}
	}
	return modules
}
