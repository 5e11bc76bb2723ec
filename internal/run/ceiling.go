package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/approval/ceiling"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/run/denial"
	"belljar/internal/sandbox"
)

// applyCeiling takes what the organisation forbids out of the session's policy, to which the flags,
// the entry and the agent's roots have been added by now. It refuses a server that is forbidden itself.
func (s *session) applyCeiling() (err error) {
	if s.ceiling, err = ceiling.Load(); err != nil {
		return err
	}
	s.Policy = s.Policy.Clone()
	s.forbidden = s.ceiling.Withhold(&s.Policy, s.project)
	// Neither a wildcard nor a call grants an exception, and no host that is named is left.
	for _, host := range s.ceiling.Hosts {
		s.Policy.Except.Add(host, "")
	}
	next := "write one with 'belljar policy'"
	if s.Policy.Lock != "" {
		next = "scan it with: " + s.Policy.Command("update")
	}
	return s.notStarted(cmp.Or(s.ceiling.CheckTarget(s.target, s.project), s.ceiling.CheckGrade(s.Policy.Grade, next)))
}

func (s *session) notStarted(why error) error {
	if why == nil {
		return nil
	}
	return fmt.Errorf("%s is not started: %w", s.name, why)
}

// keepViewBelowCeiling checks what a view shows besides the policy's own grants, such as code or a whole
// repository. A forbidden folder inside a grant is hidden with belljar's own; here, one inside code is.
func (s *session) keepViewBelowCeiling(v *view) error {
	forbidden := s.ceiling.Paths(s.project)
	if len(forbidden) == 0 {
		return nil
	}
	shown := slices.Clone(v.saves)
	for _, g := range v.grants {
		shown = append(shown, g.source)
	}
	for _, m := range slices.Clone(v.mounts) {
		source := fileio.Real(m.Source)
		if m.Source == "" || paths.Within(source, fileio.Real(appdir.Cache()), fileio.Real(appdir.State())) {
			continue
		}
		shown = append(shown, source)
		for _, dir := range forbidden {
			if paths.Within(dir, source) && fileio.Real(dir) == dir && fileio.Exists(dir) {
				inside := cmp.Or(m.Target, m.Source) + dir[len(source):]
				v.mounts = append(v.mounts, sandbox.Mount{Target: inside, Mode: sandbox.Masked})
			}
		}
	}
	for _, path := range shown {
		if paths.Within(path, forbidden...) {
			return s.notStarted(s.ceiling.CheckPath(path, s.project))
		}
	}
	return nil
}

// reportForbidden tells the user what the server, which has now started, is granted and does not get.
func (s *session) reportForbidden() {
	for _, value := range s.forbidden {
		s.reporter.tell(denial.Entry{Kind: denial.Notice, Subject: value, Reason: s.whyForbidden()})
	}
}

func (s *session) whyForbidden() string {
	return "your organisation forbids it (" + ceiling.File + "); " + s.ceiling.Next()
}

// underCeiling corrects a denial of something that is forbidden, since no command of the user's allows that.
func (s *session) underCeiling(e denial.Entry) denial.Entry {
	if e.Kind == denial.Host && s.ceiling.CheckHost(e.Subject) != nil ||
		e.Kind == denial.File && strings.HasPrefix(e.Subject, "/") && s.ceiling.CheckPath(e.Subject, s.project) != nil {
		e.Reason, e.Remedy, e.WriteRemedy = s.whyForbidden(), "", ""
	}
	return e
}
