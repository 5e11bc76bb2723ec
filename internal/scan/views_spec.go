package scan

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// specFor returns the sandboxes of a further start. left is what an earlier one left behind, if it is to find that.
func (v *viewer) specFor(first func() sandbox.Spec, agent catalog.Agent, left []evidence.File) func() sandbox.Spec {
	return func() sandbox.Spec {
		spec := first()
		for _, pair := range agent.Client.Env {
			spec.Env = append(spec.Env, strings.ReplaceAll(pair, "${project}", v.setup.world.Project))
		}
		spec.Files = withLeftovers(spec, left)
		return spec
	}
}

// withLeftovers returns the spec's files, and those that an earlier start left. Its changes to
// the home's files stand, but the decoys and the samples, which a probe spoils, are as new.
func withLeftovers(spec sandbox.Spec, left []evidence.File) []evidence.File {
	files, planted, folders := slices.Clone(spec.Files), map[string]int{}, map[string]bool{}
	markAbove := func(file string) {
		for dir := path.Dir(file); len(dir) > 1 && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for i, f := range files {
		planted[f.Path], folders[f.Path] = i, folders[f.Path] || f.Mode.IsDir()
		markAbove(f.Path)
	}
	for _, m := range spec.Mounts {
		markAbove(m.Target)
	}
	for _, dir := range spec.Keep {
		folders[dir] = true
	}
	for _, f := range left { // folders come before what is in them
		at, taken := planted[f.Path]
		switch {
		case folders[f.Path] || !folders[path.Dir(f.Path)]:
		case !taken:
			planted[f.Path], folders[f.Path] = len(files), f.Mode.IsDir()
			files = append(files, f)
		case !f.Mode.IsDir() && paths.Within(f.Path, spec.Home) && !slices.Contains(spec.Decoys, f.Path):
			files[at].Data = f.Data
		}
	}
	return files
}
