package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/jsonfile"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/vcs"
)

// maxApprovals bounds the approvals that are kept of one policy. Branches of a project may differ in it.
const maxApprovals = 16

var approvalsFormat = jsonfile.Format{
	Name: "record of approvals", Version: 1, Limit: 16 << 20,
	Remedy: "delete it, and run 'belljar allow' in the project",
}

// approvals is what the user has approved of one project's team policies. It lies in
// belljar's config folder, which neither a repository nor a confined server can write to.
type approvals struct {
	Version  int                `json:"version"`
	Root     string             `json:"root"`             // where the last approval was given
	Folders  appdir.Folders     `json:"folders,omitzero"` // belljar's own, if they are not the usual ones
	Policies map[string][]Terms `json:"policies"`         // by file name, newest first
}

func approvalsDir(config string) string { return filepath.Join(config, "approved-projects") }

// approvalsFile is the same for all the worktrees of one clone, and differs for every other clone.
func approvalsFile(config, root string) string {
	key := []string{root}
	if top := repositoryAround(root); top != "" {
		key = []string{commonDir(top), root[len(top):]}
	}
	return filepath.Join(approvalsDir(config), fmt.Sprintf("%.16x.json", sha256.Sum256(fmt.Appendf(nil, "%q", key))))
}

// repositoryAround returns the top of the work tree that holds dir, or "".
func repositoryAround(dir string) string {
	dir, _ = filepath.Abs(dir)
	for ; !homedir.IsIn(dir); dir = filepath.Dir(dir) {
		if fileio.Exists(dir, ".git") {
			return dir
		}
	}
	return ""
}

// commonDir returns the git folder that a linked worktree shares. An archive can
// hold any .git file, so that counts only if the git folder names the worktree too.
func commonDir(top string) string {
	dir, own := fileio.Real(vcs.GitDir(top)), filepath.Join(top, ".git")
	text, _ := fileio.Read(filepath.Join(dir, "gitdir"), 4096)
	named := strings.TrimSpace(string(text))
	if !filepath.IsAbs(named) {
		named = filepath.Join(dir, named)
	}
	if list := filepath.Dir(dir); filepath.Base(list) == "worktrees" && fileio.Real(filepath.Dir(named)) == top {
		return filepath.Dir(list)
	}
	return own
}

func readApprovals(file string) (*approvals, error) {
	a := &approvals{}
	err := approvalsFormat.Read(file, a)
	if a.Policies == nil {
		a.Policies = map[string][]Terms{}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	return a, err
}

// onlyApprovedRoot returns the project that has a team policy of that name, if there can be no other.
func onlyApprovedRoot(file string) string {
	var roots []string
	entries, _ := os.ReadDir(approvalsDir(appdir.Config()))
	for _, e := range entries {
		a, err := readApprovals(filepath.Join(approvalsDir(appdir.Config()), e.Name()))
		if err != nil || len(a.Policies[file]) == 0 || !fileio.Exists(a.Root, agents.TeamFolder, file) {
			continue
		}
		if top := repositoryAround(a.Root); top != "" && fileio.Exists(commonDir(top), "worktrees") {
			return ""
		}
		roots = append(roots, a.Root)
	}
	if len(roots) != 1 {
		return ""
	}
	return roots[0]
}

// Review is how a team policy stands to what was approved.
type Review struct {
	Covering []Terms  // the approvals that it does not exceed
	Changes  []string // with none of those, how it exceeds the newest, if there is one
	Err      error    // why an approval could not be used

	folders appdir.Folders
}

// Review holds a team policy against the user's approvals, and the one that ApprovedVariable names.
func (f *File) Review() (r Review) {
	name, now := filepath.Base(f.Path), f.Terms()
	own, err := readApprovals(approvalsFile(appdir.Config(), f.Root()))
	given, notGiven := Reviewed(f.Root(), os.Getenv(ApprovedVariable))
	r.Err, r.folders = errors.Join(err, notGiven), own.Folders
	all := own.Policies[name]
	if terms := given[name]; terms != nil {
		all = append([]Terms{terms}, all...)
	}
	for _, approved := range all {
		if len(now.beyond(approved, f.Root())) == 0 {
			r.Covering = append(r.Covering, approved)
		}
	}
	if len(r.Covering) == 0 && len(all) > 0 {
		r.Changes = now.beyond(all[0], f.Root())
	}
	return r
}

// acceptTeam approves the policy as it is now. What the user has just revoked is no longer approved.
func (f *File) acceptTeam() error {
	now, root := f.Terms(), f.Root()
	within := func(a, b Terms) bool { return len(a.beyond(b, root)) == 0 }
	was, _ := Parse(f.opened)
	before := f.termsOf(was)
	narrowed := within(now, before) && !within(before, now)
	return f.changeApprovals(func(all []Terms) []Terms {
		all = slices.DeleteFunc(all, func(old Terms) bool {
			return reflect.DeepEqual(old, now) || narrowed && within(now, old)
		})
		return append([]Terms{now}, all[:min(len(all), maxApprovals-1)]...)
	})
}

// Withdraw takes back the approval that Adopt has just given.
func (f *File) Withdraw() error {
	if f.Root() == "" {
		return nil
	}
	return f.changeApprovals(func(all []Terms) []Terms {
		return slices.DeleteFunc(all, func(old Terms) bool { return reflect.DeepEqual(old, f.Terms()) })
	})
}

func (f *File) changeApprovals(change func([]Terms) []Terms) error {
	folders := appdir.Current()
	files := []string{approvalsFile(folders.Config, f.Root())}
	// An agent that passes on none of the user's variables makes belljar look in the usual place.
	usual := approvalsFile(appdir.Usual().Config, f.Root())
	if f.team.fewVariables || os.Getenv("BELLJAR_CONFIG_DIR") == "" || fileio.Exists(usual) {
		files = append(files, usual)
	}
	if folders == appdir.Usual() {
		folders = appdir.Folders{}
	}
	return fileio.Locked(func() error {
		a, err := readApprovals(files[0])
		if err != nil {
			return err
		}
		name := filepath.Base(f.Path)
		a.Version, a.Root, a.Folders, a.Policies[name] = approvalsFormat.Version, f.Root(), folders, change(a.Policies[name])
		for _, file := range slices.Compact(files) {
			err = errors.Join(err, approvalsFormat.Write(file, a, 0o600))
		}
		return err
	}, files...)
}
