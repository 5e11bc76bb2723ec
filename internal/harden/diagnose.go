package harden

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/ownpath"
	"belljar/internal/target"
)

// fault is why a confined entry does not start as it should.
type fault struct {
	unpin   string // the policy that is to lose its pin
	what    string
	plan    string // how harden repairs it; empty if it cannot
	command string // the user's next step, if that is not harden

	rescan, unwrap, folders, unreviewed bool
	narrows                             bool // nothing is broken, but its policy can be narrower
}

// hasLostBelljar reports whether an entry was wrapped, and the belljar that it names is gone.
func hasLostBelljar(s *agents.Server) bool {
	if s.WrappedBy() == "" || s.IsShared() || !filepath.IsAbs(s.Command) && s.Command != "belljar" {
		return false
	}
	_, err := exec.LookPath(s.Command)
	return err != nil && (strings.Contains(filepath.Base(s.Command), "belljar") ||
		filepath.Dir(s.WrappedBy()) == policy.Dir())
}

// policyOf returns the file of an entry's policy, or "" if it has only flags.
func policyOf(s *agents.Server, t target.Target) string {
	name := t.Policy
	if !t.Confined && hasLostBelljar(s) {
		name = s.WrappedBy()
	}
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(policy.Dir(), name+".toml")
}

// diagnose returns what keeps a confined entry from starting, or nil. It starts nothing.
func (p *Plan) diagnose(s *agents.Server, t target.Target) *fault {
	if key := s.StrayKey(); key != "" && s.WrappedBy() != "" {
		what := fmt.Sprintf("%s does not load a local entry that has %s", s.Config.Client.Name, key)
		return &fault{what: what, plan: "it becomes a remote entry again", unwrap: true}
	}
	if f := p.diagnoseLists(s); f != nil {
		return f
	} else if s.IsShared() {
		if f := diagnoseTeam(s); f != nil {
			return f
		}
	}
	f := p.diagnosePolicy(s, t)
	if f == nil {
		f = cmp.Or(p.diagnoseCeiling(s, t), diagnoseStored(s, t))
	}
	if f == nil && ownpath.IsOutdated(s.Command) {
		return &fault{what: "it starts a copy of another release of belljar", plan: "the copy is renewed"}
	}
	if !hasLostBelljar(s) || f != nil && f.plan == "" {
		return f
	}
	lost := fault{what: "belljar is no longer at " + homedir.Short(s.Command), plan: "the entry gets " +
		homedir.Short(p.belljar)}
	if f != nil {
		f.what, f.plan = lost.what+", and "+f.what, lost.plan+", and "+f.plan
		return f
	}
	return &lost
}

func (p *Plan) diagnosePolicy(s *agents.Server, t target.Target) *fault {
	path := policyOf(s, t)
	if path == "" {
		return nil
	}
	ours := filepath.Dir(path) == policy.Dir() && s.WrappedBy() == path
	missing := func(what string) *fault {
		if ours {
			return &fault{what: what + " is missing", plan: "that is written anew, from a scan", rescan: true}
		}
		return &fault{what: what + " is missing", command: "belljar policy TARGET > " + target.Join([]string{path})}
	}
	if !fileio.Exists(path) {
		return missing("its policy " + homedir.Short(path))
	}
	pol, err := policy.Load(path)
	if _, untrusted := errors.AsType[*policy.UntrustedError](err); untrusted {
		return &fault{what: "its policy came with a repository, and is not accepted",
			command: target.Join([]string{"belljar", "allow", path})}
	} else if err != nil {
		return &fault{what: err.Error(), command: editCommand(path)}
	}
	if pins := pol.LockPath(); pins != "" && !fileio.Exists(pins) && ours {
		return missing("its pin " + homedir.Short(pins))
	} else if _, err := lock.Load(pins); pins != "" && err != nil {
		return &fault{what: "its pin cannot be read: " + err.Error(), command: pol.Command("update")}
	}
	switch named := strings.TrimLeft(t.Version, "v="); {
	case t.Traits().Package && t.Pinned() && pol.Release != "" && named != pol.Release:
		what := fmt.Sprintf("its command names release %s, but %s is pinned", named, pol.Release)
		return &fault{what: what, command: pol.Command("update", "--to", named)}
	case ours && p.needsFolders(s) && pol.Config != appdir.Config():
		what := "it does not find or hide belljar's own folders where its agent passes no variable that names them"
		return &fault{what: what, plan: "its policy gets their paths", folders: true}
	}
	return nil
}
