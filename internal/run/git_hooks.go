package run

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
)

// hookNames are the hooks that git runs in a work tree.
const hookNames = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg " +
	"commit-msg post-commit pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc " +
	"reference-transaction post-index-change fsmonitor-watchman sendemail-validate"

// showHooks shows and protects a repository's hooks. Git goes on in silence without
// a hook or a filter that it cannot find, so each that stays unseen is recorded.
func (g *gitSettings) showHooks(r gitrepo.Repository, global, local gitrepo.Config) {
	top := place{}.join(r.Top)
	folders := []place{place{}.join(r.Common, "hooks")}
	for i, s := range slices.Concat(global, local) {
		switch {
		case s.Is("core.hookspath") && s.Value != "":
			dir := g.locate(s.Value, top)
			if !fileio.IsDir(dir.outside) ||
				g.mayShow(dir, i < len(global), hooksNames) && g.view.showCode(dir.outside, dir.inside) {
				folders = append(folders, dir)
			} else {
				g.skip(dir.outside, "git's hooks are there")
			}
		case s.Is("filter.clean", "filter.smudge", "filter.process"):
			// One that is required fails aloud by itself.
			required := slices.ContainsFunc(slices.Concat(global, local), func(other gitrepo.Setting) bool {
				return other.Is("filter.required") && other.Subsection == s.Subsection && other.Value != "false"
			})
			if program := g.unseenProgram(s.Value); program != "" && !required {
				g.skip(program, "it is git's filter "+s.Subsection)
			}
		}
	}
	for _, dir := range folders {
		if !paths.Within(r.Top, fileio.Real(dir.outside)) {
			g.view.obey(dir.outside)
		}
		for name := range strings.FieldsSeq(hookNames) {
			hook := filepath.Join(dir.outside, name)
			g.view.obey(hook) // where it is a link, this protects the script that it leads to
			// A folder that is mounted shows its files under its own name, wherever they really are.
			mounted := g.view.grantFor(dir.outside) == nil && g.view.shows(dir.inside) && !isLink(hook)
			if fileio.Exists(hook) && !mounted && !g.view.shows(fileio.Real(hook)) {
				g.skip(fileio.Real(hook), "it is git's hook "+name)
			}
		}
	}
}

// unseenProgram returns the program that a command line starts on this machine, if the server does not see it.
func (g *gitSettings) unseenProgram(command string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	program, err := exec.LookPath(g.expand(strings.Trim(name, `"'`)))
	if err != nil || !filepath.IsAbs(program) || g.view.shows(program) {
		return ""
	}
	return program
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
