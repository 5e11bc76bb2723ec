package pypi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// runPip runs pip install for an environment's Python, with the indexes in pip's own variables.
func (p *job) runPip(ctx context.Context, spec sandbox.Spec, python string, options ...string) error {
	addresses := map[string][]string{}
	for _, i := range p.indexes.all {
		name := "PIP_EXTRA_INDEX_URL"
		if i.isFlat {
			name = "PIP_FIND_LINKS"
		} else if i.isDefault {
			name = "PIP_INDEX_URL"
		}
		addresses[name] = append(addresses[name], i.address)
	}
	for name, values := range addresses {
		spec.Env = append(spec.Env, name+"="+strings.Join(values, " "))
	}
	return p.Run(ctx, spec, append([]string{p.python, "-I", "-m", "pip", "--python", python, "install"}, options...)...)
}

// compileWithPip is compile where there is no uv. pip tells only of this machine's files, and of wheels.
func (r *resolver) compileWithPip(
	ctx context.Context, spec sandbox.Spec, options []string,
) ([]evidence.TreePackage, error) {
	m := r.manager
	if !r.Request.IsPinned() && len(r.choosingArgs())+len(m.choosing())+len(m.lists[overrides]) > 0 || m.hasCutoff() {
		return nil, fmt.Errorf("the settings of %s are uv's own; install uv", r.Request)
	}
	err := r.runPip(ctx, spec, path.Join(fetch.Inside, resolverVenv, "bin/python"), slices.Concat(options, []string{
		"--dry-run", "--quiet", "--only-binary=:all:", "--report", path.Join(fetch.Inside, "resolved"),
		"--constraint", "limits.txt", "--requirement", "wanted.txt",
	})...)
	if err != nil {
		return nil, err
	}
	var report struct {
		Install []struct {
			Requested bool
			Metadata  struct{ Name, Version string }
			Download  struct {
				URL     string
				Archive struct{ Hashes map[string]string } `json:"archive_info"`
			} `json:"download_info"`
		}
	}
	data, err := fetch.ReadFile(os.DirFS(r.TreeDir), "resolved")
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read what pip would install: %w; install uv, or upgrade pip", err)
	}
	var packages []evidence.TreePackage
	for _, item := range report.Install {
		p := evidence.TreePackage{
			Name: project.NormalName(item.Metadata.Name), Version: item.Metadata.Version, Direct: item.Requested,
			Digests: []string{"sha256:" + item.Download.Archive.Hashes["sha256"]},
		}
		r.selected[p.Name+"=="+p.Version], _ = url.PathUnescape(path.Base(item.Download.URL))
		r.from[p.Name], packages = item.Download.URL, append(packages, p)
	}
	slices.SortFunc(packages, func(a, b evidence.TreePackage) int { return strings.Compare(a.Name, b.Name) })
	return packages, nil
}
