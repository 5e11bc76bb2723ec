package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"belljar/internal/acquire"
	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/target"
)

// parallelFetches is how many of a marketplace's repositories are fetched at a time.
const parallelFetches = 8

// Expand replaces each named folder, archive or repository by what it holds: plugins, skills, hooks and servers.
// Expanding its result again changes nothing. A target with Part set gives exactly one.
func Expand(ctx context.Context, targets []target.Target, opts Options) []target.Target {
	x := expansion{open: func(t target.Target) (*acquire.Opened, error) {
		return acquire.Open(ctx, t, acquire.Options{Offline: opts.Offline, WallName: opts.Wall})
	}}
	each := make([][]target.Target, len(targets))
	var group errgroup.Group
	group.SetLimit(parallelFetches)
	for i, t := range targets {
		group.Go(func() error {
			each[i] = x.of(t)
			return nil
		})
	}
	_ = group.Wait() // a target holds its own error
	expanded := slices.Concat(each...)
	for i := range expanded {
		expanded[i].Found = true
	}
	return expanded
}

type expansion struct {
	open func(target.Target) (*acquire.Opened, error)
}

func (x expansion) of(t target.Target) []target.Target {
	if t.Found || t.Err != nil || t.Skip != "" || t.Bin != "" || t.Language != "" || len(t.Entries) > 0 {
		return []target.Target{t}
	}
	all, err := x.contents(t)
	if t.Part != "" && err == nil {
		if at := slices.IndexFunc(all, func(part target.Target) bool { return part.Name == t.Part }); at >= 0 {
			return all[at : at+1]
		}
		err = fmt.Errorf("%s no longer holds it", t.Label)
	}
	if err != nil {
		t.Name, t.Err = cmp.Or(t.Part, t.Name), err
		return []target.Target{t}
	}
	return all
}

// contents returns the targets that one stands for, which may be itself.
func (x expansion) contents(t target.Target) ([]target.Target, error) {
	folder := agents.Folder{Name: t.Name, Label: t.Label, Project: t.Dir}
	whole := t
	if t.Traits().Extension != "" && t.Trigger == nil {
		whole.Kind, whole.Path = target.Directory, agents.FolderOf(t.SkillRoot())
		if whole.Path != t.Path {
			whole.Name, whole.Label = filepath.Base(whole.Path), filepath.Join(t.Label, relative(t.Path, whole.Path))
			folder.Name, folder.Label = whole.Name, whole.Label
		}
		if file := fileio.Real(whole.Path); !fileio.IsDir(file) {
			folder.Dir = filepath.Dir(file)
			return inherit(t, nil, folder.OpenSkill(file).Targets), nil
		}
	}
	opened, err := x.open(whole)
	switch {
	case err != nil:
		return nil, err
	case opened == nil:
		return []target.Target{t}, nil
	case homedir.IsIn(opened.Dir):
		return nil, fmt.Errorf("%s is your home folder or above it; name the server's or the skill's own folder", opened.Dir)
	case t.IsBundle():
		folder.Dir = opened.Dir
		return x.bundle(t, folder, opened.Caveats), nil
	case len(t.Args) > 0 && t.Traits().Extension == "":
		return opened.Split(), nil // only a server takes arguments
	}
	folder.Dir, folder.IsSource = opened.Dir, t.Kind == target.Git
	found := folder.Open()
	var parts []target.Target
	for _, part := range inherit(t, opened.Caveats, slices.Concat(found.Targets, x.listed(t, found.Elsewhere))) {
		if part.IsBundle() {
			part.Found = false
			part = x.of(part)[0]
		}
		parts = append(parts, part)
	}
	switch {
	case len(parts) > 0:
	case t.Traits().Extension != "" || filepath.Ext(t.Path) == ".skill":
		return nil, errors.New("it holds no skill and no plugin; a skill is a folder with a SKILL.md, and a plugin's manifest has a \"name\"")
	default:
		return opened.Split(), nil
	}
	if found.Claims(opened.Dir) {
		return parts, nil
	}
	servers := opened.ServersBeside(found.Claims)
	for i := range servers {
		if slices.ContainsFunc(parts, func(part target.Target) bool { return part.Name == servers[i].Name }) {
			servers[i].Name += "@server"
		}
	}
	return append(servers, parts...), nil
}

// bundle returns the server of a bundle. One that a plugin brings keeps the name that it has there.
func (expansion) bundle(t target.Target, folder agents.Folder, caveats []string) []target.Target {
	server := folder.OpenBundle()
	if server.Args = append(server.Args, t.Args...); t.PartOf != "" {
		server.Name, server.PartOf = t.Name, t.PartOf
	}
	return inherit(t, caveats, []target.Target{server})
}

func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to)
	return rel
}

// listed fetches the plugins that a marketplace keeps in other repositories, and returns their targets.
func (x expansion) listed(market target.Target, plugins []agents.Listed) []target.Target {
	each := make([][]target.Target, len(plugins))
	var group errgroup.Group
	group.SetLimit(parallelFetches)
	for i, plugin := range plugins {
		t := plugin.Repository
		if market.Part != "" && !strings.HasPrefix(market.Part, t.Name) {
			continue
		}
		group.Go(func() error {
			var opened *acquire.Opened
			if t.Err == nil && t.Skip == "" {
				opened, t.Err = x.open(t)
			}
			if opened != nil && !fileio.IsDir(opened.Dir) {
				opened, t.Err = nil, fmt.Errorf("its repository has no folder %.200q; correct the plugin's source", t.Subdir)
			}
			if opened == nil {
				t.Kind = target.Plugin
				each[i] = []target.Target{t}
				return nil
			}
			folder := agents.Folder{Dir: opened.Dir, Name: t.Name, Label: t.Label, Subdir: t.Subdir, Project: market.Dir}
			each[i] = inherit(market, opened.Caveats, folder.OpenListed(plugin).Targets)
			return nil
		})
	}
	_ = group.Wait() // a fault is its target's
	return slices.Concat(each...)
}

// inherit gives the parts what the user said of the whole, and each that is part of nothing the whole's caveats.
func inherit(whole target.Target, caveats []string, parts []target.Target) []target.Target {
	for i := range parts {
		part := &parts[i]
		part.Named, part.Part, part.Env = whole.Named, part.Name, maps.Collect(maps.All(part.Env))
		maps.Copy(part.Env, whole.Env)
		part.Within = whole.Label
		if part.PartOf == "" {
			part.Caveats = slices.Concat(part.Caveats, caveats)
		}
	}
	return parts
}
