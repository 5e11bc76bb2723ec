package run

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

// temporaryFolders are throwaway in every sandbox.
var temporaryFolders = []string{"/tmp", "/var/tmp"}

// addRules shows the grants for a wall that decides each file call as it is made.
// Nothing is searched, so the size of a project costs nothing.
func (s *session) addRules(v *view, plan *acquire.Plan) {
	r := &filerule.Rules{Names: sensitiveNames()}
	v.rules, r.Fixed = r, slices.Sorted(maps.Keys(v.offLimits.Fixed))
	r.Names.Protected = slices.Concat(r.Names.Protected, v.offLimits.Names)
	for _, g := range v.grants {
		r.Areas = append(r.Areas, area(g.target, g.source, g.access()))
	}
	for _, text := range slices.Concat(s.Policy.Write.Values(), s.Policy.Read.Values()) {
		// A link's own name can be a hidden one too, and is freed with what it leads to.
		if path := s.expand(text); v.grantFor(path) != nil && v.grantsByName(fileio.Real(path)) {
			r.Areas = append(r.Areas, area(path, fileio.Real(path), v.grantFor(fileio.Real(path)).access()))
		}
	}
	for _, dir := range v.saves {
		r.Areas = append(r.Areas, area(dir, dir, filerule.Save))
	}
	v.addMountedAreas()
	s.addClosedAreas(v, plan)
	s.addSensitivePaths(v)
	for _, dir := range v.saves {
		v.mounts = append(v.mounts, sandbox.Mount{Source: dir, Mode: sandbox.Writable})
	}
	if s.Agent != nil {
		s.addAgentsRules(v)
	}
	v.judge = filerule.New(*r)
	for _, g := range v.grants {
		v.show(g, s.Policy.Preset == policy.Browser)
	}
}

func area(inside, source string, access filerule.Access) filerule.Area {
	return filerule.Area{Path: slashed(inside), Source: slashed(source), Access: access}
}

func (g grant) access() filerule.Access {
	if g.write {
		return filerule.Write
	}
	return filerule.Read
}

// addMountedAreas adds the server's code, its private storage, and whatever else is mounted that is no grant.
func (v *view) addMountedAreas() {
	for _, m := range v.mounts {
		at, access := cmp.Or(m.Target, m.Source), filerule.Code
		switch {
		case m.Mode == sandbox.Masked:
			continue
		case at == v.home:
			access = filerule.Closed
		case m.Mode == sandbox.Scratch, m.Mode == sandbox.Writable && paths.Within(m.Source, appdir.State(), appdir.Usual().State):
			access = filerule.Own
		case m.Mode == sandbox.Writable:
			access = filerule.Write
		case m.Live, v.grantFor(at) != nil:
			access = filerule.Read
		}
		v.rules.Areas = append(v.rules.Areas, area(at, m.Source, access))
	}
	// A secret beside the code gives an error too. A folder stays empty, as if it were not there.
	code := filerule.New(filerule.Rules{Areas: v.rules.Areas})
	for _, m := range v.mounts {
		if a := code.Of(filerule.File{Path: slashed(m.Target)}).Area; m.Mode == sandbox.Masked && a.Access == filerule.Code {
			if source := a.Source + slashed(m.Target)[len(a.Path):]; !fileio.IsDir(source) {
				v.rules.Hidden = append(v.rules.Hidden, source)
			}
		}
	}
}

// addClosedAreas closes the folders that stand where the user's would, but for the server's own state.
func (s *session) addClosedAreas(v *view, plan *acquire.Plan) {
	r := v.rules
	if plan.Root != "" {
		// What an image writes outside its volumes is not the user's under an engine either.
		r.Areas = slices.DeleteFunc(r.Areas, func(a filerule.Area) bool { return a.Access == filerule.Closed })
		return
	}
	shown := slices.Clone(r.Areas)
	add := func(dir string, access filerule.Access) {
		if !slices.ContainsFunc(shown, func(a filerule.Area) bool { return a.Access != filerule.Closed && paths.Within(slashed(dir), a.Path) }) {
			r.Areas = append(r.Areas, area(dir, dir, access))
		}
	}
	private := v.private
	if s.Policy.Preset == policy.Browser {
		private = slices.Concat(private, catalog.Words("home", "browsers"))
	}
	for _, name := range private {
		add(filepath.Join(v.home, name), filerule.Own)
	}
	for _, dir := range append([]string{"/dev", "/proc"}, temporaryFolders...) {
		add(dir, filerule.Own)
	}
	add("/", filerule.Closed)
	// A project or a home may itself lie in /tmp.
	for _, a := range append(shown, area(s.project, s.project, filerule.Closed)) {
		for _, tmp := range temporaryFolders {
			if rest, ok := strings.CutPrefix(a.Path, tmp+"/"); ok {
				top, _, _ := strings.Cut(rest, "/")
				add(tmp+"/"+top, filerule.Closed)
			}
		}
	}
}
