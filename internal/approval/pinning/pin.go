package pinning

import (
	"errors"
	"io/fs"
	"slices"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/pending"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

// Selection is how the servers of one pin or verify were chosen.
type Selection struct {
	// Starts says, for each server in turn, how it was named.
	Starts []lock.Start
	// Whole lists the configs, the folders or the discovery, of which everything was taken.
	Whole []lock.Start
}

// gone returns the pins that the selection would have found, had they still been configured.
func (l *Lock) gone(s Selection, found []*lock.Pin) (pins []*lock.Pin) {
	var wholes []lock.Start
	for _, whole := range s.Whole {
		wholes = append(wholes, whole.Portable(l.dir()))
	}
	for i := range l.Servers {
		pin := &l.Servers[i]
		covered := slices.ContainsFunc(wholes, func(whole lock.Start) bool {
			return pin.Start.SameConfig(whole) || pin.InFolder() && pin.Start.Target == whole.Target
		})
		if covered && !slices.Contains(found, pin) {
			pins = append(pins, pin)
		}
	}
	return pins
}

// Pinned is what Pin did to a lock file.
type Pinned struct {
	Count   int
	Dropped []string // servers that their config or folder no longer holds
}

// Pin records each server whose scan finished, and keeps the other pins.
func (l *Lock) Pin(all []*evidence.Evidence, s Selection) (done Pinned, err error) {
	err = fileio.Locked(func() (err error) {
		done, err = l.pin(all, s)
		return err
	}, l.Path)
	return done, err
}

func (l *Lock) pin(all []*evidence.Evidence, s Selection) (Pinned, error) {
	var done Pinned
	// Scans take a while, and another pin may have been saved meanwhile.
	if latest, err := lock.Load(l.Path); err == nil {
		l.File = latest
	} else if !errors.Is(err, fs.ErrNotExist) {
		return done, err
	}
	var pins []lock.Pin
	earlier := l.match(all, s.Starts...)
	replaced := l.gone(s, earlier)
	for _, pin := range replaced {
		done.Dropped = append(done.Dropped, pin.Name)
	}
	for i, ev := range all {
		if ev.Status != evidence.Scanned {
			continue
		}
		if old := earlier[i]; old != nil {
			record := pending.Of(l.Path, old)
			record.Approve(ev)
			defer record.Forget()
		}
		pin := lock.NewPin(ev, l.dir())
		pin.Start = s.Starts[i].Portable(l.dir())
		ev.Drift = l.drift("pinned")
		if old := earlier[i]; old != nil {
			changes := lock.Compare(*old, pin)
			ev.Drift = l.drift("pinned again; changes approved: " + lock.Summary(changes))
			ev.Drift.Notable = len(changes) > 0
			pin.Keep(old)
			replaced = append(replaced, old)
		}
		pins = append(pins, pin)
	}
	if done.Count = len(pins); done.Count+len(done.Dropped) == 0 {
		return done, nil
	}
	for i := range l.Servers {
		if !slices.Contains(replaced, &l.Servers[i]) {
			pins = append(pins, l.Servers[i])
		}
	}
	// What was taken whole has been searched as it is today, even if one of its servers keeps an earlier pin.
	for _, whole := range s.Whole {
		whole = whole.Portable(l.dir())
		for i := range pins {
			if start := &pins[i].Start; whole.Covers(*start) {
				start.ServersOnly, start.Project = false, whole.Project
			}
		}
	}
	return done, lock.Write(l.Path, pins...)
}
