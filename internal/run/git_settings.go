package run

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/run/denial"
)

// gitVariables change who commits and which settings apply. None holds a secret.
var gitVariables = []string{
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
}

// gitSettings shows a server the files from which git takes its settings. Each appears
// where git looks for it, so that git itself decides which conditional includes apply.
type gitSettings struct {
	*session
	view *view
	seen map[string]bool
}

// place is a path on this machine, and the one at which git looks for it in the sandbox.
type place struct{ outside, inside string }

func (p place) join(names ...string) place {
	name := filepath.Join(names...)
	return place{filepath.Join(p.outside, name), filepath.Join(p.inside, name)}
}

// locate returns the place that a setting's value names.
func (g *gitSettings) locate(value string, dir place) place {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return place{g.home, g.view.home}.join(rest)
	} else if filepath.IsAbs(value) {
		return place{}.join(value)
	}
	return dir.join(value)
}

// showGlobal shows the user's and the system's settings, and returns them.
func (g *gitSettings) showGlobal() (all gitrepo.Config, err error) {
	for _, name := range gitVariables {
		if value, ok := os.LookupEnv(name); ok {
			g.view.variables[name] = value
		}
	}
	home := place{g.home, g.view.home}
	xdg := home.join(".config", "git")
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		xdg.outside = filepath.Join(dir, "git")
	}
	if dir := g.passed()["XDG_CONFIG_HOME"]; filepath.IsAbs(dir) {
		xdg = place{}.join(dir, "git")
	}
	files := []place{place{}.join("/etc/gitconfig"), xdg.join("config"), home.join(".gitconfig")}
	for _, dir := range g.view.path {
		// A git from Homebrew or conda has its system settings in its own prefix.
		if fileio.Exists(dir, "git") && g.view.grantFor(dir) == nil {
			files = slices.Insert(files, 0, place{}.join(dir, "../etc/gitconfig"))
		}
	}
	for _, name := range []string{"GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"} {
		if file := os.Getenv(name); filepath.IsAbs(file) {
			files = append(files, place{}.join(file))
		}
	}
	for _, file := range files {
		config, failed := g.showConfig(file, true)
		all, err = append(all, config...), cmp.Or(err, failed)
	}
	return all, cmp.Or(err, g.showCopy(xdg.join("ignore"), nil), g.showCopy(xdg.join("attributes"), nil))
}

// showLocal shows what a repository's own settings name, and looks after its hooks.
func (g *gitSettings) showLocal(r gitrepo.Repository, global gitrepo.Config) (err error) {
	var local gitrepo.Config
	for _, file := range []string{filepath.Join(r.Common, "config"), filepath.Join(r.Dir, "config.worktree")} {
		delete(g.seen, file) // worktrees share it
		config, failed := g.showConfig(place{}.join(file), false)
		local, err = append(local, config...), cmp.Or(err, failed)
	}
	if g.view.grantFor(r.Top).write {
		g.showHooks(r, global, local)
	}
	return err
}

// showConfig shows a config and the files that it names, and returns its settings with the included ones.
// A repository's config is not the user's word: it may have come in an archive.
func (g *gitSettings) showConfig(file place, users bool) (all gitrepo.Config, err error) {
	if g.seen[file.outside] {
		return nil, nil
	}
	g.seen[file.outside] = true
	g.view.obey(file.outside)
	config, _ := gitrepo.ReadConfig(file.outside)
	err = cmp.Or(g.showCopy(file, withoutSignIns), g.coverConfig(file.outside))
	for _, s := range config {
		all = append(all, s)
		named := g.locate(s.Value, file.join(".."))
		includes, kind := s.Is("include.path", "includeif.path"), listNames
		if includes {
			kind = configNames
		}
		switch {
		case s.Value == "":
		case !includes && !filepath.IsAbs(s.Value) && !strings.HasPrefix(s.Value, "~/"): // it lies in the work tree
		case s.Is("user.signingkey"):
			if isPublicKey(named.outside) {
				err = cmp.Or(err, g.showCopy(named, nil))
			}
		case !includes && !s.Is("core.excludesfile", "core.attributesfile", "commit.template",
			"gpg.allowedsignersfile"):
		case !g.mayShow(named, users, kind):
			g.skip(named.outside, "git's setting "+s.Section+"."+s.Key+" names it")
		case includes:
			included, failed := g.showConfig(named, users)
			all, err = append(all, included...), cmp.Or(err, failed)
		default:
			err = cmp.Or(err, g.showCopy(named, nil))
		}
	}
	return all, err
}

// The names by which git's files are known, without the "git" that begins them outside ~/.config/git.
// Only a config is cleaned of credentials, so a repository must not be able to ask for one as a list or as hooks.
var (
	configNames = []string{"config"}
	listNames   = []string{"ignore", "attributes", "message", "template", "signers"}
	hooksNames  = []string{"hooks", "-hooks"}
)

// mayShow reports whether a path that a setting names may be shown without a grant, as a file of some kind.
func (g *gitSettings) mayShow(named place, users bool, kind []string) bool {
	resolved := fileio.Real(named.outside)
	switch {
	// Under a second name, a file of a grant would escape the rules that hide it.
	case g.view.shows(resolved) && (users || g.view.shows(named.inside)), !fileio.Exists(resolved):
		return true
	case holdsCredentials(resolved), g.view.grantFor(named.outside) != nil: // a link that leads out of a grant
		return false
	}
	name := filepath.Base(resolved)
	inOwn := paths.Within(filepath.Dir(resolved), fileio.Real(filepath.Join(g.home, ".config", "git")))
	return users || slices.ContainsFunc(kind, func(word string) bool {
		return strings.Contains(name, "git"+word) || inOwn && (word == "config" || strings.Contains(name, word))
	})
}

// skip records something that git would use unconfined, and here passes over.
func (g *gitSettings) skip(path, why string) {
	e := denial.Entry{Kind: denial.File, Subject: path, Reason: why + ", but it is outside the granted folders"}
	if resolved := fileio.Real(path); !holdsCredentials(resolved) && !homedir.IsIn(resolved) {
		e.Remedy = g.remedy("--read", resolved)
	}
	if !slices.Contains(g.view.skipped, e) {
		g.view.skipped = append(g.view.skipped, e)
	}
}

func isPublicKey(file string) bool {
	data, _ := fileio.Read(file, 1<<14)
	kind, _, _ := strings.Cut(string(data), "-")
	return filepath.Ext(file) == ".pub" && words.Listed("ssh ecdsa sk", kind)
}
