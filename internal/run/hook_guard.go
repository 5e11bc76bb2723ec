package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/least"
	"belljar/internal/run/denial"
	"belljar/internal/run/scripts"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/target"
)

// ScriptChanged is the reason in the log for a guard whose policy was derived from other code.
const ScriptChanged = "it has changed since the guard's policy was derived"

// maxScript bounds a guard's script that is compared with its pin.
const maxScript = 16 << 20

// checkHook keeps a guard from starting where it would miss something, and so let everything through.
// To a program, a file outside its grants is just not there. Where the wall has rules, each such miss is reported too.
func (s *session) checkHook(v *view) error {
	if s.hook == nil {
		return nil
	}
	if grant := s.hook.noProject; grant != "" && v.grantFor(s.project) == nil {
		flag := "--read"
		if s.Policy.Write.Has(grant) {
			flag = "--write"
		}
		const why = "its agent was started there, which is no project, so it is not granted"
		if s.reporter.notice(s.project, why); s.hook.guard {
			return fmt.Errorf("%s: %s; start the agent in a project's folder or, if the hook reads none: %s",
				s.project, why, s.Policy.Command("revoke", flag, grant))
		}
	}
	if !s.hook.guard {
		return nil
	}
	if v.rules != nil {
		v.rules.ReportMissing = true
	}
	code, err := ReadGuard(s.Policy, target.Join(s.hook.argv), s.project, os.Getenv)
	if err != nil {
		return err
	} else if code.Changed != "" {
		s.reporter.notice(code.Changed, ScriptChanged)
		return fmt.Errorf("%s: %s; review it with: %s", code.Changed, ScriptChanged, target.Join([]string{"belljar", "update", s.name}))
	}
	text := strings.ReplaceAll(strings.Join(append(code.texts, s.hook.argv...), "\n"), s.home+"/", "~/")
	for _, named := range slices.Compact(slices.Sorted(slices.Values(least.NamedReads(text)))) {
		file, isCache := s.expand(named), catalog.IsCache(strings.TrimPrefix(named, "~/")) // it has caches of its own
		if !isCache && IsHookInput(file, s.home) && (!v.shows(file) || !v.shows(fileio.Real(file))) {
			e := denial.Entry{Kind: denial.File, Subject: file, Reason: string(filerule.Outside), Remedy: s.remedy("--read", file)}
			s.reporter.deny(e)
			err = errors.Join(err, fmt.Errorf("it would decide without %s, which its code names; to allow that: %s", file, e.Remedy))
		}
	}
	return err
}

// IsHookInput reports whether a path that a hook names is there, and is shown to it only by a grant that it may have.
func IsHookInput(file, home string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() && !info.IsDir() || homedir.IsIn(file) {
		return false
	}
	resolved := fileio.Real(file)
	for _, path := range []string{file, resolved} {
		if rest, inHome := strings.CutPrefix(path, home+"/"); inHome && !least.MayBeInput("~/"+rest) {
			return false
		}
	}
	return !toolchain.IsSystem(file) && (paths.Within(resolved, home) || shieldFor(resolved, 0) != masked)
}

// hiddenFromGuard returns an error if a guard was refused a file to read.
func (r *reporter) hiddenFromGuard() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for what, kind := range r.reported {
		if kind == denial.File && strings.HasSuffix(what, ": "+string(filerule.Hidden)) {
			return fmt.Errorf("it was %s, so its verdict does not count; 'belljar log' shows how to allow that", what)
		}
	}
	return nil
}

// GuardCode is the scripts of a guard, as they are now.
type GuardCode struct {
	// Changed is one that differs from the pin, or "".
	Changed string
	texts   []string
}

// ReadGuard reads the pinned scripts that a guard's shell line runs in a project.
func ReadGuard(p policy.Policy, line, project string, variable func(string) string) (code GuardCode, err error) {
	if p.Lock == "" {
		return code, nil
	}
	pins, err := lock.Load(p.LockPath())
	if err != nil {
		return code, err
	}
	at := slices.IndexFunc(pins.Servers, func(pin lock.Pin) bool { return pin.Name == p.Name || len(pins.Servers) == 1 })
	if at < 0 || pins.Servers[at].Extension == nil {
		return code, nil
	}
	members := pins.Servers[at].Extension.Files
	inProject := func(file string) bool { return !homedir.IsIn(project) && paths.Within(fileio.Real(file), project) }
	for _, file := range pinnedScripts(members, scripts.Named(line, project, variable)) {
		data, err := fileio.Read(file, maxScript)
		if err != nil {
			continue // the pin of so large a program is for `verify`
		}
		text := fileio.PlainText(data)
		digests := []string{evidence.ContentDigest(text), evidence.ContentDigest(data)}
		same := slices.IndexFunc(members, func(m lock.Member) bool { return slices.Contains(digests, m.Digest) })
		// A hook in the user's settings may run the script of whichever project the agent is in. No one pin fits those.
		isAnyProjects := inProject(file) && !strings.Contains(line, project) && !slices.ContainsFunc(p.Configs.Values(), inProject)
		if same < 0 && !isAnyProjects {
			code.Changed = file
		}
		if same < 0 || members[same].Form == evidence.FormCode {
			code.texts = append(code.texts, string(text))
		}
	}
	return code, nil
}

// pinnedScripts returns the files for which a pin's members stand: the named scripts, and what lies beside those.
func pinnedScripts(members []lock.Member, named []string) (files []string) {
	for _, script := range named {
		if !slices.ContainsFunc(members, func(m lock.Member) bool { return m.Path == filepath.Base(script) }) {
			continue
		}
		files = append(files, script)
		for _, m := range members {
			isNamed := slices.ContainsFunc(named, func(other string) bool { return filepath.Base(other) == m.Path })
			if !isNamed && m.Form == evidence.FormCode && filepath.IsLocal(m.Path) {
				files = append(files, filepath.Join(filepath.Dir(fileio.Real(script)), m.Path))
			}
		}
	}
	return files
}
