// Package golang downloads the modules of a Go project, and says how to build it.
package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/target"
)

// Builder is the fetch.Builder for Go.
type Builder struct{ fetch.Compiled }

// CacheKey adds the main package, which the cached build step names.
func (b Builder) CacheKey(s fetch.SourceJob) []any {
	return append(b.Compiled.CacheKey(s), mainPackage(s))
}

// mainPackage returns the path that "go run" was given, or else that of the project's server.
func mainPackage(s fetch.SourceJob) string {
	if strings.Contains(s.Bin, "/") {
		return s.Bin
	}
	return "./" + project.GoMain(s.FS, s.Dir, s.Bin)
}

// InstallProject downloads the modules that the server's main package imports.
func (Builder) InstallProject(ctx context.Context, s fetch.SourceJob) (*fetch.Tree, error) {
	program, err := toolchain.Find("go")
	if err != nil {
		return nil, fetch.MissingTool("Go", "build this server", err)
	}
	var settings struct{ GOPROXY, GOROOT string }
	out, err := toolchain.Ask(ctx, nil, program, "env", "-json", "GOPROXY", "GOROOT")
	if err = cmp.Or(err, json.Unmarshal([]byte(out), &settings)); err != nil {
		return nil, fmt.Errorf("cannot read Go's settings; check that 'go env' works: %w", err)
	}
	// With no "direct", go talks to its proxies only. go.sum still checks every module.
	proxies := slices.DeleteFunc(strings.FieldsFunc(settings.GOPROXY, func(r rune) bool { return r == ',' || r == '|' }),
		func(proxy string) bool { return !strings.HasPrefix(proxy, "http") })
	tree := &fetch.Tree{Runtime: filepath.Join(settings.GOROOT, "bin", "go")}
	env := []string{
		"GOMODCACHE=" + path.Join(fetch.Inside, fetch.Downloads), "GOCACHE=/tmp/go", "GOTOOLCHAIN=local", "GOSUMDB=off",
		"GOWORK=off", "CGO_ENABLED=0",
	}
	registry := &fetch.Registry{
		URLs: proxies, Proxy: gateway.ProxyFromEnvironment(), Env: append(env, "GOPROXY="+strings.Join(proxies, ",")),
	}

	var tools toolchain.Set
	if err := tools.Add(tree.Runtime); err != nil {
		return nil, err
	}
	main, tags := mainPackage(s), "-tags="+strings.Join(s.Request.Extras, ",")
	if project.Has(s.FS, s.Dir, "go.mod") {
		// Listing downloads just what the program imports, and compiles nothing.
		list := []string{
			tree.Runtime, "list", "-mod=mod", "-modcacherw", "-buildvcs=false", tags, "-deps", "-f", "{{/**/}}", main,
		}
		if _, err := s.RunLearningHosts(ctx, fetch.WithoutShell(registry.Spec(&tools), s.Dir), list...); err != nil {
			return nil, s.Failed("go", err)
		}
	} else {
		env = append(env, "GO111MODULE=off")
	}
	tree.Dependencies = goModules(filepath.Join(s.TreeDir, fetch.Downloads, "cache", "download"))
	build := target.Join([]string{"go", "build", "-buildvcs=false", tags, "-o", fetch.InSource(fetch.Binary), main})
	tree.Steps = []fetch.Step{s.BuildStep(build, append(env, "GOPROXY=off", "GOFLAGS=-mod=readonly"))}
	return tree, nil
}

// goModules lists the modules whose code is in a download cache.
func goModules(cache string) (all []evidence.Dependency) {
	_ = filepath.WalkDir(cache, func(file string, _ os.DirEntry, _ error) error {
		if name, version, ok := strings.Cut(strings.TrimPrefix(file, cache+"/"), "/@v/"); ok &&
			strings.HasSuffix(version, ".zip") {
			// Go has checked both, and only spells their capitals in another way.
			name, _ = module.UnescapePath(name)
			version, _ = module.UnescapeVersion(strings.TrimSuffix(version, ".zip"))
			all = append(all, evidence.Dependency{Ecosystem: evidence.GoMod, Name: name, Version: version})
		}
		return nil
	})
	return all
}
