package acquire

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

// Opened is a named folder, repository or archive, with its files on this machine.
type Opened struct {
	Target  target.Target // a repository's is fixed to the commit that was fetched
	Dir     string        // the folder that the target means, with links resolved
	Caveats []string

	tree string
}

// Open gets the files of a folder, repository or archive. It returns nil for any other target.
func Open(ctx context.Context, t target.Target, opts Options) (*Opened, error) {
	o := &Opened{Target: t}
	switch p := plannerFor(&draft{Plan: &Plan{}, target: t, opts: opts}).(type) {
	case *projectPlanner:
		tree, release, err := p.sourceTree(ctx)
		if err != nil {
			return nil, err
		}
		if o.tree = tree; release != nil {
			o.Target.Version, o.Caveats = release.Version, release.Caveats // one commit for all, and no second fetch
		}
	case *packagePlanner:
		if p.ecosystem != nil || filepath.Ext(t.Path) == ".whl" {
			return nil, nil
		}
		release, err := fetch.FromArchive(t.Path)
		if err != nil {
			return nil, err
		}
		o.Caveats = release.Caveats
		return o.at(unpacked(release), ""), nil
	default:
		return nil, nil
	}
	return o.at(o.tree, t.Subdir), nil
}

func (o *Opened) at(tree, subdir string) *Opened {
	o.tree, o.Dir = tree, fileio.Real(filepath.Join(tree, subdir))
	return o
}

// unpacked returns the folder that was packed. macOS adds a folder of its own beside it, and
// a lone hidden folder, such as .claude, is part of what was packed.
func unpacked(release *fetch.Release) string {
	dir := release.Code()
	if entries, _ := os.ReadDir(dir); len(entries) == 2 && fileio.IsDir(dir, "__MACOSX") {
		for _, e := range entries {
			if e.IsDir() && e.Name() != "__MACOSX" {
				dir = filepath.Join(dir, e.Name())
			}
		}
	}
	if strings.HasPrefix(filepath.Base(dir), ".") {
		return filepath.Dir(dir)
	}
	return dir
}

// Split returns a target for each server, or the one target if there are not several.
func (o *Opened) Split() []target.Target {
	return o.each(serversIn(o.tree, o.Target.Subdir), false)
}

// ServersBeside is Split for a folder that holds other things too. It returns only programs
// that speak MCP, and whose folder is not claimed by one of those things.
func (o *Opened) ServersBeside(claimed func(dir string) bool) []target.Target {
	all := serversIn(o.tree, o.Target.Subdir)
	servers := slices.DeleteFunc(slices.Clone(all), func(s project.Server) bool {
		dir := filepath.Join(o.tree, s.Dir)
		return claimed(fileio.Real(dir)) || !project.IsServer(os.DirFS(dir))
	})
	if len(servers) == 0 {
		return nil
	}
	return o.each(servers, len(servers) < len(all))
}

func (o *Opened) each(servers []project.Server, apart bool) (each []target.Target) {
	t := o.Target
	if len(servers) < 2 && !apart || t.Kind == target.Archive {
		return []target.Target{t}
	}
	for _, s := range servers {
		one := t
		one.Subdir, one.Name = s.Dir, t.Name+"/"+s.Dir
		each = append(each, one)
	}
	return each
}

// serversIn returns the servers at or below a folder of the tree.
func serversIn(tree, subdir string) []project.Server {
	root, err := os.OpenRoot(filepath.Join(tree, subdir))
	if err != nil {
		return nil
	}
	defer root.Close()
	servers := project.Find(root.FS())
	for i := range servers {
		servers[i].Dir = path.Join(".", subdir, servers[i].Dir)
	}
	return servers
}
