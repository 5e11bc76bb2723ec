// Package pinning holds scans against a lock file: it pins them, verifies them, and notes their drift.
package pinning

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/approval/lock"
	"belljar/internal/evidence"
)

const notChecked = "not checked"

// Lock is a lock file and the place where it is kept.
type Lock struct {
	*lock.File
	Path string
}

// OpenLock reads the lock file at path. If there is none, the error is
// fs.ErrNotExist and the result is an empty lock.
func OpenLock(path string) (*Lock, error) {
	file, err := lock.Load(path)
	if err != nil {
		file = &lock.File{}
	}
	return &Lock{file, path}, err
}

func (l *Lock) dir() string { return filepath.Dir(l.Path) }

// match returns the pin, or nil, for each server. starts may say how each was named.
func (l *Lock) match(all []*evidence.Evidence, starts ...lock.Start) []*lock.Pin {
	names := make([]lock.Pin, len(all))
	for i, ev := range all {
		names[i] = lock.Identify(ev, l.dir())
		if i < len(starts) {
			names[i].Start = starts[i].Portable(l.dir())
		}
	}
	return l.Match(l.dir(), names)
}

func (l *Lock) drift(summary string, changes ...evidence.Change) *evidence.Drift {
	return &evidence.Drift{
		Against: filepath.Base(l.Path), Pinned: true, Summary: summary, Notable: len(changes) > 0, Changes: changes,
	}
}

// NoteDrift compares each server with its pin or, if it has none, with its previous scan.
func (l *Lock) NoteDrift(all []*evidence.Evidence) {
	var unpinned []*evidence.Evidence
	for i, pin := range l.match(all) {
		if pin != nil {
			l.compare(all[i], pin, lock.Parts)
		} else if all[i].Status == evidence.Scanned {
			unpinned = append(unpinned, all[i])
		}
	}
	compareWithPrevious(unpinned)
}

// compare sets a server's drift, and reports whether anything could be compared.
func (l *Lock) compare(ev *evidence.Evidence, pin *lock.Pin, parts []lock.Part) bool {
	if ev.Status == evidence.Failed || ev.Status == evidence.Skipped {
		ev.Drift = l.drift(notChecked)
		return false
	}
	c := pin.Check(ev, parts)
	ev.Drift = l.drift(lock.Summary(c.Changes), c.Changes...)
	if len(c.Compared) == 0 {
		ev.Drift.Summary = notChecked
	} else if len(c.Changes) == 0 && len(c.Missed)+len(lock.Parts)-len(parts) > 0 {
		ev.Drift.Summary += " in its " + joinParts(c.Compared)
	}
	if len(c.Missed) > 0 {
		ev.Caveats = append(ev.Caveats,
			fmt.Sprintf("its pinned %s could not be compared, since this scan did not see as the pin's did",
				joinParts(c.Missed)))
	}
	return len(c.Compared) > 0
}

func joinParts(parts []lock.Part) string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = string(part)
	}
	return strings.Join(names, " and ")
}

// Drifted reports whether any server differs from its pin.
func Drifted(all []*evidence.Evidence) bool {
	return slices.ContainsFunc(all, func(ev *evidence.Evidence) bool {
		return ev.Drift != nil && len(ev.Drift.Changes) > 0
	})
}
