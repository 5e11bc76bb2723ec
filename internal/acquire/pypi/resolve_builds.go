package pypi

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/evidence"
)

// maxBuilds bounds the source distributions that one tree may need.
const maxBuilds = 8

// compileBuilding resolves. Where uv can learn a package's dependencies only by building it, belljar
// does that with the network off, and tells uv the result.
func (r *resolver) compileBuilding(ctx context.Context, requirements, limits []string) ([]evidence.TreePackage, error) {
	for {
		packages, err := r.compile(ctx, requirements, limits)
		unbuilt := failedBuild().FindStringSubmatch(said(err))
		if unbuilt == nil {
			return packages, err
		}
		name, file := unbuilt[1], r.selected[unbuilt[1]+"=="+unbuilt[2]]
		if len(r.metadata) == maxBuilds || file == "" {
			return nil, fmt.Errorf("%s needs more than the limit of %d builds from source; --static reads it unbuilt",
				r.Request, maxBuilds)
		}
		source, err := r.source(ctx, name, file)
		if err != nil {
			return nil, err
		}
		tools, err := r.buildTools(ctx, name, source)
		if err != nil {
			return nil, err
		}
		wheel, err := r.build(ctx, name, source, tools)
		if err != nil {
			return nil, err
		}
		meta, err := wheelMetadata(filepath.Join(r.TreeDir, strings.TrimPrefix(wheel, fetch.Inside)))
		if err != nil {
			return nil, fmt.Errorf("the wheel that was built of %s cannot be read: %w; try another version", name, err)
		}
		r.metadata = append(r.metadata, map[string]any{
			"name": name, "version": unbuilt[2],
			"requires-dist":  append([]string{}, meta["Requires-Dist"]...),
			"provides-extra": append([]string{}, meta["Provides-Extra"]...),
		})
	}
}

// buildTools resolves what builds a source distribution. Those must have wheels.
func (r *resolver) buildTools(ctx context.Context, name string, source *fetch.Release) ([]evidence.TreePackage, error) {
	return r.toolsFor(ctx, name, project.BuildRequirements(os.DirFS(source.Code()), "."))
}

func (r *resolver) toolsFor(ctx context.Context, name string, requirements []string) ([]evidence.TreePackage, error) {
	plain := *r
	plain.selected, plain.from, plain.forTools = map[string]string{}, map[string]string{}, true
	tools, err := plain.compile(ctx, append(requirements, buildFrontEnd), r.manager.lists[buildConstraints],
		"--only-binary=:all:")
	for i := range tools {
		tools[i].Path, tools[i].Direct = buildPath(name), false
	}
	return tools, err
}
