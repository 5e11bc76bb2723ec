package npm

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"belljar/internal/evidence"
)

// thisPlatform returns the sandbox's os, cpu and libc, as npm names them.
func thisPlatform() map[string]string {
	libc := "glibc"
	if loaders, _ := filepath.Glob("/lib/ld-musl-*"); len(loaders) > 0 {
		if gnu, _ := filepath.Glob("/lib*/ld-linux*"); len(gnu) == 0 {
			libc = "musl"
		}
	}
	return map[string]string{"os": "linux", "cpu": strings.Replace(runtime.GOARCH, "amd64", "x64", 1), "libc": libc}
}

// checkInstalled compares what npm installed with the tree. npm leaves out an optional package
// that it cannot download, or whose digest is wrong, and says nothing.
func checkInstalled(tree *evidence.Tree, installed lockfile, node string) error {
	byPath := tree.ByPath()
	for _, at := range slices.Sorted(maps.Keys(installed.Packages)) {
		got, want := installed.Packages[at], byPath[at]
		sameDigest := func(digest string) bool { return strings.Contains(got.Integrity, digest) }
		if want == nil ||
			isDownloaded(*want) && (got.Version != want.Version || !slices.ContainsFunc(want.Digests, sameDigest)) {
			return fmt.Errorf("it added or changed %.200s", at)
		}
	}
	if slices.Contains(tree.Options, "--omit=optional") || slices.Contains(tree.Options, "--optional=false") {
		return nil
	}
	fit := fitness{byPath: byPath, platform: thisPlatform(), node: node, seen: map[string]bool{}}
	for _, p := range tree.Packages {
		if _, has := installed.Packages[p.Path]; !has {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(p.OptionalDependencies)) {
			needed := byPath.Imported(p.Path, name)
			if needed == nil || !isDownloaded(*needed) {
				continue
			}
			if _, has := installed.Packages[needed.Path]; !has && fit.suits(needed) {
				return fmt.Errorf("it left out %.200s, which it could not download or whose digest differs", name)
			}
		}
	}
	return nil
}

// fitness tells whether npm would install an optional package on this machine.
type fitness struct {
	byPath   evidence.Folders
	platform map[string]string
	node     string
	seen     map[string]bool
}

func (f fitness) suits(p *evidence.TreePackage) bool {
	if known, ok := f.seen[p.Path]; ok {
		return known
	}
	suits := allows(p.OS, f.platform["os"]) && allows(p.CPU, f.platform["cpu"]) && allows(p.Libc, f.platform["libc"]) &&
		f.runsOnNode(p)
	f.seen[p.Path] = suits
	for name := range p.Dependencies {
		if needed := f.byPath.Imported(p.Path, name); suits && needed != nil {
			suits = f.suits(needed)
		}
	}
	f.seen[p.Path] = suits
	return suits
}

func (f fitness) runsOnNode(p *evidence.TreePackage) bool {
	needs := nodeWanted(p)
	if needs == "" {
		return true
	}
	wanted, err := semver.NPM.ParseConstraint(needs)
	return err == nil && wanted.Match(nodeVersion(context.Background(), f.node))
}

// allows reads a package's list of platforms, in which "!" rules one out.
func allows(field any, value string) bool {
	list, isList := field.([]any)
	if !isList && field != nil {
		list = []any{field}
	}
	onlyRulesOut := !slices.ContainsFunc(list, func(item any) bool { return !strings.HasPrefix(fmt.Sprint(item), "!") })
	named := func(name string) bool {
		return slices.ContainsFunc(list, func(item any) bool { return fmt.Sprint(item) == name })
	}
	return !named("!"+value) && (onlyRulesOut || named(value) || named("any"))
}
