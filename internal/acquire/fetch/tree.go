package fetch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/singleflight"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

// Inside is where a tree is in every sandbox.
const Inside = "/opt/mcp"

// Tree is a package with its dependencies. None of their install scripts has run in it.
type Tree struct {
	Dir          string                `json:"-"`
	Runtime      string                `json:"runtime"`       // the node, python, go or cargo that it is for
	Env          []string              `json:"env,omitempty"` // for its steps and its server
	Caveats      []string              `json:"caveats,omitempty"`
	Dependencies []evidence.Dependency `json:"dependencies,omitempty"`
	Steps        []Step                `json:"steps,omitempty"`      // dependencies first
	Size         int64                 `json:"size,omitempty"`       // of its files
	SkipSteps    bool                  `json:"skip_steps,omitempty"` // the settings say that install scripts do not run
	Resolved     *evidence.Tree        `json:"resolved,omitempty"`
}

// Build is the hook of a step that compiles source.
const Build = "build"

// Step is an install script or a build.
type Step struct {
	evidence.InstallScript
	Dir string   `json:"dir"` // where it runs and may write, relative to the tree
	Env []string `json:"env,omitempty"`
}

var (
	// Package managers are heavy, so only a few run at a time.
	downloadSlots = make(chan struct{}, max(2, runtime.NumCPU()))
	downloading   singleflight.Group
)

// Installer downloads a tree into the job's TreeDir.
type Installer func(context.Context, Job) (*Tree, error)

// CachedTree returns the tree that is cached in home, and has install make it if there is none.
func (j Job) CachedTree(ctx context.Context, home string, install Installer) (*Tree, error) {
	if tree := loadTree(home); tree != nil {
		return tree, nil
	}
	if j.Request.Offline {
		return nil, j.notCached()
	}
	_, err, _ := downloading.Do(home, func() (any, error) { return nil, j.download(ctx, home, install) })
	if err != nil {
		return nil, err
	}
	if tree := loadTree(home); tree != nil {
		return tree, nil
	}
	return nil, fmt.Errorf("the download cache is damaged; delete %s", home)
}

func (j Job) notCached() error {
	return fmt.Errorf("the dependencies of %s are not in the download cache; "+
		"scan it once without --offline and --static", j.Request)
}

func loadTree(home string) *Tree {
	tree := Tree{Dir: filepath.Join(home, "files")}
	if readJSON(filepath.Join(home, "tree.json"), &tree) != nil || !fileio.Exists(tree.Runtime) ||
		!fileio.IsDir(tree.Dir) {
		return nil
	}
	return &tree
}

// takeSlot waits for a package manager's turn.
func takeSlot(ctx context.Context) (release func(), err error) {
	select {
	case downloadSlots <- struct{}{}:
		return func() { <-downloadSlots }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (j Job) download(ctx context.Context, home string, install Installer) error {
	release, err := takeSlot(ctx)
	if err != nil {
		return err
	}
	defer release()
	tmp, err := NewScratch()
	if err != nil {
		return err
	}
	defer tmp.Remove()
	j.TreeDir = filepath.Join(tmp.Dir, "files")
	if err := os.Mkdir(j.TreeDir, 0o755); err != nil {
		return err
	}
	tree, err := install(ctx, j)
	if err != nil {
		return err
	}
	slices.SortFunc(tree.Dependencies, func(a, b evidence.Dependency) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	tree.Dependencies = slices.Compact(tree.Dependencies)
	tree.Size = sizeOf(j.TreeDir)
	if err := writeJSON(filepath.Join(tmp.Dir, "tree.json"), tree); err != nil {
		return err
	}
	if fileio.IsDir(home) && loadTree(home) == nil {
		discard(home) // damaged, or made for a runtime that is gone
	}
	return tmp.Keep(home)
}
