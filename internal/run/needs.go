package run

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/acquire/gitrepo"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/run/denial"
	"belljar/internal/sandbox"
)

// needs is the part of a view that follows from the grants without being named in them.
type needs struct {
	saves  []string // real folders in which it may create files, and of which it may read only those
	obeyed []string // real paths that git obeys though no name says so; they need not exist, and must not change

	variables map[string]string // that say where these things are
	path      []string          // the folders of the user's PATH that it sees
	files     []evidence.File
	sockets   []string // inside
	copies    []settingsCopy

	repositories []gitrepo.Repository
	// skipped is what git would use unconfined, and here passes over without a word.
	skipped []denial.Entry
	// withheld is what it might fail for lack of, by the words that such a failure holds.
	withheld []withheld
	cleanups []func()
}

// addNeeds completes a view whose grants and home are settled.
func (s *session) addNeeds(v *view, plan *acquire.Plan) error {
	v.variables = map[string]string{}
	if err := s.addSaves(v); err != nil || plan.Module != nil {
		return err
	}
	// An image has its own programs and settings, and unconfined it would see no more than its volumes.
	if plan.Root == "" {
		if v.inWorkshop {
			s.addAuthorities(v)
		} else {
			s.addPrograms(v, plan)
			s.addBrowser(v, plan)
		}
		if err := s.addGit(v); err != nil {
			return err
		}
	}
	for name := range s.passed() {
		delete(v.variables, name) // the entry's own value counts
	}
	err := s.addSockets(v)
	if s.withholdSockets(v, plan.Args); err != nil {
		v.release()
	}
	return err
}

// addTo puts the needs in a Spec that is otherwise complete.
func (n *needs) addTo(spec *sandbox.Spec) {
	spec.Files = append(spec.Files, n.files...)
	spec.UnixSockets = spec.UnixSockets || len(n.sockets) > 0
	for _, name := range slices.Sorted(maps.Keys(n.variables)) {
		spec.Env = slices.DeleteFunc(spec.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
		spec.Env = append(spec.Env, name+"="+n.variables[name])
	}
	for i, pair := range spec.Env {
		if planned, ok := strings.CutPrefix(pair, "PATH="); ok {
			spec.Env[i] = "PATH=" + n.searchPath(planned)
		}
	}
}

// release undoes what was set up outside the sandbox for a server that has ended.
func (n *needs) release() {
	for _, cleanup := range n.cleanups {
		cleanup()
	}
}

// shows reports whether the server sees anything at a path.
func (v *view) shows(path string) bool {
	return toolchain.IsSystem(path) || paths.Within(path, "/nix/store") || v.grantFor(path) != nil ||
		slices.ContainsFunc(v.mounts, func(m sandbox.Mount) bool {
			return m.Mode == sandbox.ReadOnly && paths.Within(path, cmp.Or(m.Target, m.Source))
		})
}

// showCode mounts a program or a folder of them read-only, unless that would show the user's own files.
func (v *view) showCode(path, inside string) bool {
	if v.shows(inside) {
		return true
	}
	if source := fileio.Real(path); fileio.Exists(source) && !homedir.IsIn(source) && !holdsCredentials(source) {
		v.mounts = append(v.mounts, sandbox.Mount{Source: source, Target: inside})
	}
	return v.shows(inside)
}

// holdsCredentials reports whether a real path lies in a credential store or in belljar's own folders, or above one.
func holdsCredentials(path string) bool {
	home, _ := os.UserHomeDir()
	home = fileio.Real(home)
	meets := func(store string) bool {
		return paths.Within(path, store) || paths.Within(store, path) && fileio.Exists(store)
	}
	return meets(fileio.Real(appdir.Config())) || meets(fileio.Real(appdir.State())) ||
		slices.ContainsFunc(catalog.Sensitive().Masked, func(store string) bool { return meets(filepath.Join(home, store)) })
}

func (s *session) addSaves(v *view) error {
	for _, text := range s.Policy.Save.Values() {
		path := s.expand(text)
		dir := realAsFarAsExists(path)
		if homedir.IsIn(dir) {
			continue // the home is no project
		}
		if err := s.checkGrant(text, path, dir); err != nil {
			return err
		}
		_ = os.MkdirAll(dir, 0o755)
		if g := v.grantFor(dir); fileio.IsDir(dir) && (g == nil || !g.write) {
			v.saves = append(v.saves, dir)
		}
	}
	return nil
}
