package run

import (
	"path/filepath"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/run/denial"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/target"
)

// refused reports a file that the rules, or a reserved name, kept from the server.
func (r *reporter) refused(path string, why filerule.Reason, folder bool) {
	if r.view.judge == nil {
		why = filerule.Protected
	} else if why == filerule.Missing || why == filerule.Unresolved {
		r.missedByGuard(path, why)
		return
	}
	for _, file := range r.view.closed {
		if paths.Within(path, filepath.Join(r.view.home, file)) {
			r.denyState(file)
			return
		}
	}
	source := r.view.onThisMachine(path)
	if why == filerule.Protected {
		why = r.view.offLimits.whyProtected(source)
	}
	e := denial.Entry{Kind: denial.File, Subject: path, Reason: string(why)}
	if why == filerule.Outside {
		source = r.asTheUsers(path)
	}
	if folder {
		source += "/"
	} else {
		source = twinsOriginal(source, r.namedByCall())
	}
	switch why {
	case filerule.Hidden, filerule.NotSaved:
		e.Remedy = r.remedyUnlessOwn("--read", source)
		// A server's edit begins with a read, and should take only one command too. An agent reads far more than it edits.
		g := r.view.grantFor(path)
		if r.Agent == nil && g != nil && g.write && why == filerule.Hidden && !r.view.judge.Of(filerule.File{Path: path}).Obeyed {
			e.WriteRemedy = r.remedyUnlessOwn("--write", source)
		}
	case filerule.Outside:
		e.Remedy = r.remedyOutside("--write", source)
	case filerule.ReadOnly:
		if g := r.view.grantFor(path); g != nil {
			source = g.source
		}
		fallthrough
	default:
		e.Remedy = r.remedyUnlessOwn("--write", source)
	}
	if why == filerule.InCode && e.Remedy == "" && r.Policy.Path != "" {
		e.Remedy = r.remedy("--keep", filepath.Dir(path))
	}
	// Programs go on without these caches, and nothing is lost.
	if !strings.Contains(path+"/", "/__pycache__/") && (why != filerule.Outside || !paths.Within(path, "/var/cache")) {
		r.deny(e)
	}
}

// twinsOriginal returns the file of which a missing one is a journal or a temporary
// twin, or else the path itself. A twin's name is random, and a grant of the file covers it.
func twinsOriginal(path string, named []string) string {
	if fileio.Exists(path) {
		return path
	}
	dir, name := filepath.Split(path)
	for _, file := range named {
		if filepath.Dir(file) == filepath.Dir(path) && filerule.IsTemporary(filepath.Base(file), name) {
			return file
		}
	}
	for end := len(name) - 1; end > 1; end-- {
		for _, file := range []string{name[:end], name[1:end]} {
			twin := filerule.IsShared(file, name) || filerule.IsTemporary(file, name)
			if strings.ContainsRune(".-~", rune(name[end])) && twin && fileio.Exists(dir, file) && !fileio.IsDir(dir, file) {
				return dir + file
			}
		}
	}
	return path
}

// onThisMachine returns the path of a file that is mounted at another.
func (v *view) onThisMachine(path string) string {
	if v.judge == nil {
		return path
	}
	a := v.judge.Of(filerule.File{Path: path}).Area
	if a.Access == filerule.Own || a.Access == filerule.Closed || a.Source == "" {
		return path
	}
	return a.Source + path[len(a.Path):]
}

// asTheUsers returns the path in the user's home that one in the private home stands for.
func (r *reporter) asTheUsers(path string) string {
	if paths.Within(path, r.view.home) {
		return r.home + path[len(r.view.home):]
	}
	return path
}

// remedyUnlessOwn suggests no grant of belljar's policies, sign-ins or downloads.
func (r *reporter) remedyUnlessOwn(flag, path string) string {
	if paths.Within(path, fileio.Real(appdir.Config()), fileio.Real(appdir.State()), fileio.Real(appdir.Cache())) {
		return ""
	}
	if !fileio.Exists(path) && !namesFile(path) && !strings.HasSuffix(path, "/") && r.Policy.Path != "" {
		return target.Join([]string{"touch", path}) + " && " + r.remedy(flag, path) // or it would be taken for a folder
	}
	return r.remedy(flag, path)
}

// remedyOutside suggests the narrowest grant that shows a path, unless that would
// be of credentials, of something that is obeyed, of the system or of the whole home.
func (r *reporter) remedyOutside(flag, path string) string {
	spelled := path
	if path = filepath.Clean(path); spelled == path && !fileio.Exists(filepath.Dir(path)) {
		path = filepath.Dir(path)
		spelled = path + "/"
	}
	if homedir.IsIn(path) || toolchain.IsSystem(path) || filepath.Dir(path) == "/" {
		return ""
	}
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if how := shieldFor(dir, 0); how == masked || how == frozen && flag == "--write" {
			return ""
		}
	}
	return r.remedyUnlessOwn(flag, spelled)
}
