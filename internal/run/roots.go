package run

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
)

// maxRoots bounds the roots that are granted or reported.
const maxRoots = 32

// roots follows the folders that the agent says the user works in. Where
// a policy grants the project, each is one. The server hears only of those that it can see.
type roots struct {
	mu      sync.Mutex
	extra   []string // those that count as projects, besides the folder that it was started in
	changed bool
	unseen  []string // those that the server was not told of
}

// sift returns the roots that the server can see, each with the URI at which it does.
func (r *roots) sift(s *session, uris []string) map[string]string {
	visible := map[string]string{}
	var extra, unseen []string
	style := s.style()
	for _, uri := range uris {
		path := style.FromURL(uri)
		// Confinement hides nothing from a remote server, nor what is not there.
		if s.reporter.view == nil || !filepath.IsAbs(path) || !fileio.Exists(path) {
			visible[uri] = style.Value(uri)
			continue
		}
		root, dir := filepath.Clean(path), fileio.Real(path)
		if s.mayBeProject(root, dir) && len(extra) < maxRoots {
			extra = append(extra, dir)
		}
		switch {
		case s.sees(dir) && s.sees(root):
			visible[uri] = style.Value(uri)
		case s.sees(dir): // but not the link that leads there
			visible[uri] = (&url.URL{Scheme: "file", Path: style.Inside(dir)}).String()
		case len(unseen) < maxRoots:
			unseen = append(unseen, dir)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changed = r.changed || !slices.Equal(extra, r.extra)
	r.extra, r.unseen = extra, unseen
	return visible
}

func (s *session) sees(dir string) bool {
	v := s.reporter.view
	return v.grantFor(dir) != nil || paths.Within(dir, v.saves...)
}

// mayBeProject reports whether a root may get what the policy grants the project. dir is its real path.
func (s *session) mayBeProject(root, dir string) bool {
	// The server, or a repository, could have made a link inside what it is granted.
	planted := root != dir && (paths.Within(root, s.project) && !homedir.IsIn(s.project) || s.sees(filepath.Dir(root)))
	inProject := paths.Within(dir, s.project) && !homedir.IsIn(s.project)
	// A confined agent's word counts for no more than a server's.
	return !hasConfinedAgent() && !planted && !inProject && fileio.IsDir(dir) && isPlainFolder(dir)
}

// isPlainFolder reports whether a path may be granted on no more than an agent's word. Programs
// keep their credentials in hidden folders, and a grant by name would show them.
func isPlainFolder(path string) bool {
	return !homedir.IsIn(path) && !toolchain.IsSystem(path) && !holdsCredentials(path) &&
		!strings.Contains(filepath.ToSlash(path), "/.") &&
		!slices.Contains(append(filepath.SplitList(os.Getenv("PATH")), "/tmp", "/var", "/var/tmp"), path) &&
		!paths.Within(path, "/etc", "/proc", "/sys", "/dev", "/run", fileio.Real(appdir.Cache()))
}

func (r *roots) takeChange() (changed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	changed, r.changed = r.changed, false
	return changed
}

// widen grants each root what a policy grants the whole project.
func (r *roots) widen(p policy.Policy) policy.Policy {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isExposed(&p) {
		return p
	}
	// What the policy says of a folder by name comes first: one that is only to be read stays so.
	home, _ := os.UserHomeDir()
	named := slices.Concat(p.Read.Values(), p.Write.Values())
	dirs := slices.DeleteFunc(slices.Clone(r.extra), func(dir string) bool {
		return slices.ContainsFunc(named, func(grant string) bool {
			return !strings.HasPrefix(grant, policy.Project) && paths.Within(dir, fileio.Real(policy.Expand(grant, "", home)))
		})
	})
	for _, list := range []*policy.Grants{&p.Read, &p.Write, &p.Save} {
		if slices.ContainsFunc(list.Values(), isProject) {
			for _, dir := range dirs {
				list.Add(dir, "")
			}
		}
	}
	return p
}

// isExposed reports whether a steered model could send the server's files anywhere. Only a person adds to those.
func isExposed(p *policy.Policy) bool { return p.HoldsFiles() && p.GoesAnywhere() }

func pathsOf(p *policy.Policy) []string {
	return slices.Concat(p.Read.Values(), p.Write.Values(), p.Save.Values())
}

func isProject(grant string) bool { return filepath.Clean(grant) == policy.Project }

// explain logs the roots that the server was not told of. A call that names a file in one and fails is
// told why. One that names no file may have worked on all the roots, so the first such is told too.
func (r *roots) explain(to *reporter, reply relay.Reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p, named := to.Policy, to.namedByCall()
	if len(r.unseen) > 0 && reply.Arguments != "" {
		named = to.pathsIn(gjson.Parse(reply.Arguments), 3) // the latest call may be another
	}
	for _, dir := range r.unseen {
		e := denial.Entry{Kind: denial.File, Subject: dir, Reason: "it is one of the agent's roots, but is not granted"}
		switch flag := "--read"; {
		case slices.Contains(r.extra, dir) && slices.ContainsFunc(pathsOf(&p), isProject) && !isExposed(&p):
			e.Reason = denial.NewRoot
		case isPlainFolder(dir) || dir == to.project && !homedir.IsIn(dir):
			if len(p.Write.Values()) > 0 {
				flag = "--write"
			}
			e.Remedy = to.remedy(flag, dir)
		}
		// A folder of the root may well be granted.
		asked := slices.ContainsFunc(named, func(path string) bool {
			path = realAsFarAsExists(path)
			return paths.Within(path, dir) && !to.sees(path)
		})
		switch {
		case reply.Failed && (asked || len(named) == 0 && strings.Contains(reply.Arguments, dir)):
			to.blame(e)
		case asked:
			to.tell(e)
		case len(named) == 0:
			e.Kind = denial.Root
			to.tell(e)
		default:
			e.Kind = denial.Root
			to.denyApart(e)
		}
	}
}
