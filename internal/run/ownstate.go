package run

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/run/denial"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox"
)

// stateReason is the reason of a denial that holds from the start, and so bears on the first reply whenever that comes.
const stateReason = "it may hold the server's own state, and is not granted"

// addOwnState says where the server may write to its private home. It must never take an empty
// folder there for the state that the user has, nor lose sight of its private state in silence.
func (s *session) addOwnState(v *view, plan *acquire.Plan) {
	private := homestate.Home(s.stateDir())
	own := homestate.Own(homestate.Names(s.target, plan.Artifact)...)
	for _, text := range s.Policy.Keep.Values() {
		v.kept = append(v.kept, s.expand(text))
		if file, inHome := strings.CutPrefix(text, "~/"); inHome && filepath.IsLocal(file) {
			own = append(own, filepath.ToSlash(filepath.Clean(file)))
		}
	}
	v.private = homestate.Private(private)
	for _, file := range v.private {
		at := filepath.Join(s.home, file)
		if slices.Contains(own, file) && v.grantFor(at) != nil && !catalog.IsCache(file) {
			s.reporter.notice(homedir.Short(at), "it is granted, so the server no longer sees what it stored there before; "+
				"that is in "+filepath.Join(private, file))
		}
	}
	for _, file := range own {
		users := filepath.Join(s.home, file)
		switch {
		case paths.Within(file, v.private...), catalog.IsCache(file), v.grantFor(users) != nil:
		case !homestate.HoldsData(fileio.Real(users)) || v.showsPartOf(users, plan):
			v.private = append(v.private, file)
		default:
			s.refuseState(v, file)
		}
	}
}

// refuseState puts something that no one may open in the place of state that the user has, and says so.
func (s *session) refuseState(v *view, file string) {
	closed, users := filepath.Join(s.stateDir(), "closed-folder"), filepath.Join(s.home, file)
	// Of the same kind as the user's, since the mount point stays, and a grant may be mounted on it later.
	if fileio.IsDir(users) {
		_ = os.Mkdir(closed, 0)
	} else {
		closed = filepath.Join(s.stateDir(), "closed-file")
		_ = os.WriteFile(closed, nil, 0)
	}
	kind, err := os.Lstat(closed)
	at, missing := os.Lstat(filepath.Join(homestate.Home(s.stateDir()), file))
	if err == nil && (missing != nil || at.Mode().Type() == kind.Mode().Type()) {
		v.mounts = append(v.mounts, sandbox.Mount{Source: closed, Target: filepath.Join(v.home, file)})
	}
	v.closed = append(v.closed, file)
	s.reporter.denyState(file)
}

// denyState reports state of the user's, by its path below the home.
func (r *reporter) denyState(file string) {
	users := filepath.Join(r.home, file)
	r.deny(denial.Entry{Kind: denial.File, Subject: users, Remedy: r.remedy("--write", users), Reason: stateReason})
}

// showsPartOf reports whether a grant, or the server's code, lies in a folder.
func (v *view) showsPartOf(dir string, plan *acquire.Plan) bool {
	return slices.ContainsFunc(v.grants, func(g grant) bool { return paths.Within(g.target, dir) }) ||
		slices.ContainsFunc(plan.Mounts, func(m sandbox.Mount) bool { return paths.Within(m.Source, dir) })
}
