package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/pending"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// applyPins restricts the target to the code and the tools that were approved.
func (s *session) applyPins() error {
	pin, err := s.findPin()
	if err != nil {
		return err
	} else if pin != nil {
		if err := s.notStarted(s.ceiling.CheckPin(pin.Artifact)); err != nil {
			return err
		}
	}
	p := s.Policy
	code := lock.Artifact{Name: p.Package, Version: p.Release, Digest: p.Digest}
	if pin != nil && pin.Seen.Surface == evidence.Live {
		s.rules.Pin, s.record = pin.Gate(s.localValues()...), pending.Of(s.Lock, pin)
	} else if pin != nil {
		s.say("%s was pinned without being started, so its tools are not checked; run 'belljar pin' without --static", s.name)
	}
	if err := s.pinCode(code); err != nil {
		return err
	}
	switch {
	case pin == nil:
		return nil
	case pin.Artifact.Published && code.Digest == "" && code.Version == "":
		err = s.pinCode(pin.Artifact)
	case pin.Artifact.Published && code.Digest != "" && code.Digest != pin.Artifact.Digest:
		if s.Policy.Lock != "" && pin.Artifact.Tree != nil {
			return fmt.Errorf("the policy of %s and %s pin different code; pin it again with: %s", s.name, s.Lock, s.repinCommand())
		}
		return nil // the project's lock file is for another release than the policy
	}
	pin.Artifact.Hold(&s.target)
	return err
}

func (s *session) pinCode(code lock.Artifact) error {
	t := &s.target
	isPackage := t.Traits().Package
	switch {
	case isPackage && code.Name != "" && !samePackage(*t, code.Name):
		return fmt.Errorf("the policy is for %s, not %s; write one with 'belljar policy'", code.Name, t.Package)
	case isPackage && code.Version != "" && t.Pinned() && strings.TrimLeft(t.Version, "v=") != code.Version:
		return fmt.Errorf("%s is pinned at %s, but the command names %s; review that release with: %s", s.name, code.Version, t.Version, s.repinCommand())
	case isPackage && code.Version != "":
		t.Version = code.Version
	}
	s.digest = code.Digest
	return nil
}

// samePackage reports whether a target is the package of that name. Only PyPI ignores case and punctuation.
func samePackage(t target.Target, name string) bool {
	if t.Traits().Python {
		return pypi.CanonPackageName(t.Package) == pypi.CanonPackageName(name)
	}
	return t.Package == name
}

// findPin looks in the lock file that was named, which must pin the server, or
// else in the project's own, which need not.
func (s *session) findPin() (*lock.Pin, error) {
	named := cmp.Or(s.Lock, s.Policy.LockPath())
	path := cmp.Or(named, filepath.Join(s.project, lock.DefaultFile))
	file, err := lock.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && named == "":
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no lock file %s; pin the server again with: %s", path, s.repinCommand())
	case err != nil:
		return nil, err
	}
	pin := MatchPin(file, filepath.Dir(path), s.name, s.target)
	if pin == nil && named != "" && len(file.Servers) == 1 {
		pin = &file.Servers[0]
	}
	if pin == nil && named != "" {
		return nil, fmt.Errorf("%s does not pin %s; add it with 'belljar pin --lock %[1]s'", path, s.name)
	}
	if pin != nil {
		s.Lock = path
	}
	return pin, nil
}

// MatchPin finds a target's pin by what it starts, and then by its name.
func MatchPin(file *lock.File, dir, name string, t target.Target) *lock.Pin {
	label := lock.Identify(&evidence.Evidence{Name: name, Target: t.Label}, dir).Target
	holdsPackage := func(p lock.Pin) bool {
		a := p.Artifact
		sameRegistry := a.Ecosystem == "" || (a.Ecosystem == evidence.PyPI) == t.Traits().Python
		return t.Package != "" && sameRegistry && samePackage(t, a.Name)
	}
	for _, same := range []func(lock.Pin) bool{
		func(p lock.Pin) bool { return p.Starts(label) && p.Name == name },
		func(p lock.Pin) bool { return p.Starts(label) },
		func(p lock.Pin) bool { return holdsPackage(p) && p.Name == name },
		holdsPackage,
		func(p lock.Pin) bool { return t.Package == "" && !p.Artifact.Published && p.Name == name },
		func(p lock.Pin) bool { return p.Resembles(label) },
	} {
		if i := slices.IndexFunc(file.Servers, func(p lock.Pin) bool { return p.Kind == t.Traits().Extension && same(p) }); i >= 0 {
			return &file.Servers[i]
		}
	}
	return nil
}

// localValues returns this machine's values that a server may quote in a description. A pin leaves them out.
func (s *session) localValues() []string {
	values := slices.Concat([]string{s.project, s.dir}, s.target.Args, s.secrets(),
		slices.Collect(maps.Values(s.passed())))
	for _, withheld := range s.withheldSecrets(s.target.Args) {
		values = append(values, withheld.Placeholder)
	}
	for _, path := range slices.Concat(s.Policy.Read.Values(), s.Policy.Write.Values()) {
		values = append(values, s.expand(path))
	}
	return values
}

// secrets returns the real secrets that the server is given.
func (s *session) secrets() (found []string) {
	collect := func(_, value string) string {
		found = append(found, value)
		return value
	}
	secret.ReplaceArgs(s.target.Args, collect)
	for name, value := range s.passed() {
		secret.Replace(name, value, collect)
	}
	for _, stored := range s.Vault.known() {
		collect(stored.Name, stored.Value)
	}
	return found
}
