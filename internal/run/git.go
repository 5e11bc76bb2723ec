package run

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/run/denial"
)

// usesGit reports whether the policy is for a server that works on repositories.
// Policies from before the key `use` say so by granting the user's git config.
func (s *session) usesGit() bool {
	return s.Policy.Use.Has(policy.Git) || s.Policy.Read.Has("~/.gitconfig")
}

// addGit makes git work in the granted repositories as it does unconfined.
func (s *session) addGit(v *view) error {
	if len(v.repositories) == 0 && !s.usesGit() {
		return nil
	}
	settings := gitSettings{session: s, view: v, seen: map[string]bool{}}
	global, err := settings.showGlobal()
	for _, r := range v.repositories {
		v.protectRepository(r)
		err = cmp.Or(err, settings.showLocal(r, global))
	}
	return err
}

// grantRepositories finds the repositories in the grants, and grants those of their parts that lie outside.
func (s *session) grantRepositories(v *view) {
	var found []gitrepo.Repository
	for _, g := range slices.Clone(v.grants) {
		if g.source != g.target || !fileio.IsDir(g.source) {
			continue
		}
		found = append(found, gitrepo.Below(g.source)...)
		r, ok := gitrepo.Around(g.source)
		if !ok || v.grantFor(r.Top) != nil {
			continue
		}
		// With the subfolder alone, git would take all other files for deleted.
		if s.usesGit() {
			v.grants, found = ordered(append(v.grants, grant{r.Top, r.Top, g.write})), append(found, r)
		} else {
			v.withhold("not a git repository", denial.Entry{
				Subject: r.Top, Reason: "only a subfolder of this repository is granted",
				Remedy: s.remedy("--use", policy.Git),
			})
		}
	}
	if r, ok := gitrepo.Around(s.project); ok && v.grantFor(r.Top) != nil {
		found = append(found, r)
	}
	slices.SortFunc(found, func(a, b gitrepo.Repository) int { return cmp.Compare(a.Top, b.Top) })
	found = slices.Compact(found)
	v.repositories = slices.DeleteFunc(found, func(r gitrepo.Repository) bool { return !s.grantGitFolder(v, r) })
}

// grantGitFolder grants the git folder of a linked worktree or a submodule as its work tree
// is granted, and reports whether the server sees it.
func (s *session) grantGitFolder(v *view, r gitrepo.Repository) bool {
	write := v.grantFor(r.Top).write
	switch g := v.grantFor(r.Common); {
	case r.Proven && (g == nil || write && !g.write && !paths.Within(r.Common, r.Top)):
		v.grants = ordered(append(v.grants, grant{r.Common, r.Common, write}))
	case g == nil:
		flag := "--read"
		if write {
			flag = "--write"
		}
		v.withhold("not a git repository", denial.Entry{
			Subject: r.Common, Reason: "nothing in this git folder says that it belongs to " + r.Top,
			Remedy: s.remedy(flag, r.Common),
		})
		return false
	}
	// The list of borrowed objects is not protected, so a server could put any repository on it.
	list, _ := fileio.Read(filepath.Join(r.Common, "objects", "info", "alternates"), 1<<14)
	for line := range strings.Lines(string(list)) {
		if dir := strings.TrimSpace(line); filepath.IsAbs(dir) && filepath.Base(fileio.Real(dir)) == "objects" &&
			!v.shows(dir) {
			v.withhold("alternate|bad object", denial.Entry{
				Subject: dir, Reason: "the repository borrows objects from there", Remedy: s.remedy("--read", dir),
			})
		}
	}
	return true
}
