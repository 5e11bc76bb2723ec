package npm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/evidence"
)

// installedLock is npm's record of what it installed.
const installedLock = "node_modules/.package-lock.json"

// Install runs npm ci, with scripts off.
func (m *manager) Install(ctx context.Context, j fetch.Job, r *fetch.Resolution) (*fetch.Tree, error) {
	j.Request.Tree = r.Tree // every version is decided
	s, err := newSession(j)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkOwn(j, r.Tree), writeLock(j.TreeDir, r)); err != nil {
		return nil, err
	}
	if err := s.run(ctx, "ci", r.Tree.Options); err != nil {
		return nil, j.Failed("npm", err)
	}
	installed, err := readLock(j.TreeDir, installedLock)
	if err != nil {
		return nil, err
	}
	if err := checkInstalled(r.Tree, installed, s.node); err != nil {
		return nil, fmt.Errorf("npm did not install the tree of %s as it was resolved: %w; "+
			"check your registry, and try again", j.Request, err)
	}
	tree, err := ReadTree(j.TreeDir)
	if err != nil {
		return nil, err
	}
	tree.Runtime, tree.Resolved = s.node, r.Tree
	tree.Dependencies = slices.DeleteFunc(tree.Dependencies, func(d evidence.Dependency) bool {
		return d.Name == j.Release.Name && d.Version == j.Release.Version
	})
	tree.SkipSteps = slices.Contains(r.Tree.Options, "--ignore-scripts=true")
	return tree, os.Remove(filepath.Join(j.TreeDir, "package-lock.json"))
}

// checkOwn makes sure that the tree starts from the archive that was read.
func checkOwn(j fetch.Job, tree *evidence.Tree) error {
	at := slices.IndexFunc(tree.Packages, func(p evidence.TreePackage) bool {
		return p.Path == "node_modules/"+j.Release.Name
	})
	if at < 0 || !tree.Packages[at].Direct || !j.Release.Matches(tree.Packages[at].Digests) {
		return fmt.Errorf("the archive of %s is not the one that its tree starts from; "+
			"try again, and if it is pinned, run 'belljar update' to review the change", j.Request)
	}
	return nil
}

// ReadTree lists the packages that npm installed below dir, and their install scripts.
func ReadTree(dir string) (*fetch.Tree, error) {
	lock, err := readLock(dir, installedLock)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	tree := &fetch.Tree{Dir: dir}
	needed := map[string][]fetch.Step{}
	for _, at := range slices.Sorted(maps.Keys(lock.Packages)) {
		p := lock.Packages[at]
		if p.Link || !strings.Contains(at, "node_modules/") {
			continue
		}
		tree.Dependencies = append(tree.Dependencies, evidence.Dependency{
			Ecosystem: evidence.NPM, Name: cmp.Or(p.Name, folderName(at)), Version: p.Version, Digest: p.Integrity,
		})
		if steps := installSteps(root.FS(), at); len(steps) > 0 {
			needed[at] = steps
		}
	}
	tree.Steps = inInstallOrder(needed, root.FS())
	return tree, nil
}
