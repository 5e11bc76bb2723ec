package least

import (
	"path"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

// grantGit gives the whole repository to a server whose business is git. With only
// a subfolder, git would take the other files for deleted. One that merely runs git is offered it.
func (d *derivation) grantGit() {
	if len(d.Read.Values())+len(d.Write.Values()) == 0 {
		return
	}
	used := d.needed.First(func(a act.Act) bool {
		runs := a.Verb == act.Run && path.Base(a.Path) == "git"
		return (runs || strings.HasSuffix(a.Path, "/.git/HEAD")) && a.Call != 0
	})
	speaking := 0
	for _, tool := range d.Surface.Tools {
		if said(tool).Holds("git", "commit", "commits", "branch", "branches", "worktree", "stash") {
			speaking++
		}
	}
	const why = "the whole repository around its folders"
	switch about := speaking > 0 && 2*speaking >= len(d.Surface.Tools); {
	case d.misbehaves():
	case about && (used != nil || d.Conduct.NamedAfter([]string{"git"})),
		speaking > 0 && used != nil && used.Verb == act.Run:
		d.Use.Add(Git, why+": its tools use git")
	case used != nil && used.Verb == act.Run:
		d.Use.suggest(Git, why+": it ran git "+when(used))
	}
}

// said returns the words of a tool's name, and of the start of its description.
func said(tool evidence.Tool) words.List {
	return words.Split(tool.Name + " " + clip.Head(tool.Description, 300))
}
