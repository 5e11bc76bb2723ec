package fetch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// ErrNoVersion is wrapped by a Manager's error where the registry has no version that matches.
var ErrNoVersion = errors.New("no version matches")

// Resolution is what a package manager chose.
type Resolution struct {
	Version string         `json:"version,omitempty"` // of the package that was asked for
	File    string         `json:"file,omitempty"`    // its archive, where a version has several
	Tree    *evidence.Tree `json:"tree"`
	// URLs say where the registry has each package, by its path. They spare a second look-up, and are never pinned.
	URLs map[string]string `json:"urls,omitempty"`
	Made time.Time         `json:"made"`
}

// inScratch runs a step of resolving in a folder that is then thrown away.
func (j Job) inScratch(ctx context.Context, step func(context.Context, Job) (*Resolution, error)) (*Resolution, error) {
	release, err := takeSlot(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	tmp, err := NewScratch()
	if err != nil {
		return nil, err
	}
	defer tmp.Remove()
	j.TreeDir = tmp.Dir
	return step(ctx, j)
}

// Tree returns the release with its dependencies, downloading them if need be. The release
// may be empty: the tree then holds only the request's further packages.
//
// Trees are cached by their digest, and are always installed from a resolution, whether that is
// new or pinned. So a scan sees the very files that `run` gets, and has tried the way to them.
func (r *Release) Tree(ctx context.Context, wall sandbox.Wall, req Request) (*Tree, error) {
	home := r.dir()
	if r.Digest == "" {
		home = EntryDir("environment", req.Asked())
	}
	if tree := cachedForPin(home, req); tree != nil {
		return tree, nil
	}
	j := Job{Wall: wall, Release: r, Request: req, Hosts: r.Hosts}
	resolved, err := j.resolution(ctx)
	if err != nil {
		return nil, err
	}
	home = filepath.Join(home, "tree-"+key(resolved.Tree.Digest(), resolved.Tree.Python, runtime.GOARCH))
	tree, err := j.CachedTree(ctx, home, func(ctx context.Context, j Job) (*Tree, error) {
		return req.Manager.Install(ctx, j, resolved)
	})
	if err != nil {
		return nil, err
	}
	tree.Resolved = resolved.Tree
	return tree, req.Check(tree)
}

// cachedForPin returns a cached tree that holds just the dependencies of a pin that has no tree.
func cachedForPin(home string, req Request) *Tree {
	if req.Tree != nil || len(req.Dependencies) == 0 {
		return nil
	}
	homes, _ := filepath.Glob(filepath.Join(home, "tree-*"))
	for _, home := range homes {
		if tree := loadTree(home); tree != nil && len(tree.Dependencies) == len(req.Dependencies) && req.Check(tree) == nil {
			return tree
		}
	}
	return nil
}

// resolution returns the pinned one, a recent one, or else a new one.
func (j Job) resolution(ctx context.Context) (*Resolution, error) {
	req := j.Request
	if req.Tree != nil {
		return &Resolution{Tree: req.Tree}, req.CheckAsked(req.Asked())
	}
	record := key("resolution", j.Release.Digest, req.Manager.Key(), req.Asked(), req.Python,
		req.Before.Format(time.RFC3339), req.Only, req.Dependencies, runtime.GOARCH)
	if j.Release.resolved != nil && req.Before.IsZero() && req.Python == "" {
		j.Release.resolved.Made = time.Now()
		return j.Release.resolved, SaveRecord(record, j.Release.resolved)
	}
	var cached Resolution
	known := LoadRecord(record, &cached) && cached.Tree != nil
	switch {
	case known && (req.Offline || req.ForRun || !req.Refresh && time.Since(cached.Made) < freshFor):
		return &cached, nil
	case req.Offline:
		return nil, j.notCached()
	}
	resolved, err := j.inScratch(ctx, req.Manager.Resolve)
	if errors.Is(err, ErrUnreachable) && known {
		return &cached, nil
	} else if err != nil {
		return nil, err
	}
	resolved.Made = time.Now()
	return resolved, SaveRecord(record, resolved)
}

const reviewIt = "run 'belljar update' to review the change"

// CheckAsked returns an error if the pinned tree was resolved for other packages than are asked for now.
func (r Request) CheckAsked(asked []string) error {
	if r.Tree != nil && !slices.Equal(asked, r.Tree.Asked) {
		return fmt.Errorf("%s now asks for other packages than were pinned; %s", r.Name, reviewIt)
	}
	return nil
}

// Check returns an error if a tree holds a package that the request's pin does not allow.
func (r Request) Check(tree *Tree) error {
	if r.Tree != nil && tree.Resolved.Digest() != r.Tree.Digest() {
		return fmt.Errorf("the dependencies of %s are not those that were pinned; %s", r.Name, reviewIt)
	}
	if r.Tree != nil || len(r.Dependencies) == 0 {
		return nil
	}
	allowed := map[[3]string]bool{}
	for _, d := range r.Dependencies {
		allowed[[3]string{d.Name, d.Version, d.Digest}] = true
	}
	var others []string
	for _, d := range tree.Dependencies {
		if !allowed[[3]string{d.Name, d.Version, d.Digest}] && !allowed[[3]string{d.Name, d.Version}] {
			others = append(others, d.Name+"@"+d.Version)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("%s would be installed with %s, which its pin does not hold; %s", r.Name,
			clip.Few(others), reviewIt)
	}
	return nil
}
