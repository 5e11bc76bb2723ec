package pinning

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/pending"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// Verify compares the servers with their pins in the given parts. It returns
// their evidence, with an entry added for each pinned server that has left its
// config, and the names of those scanned but with nothing to compare.
func (l *Lock) Verify(all []*evidence.Evidence, s Selection, parts []lock.Part) (verified []*evidence.Evidence, unchecked []string) {
	pins := l.matchToVerify(all)
	for i, ev := range all {
		switch {
		case pins[i] != nil:
			pending.Of(l.Path, pins[i]).Review(ev)
			pins[i].RememberApproved(ev)
			// A server that was reached, and then wanted a sign-in, must not pass unseen.
			if !l.compare(ev, pins[i], parts) && (ev.Status == evidence.Scanned || ev.Remote != nil) {
				unchecked = append(unchecked, ev.Name)
			}
		case ev.Status != evidence.Skipped:
			ev.Drift = l.drift("not pinned", evidence.Change{
				Kind: evidence.ServerAdded, Severity: evidence.Medium, Title: "Is not in the lock file", Details: []string{"{+" + ev.Name + "+}"},
			})
		}
	}
	for _, pin := range l.gone(s, pins) {
		all = append(all, &evidence.Evidence{
			Name: pin.Name, Kind: pin.Kind, PartOf: pin.PartOf, Target: pin.Target, Version: pin.Version, Status: evidence.Skipped,
			Error: "it is pinned, but is no longer in " + cmp.Or(pin.Start.From, pin.Start.Target, "any agent's config"),
			Drift: l.drift("no longer configured", evidence.Change{
				Kind: evidence.ServerRemoved, Severity: evidence.Low, Title: "Is pinned, but no longer configured", Details: []string{"[-" + pin.Name + "-]"},
			}),
		})
	}
	return all, unchecked
}

func (l *Lock) matchToVerify(all []*evidence.Evidence) []*lock.Pin {
	if len(all) == 1 && len(l.Servers) == 1 && all[0].Named {
		return []*lock.Pin{&l.Servers[0]} // whatever it is called today, no other can be meant
	}
	return l.match(all)
}

// Checked reports whether verifying came to a verdict on any server.
func Checked(all []*evidence.Evidence) bool {
	return slices.ContainsFunc(all, func(ev *evidence.Evidence) bool {
		return ev.Drift != nil && ev.Drift.Summary != notChecked
	})
}

// Depth says how far the pins' scans went: whether any called a tool, and whether
// any ran the server at all. What lies beyond cannot be compared.
func (l *Lock) Depth() (probed, ran bool) {
	for _, p := range l.Servers {
		probed, ran = probed || p.Seen.Probed, ran || p.Seen.Surface == evidence.Live || p.Seen.Installed
	}
	return probed, ran || len(l.Servers) == 0
}

// Targets finds the pinned servers again, each in the way that it was named to pin.
// passed names the variables that a config may send to its remote servers.
func (l *Lock) Targets(passed []string) (targets []target.Target, s Selection, err error) {
	for _, pin := range l.Servers {
		start, err := pin.Start.Here(l.dir())
		var found []target.Target
		switch {
		case err != nil:
		case start.Named() && l.isFolder(pin.Start):
			if slices.ContainsFunc(s.Whole, func(whole lock.Start) bool { return whole.Target == start.Target }) {
				continue
			} else if found, err = namedAgain(start, l.dir()); err == nil {
				found[0].Name, found[0].Named, s.Whole = cmp.Or(l.folderName(pin.Start), found[0].Name), true, append(s.Whole, start)
			}
		case start.Named():
			found, err = namedAgain(start, l.dir())
			if err == nil {
				found[0].Name = pin.Name
			}
		case !start.Known():
			err = errors.New("the lock file does not say how it starts")
		case slices.ContainsFunc(s.Whole, start.SameConfig):
			continue
		case start.From != "":
			found, err = projectTargets(start.From, passed)
		case start.Project:
			found = agents.LoadShared(agents.ThisMachine()).AllTargets(passed...)
		default:
			found, err = agents.Targets(nil, passed...)
		}
		if err != nil {
			return nil, s, fmt.Errorf("cannot find the pinned %s %q: %w\nName it as you did to 'belljar pin'",
				cmp.Or(pin.Kind, evidence.KindServer), pin.Name, err)
		}
		if !start.Named() {
			s.Whole = append(s.Whole, start)
		}
		earlier := targets
		for _, t := range found {
			// Discovery may come upon a config that was also named.
			if !slices.ContainsFunc(earlier, func(o target.Target) bool { return o.Name == t.Name && o.Label == t.Label }) {
				targets, s.Starts = append(targets, t), append(s.Starts, start)
			}
		}
	}
	return targets, s, nil
}

// KeepOnly forgets all pins but those with the given names, and their parts. It does nothing, and
// reports false, unless there are names and each is a pin's.
func (l *Lock) KeepOnly(names []string) bool {
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !l.has(name) }) {
		return false
	}
	l.Servers = slices.DeleteFunc(l.Servers, func(p lock.Pin) bool {
		return !slices.Contains(names, p.Name) && !slices.Contains(names, p.PartOf)
	})
	return true
}

func (l *Lock) has(name string) bool {
	return slices.ContainsFunc(l.Servers, func(p lock.Pin) bool { return p.Name == name })
}

// OnlyPinned leaves out of what Targets found the neighbours of the pinned ones in their configs.
func (l *Lock) OnlyPinned(targets []target.Target, s Selection) (pinned []target.Target, _ Selection) {
	starts := s.Starts
	s.Starts = nil
	for i, t := range targets {
		if l.has(t.Name) || starts[i].Named() {
			pinned, s.Starts = append(pinned, t), append(s.Starts, starts[i])
		}
	}
	return pinned, s
}

// projectTargets reads a config that a lock file names. Both may have come with
// a stranger's repository, so it gets no more trust than a project's own file.
func projectTargets(config string, passed []string) ([]target.Target, error) {
	inventory, err := agents.Load(agents.ThisMachine(), []string{config})
	if err != nil {
		return nil, err
	}
	for _, server := range inventory.Servers {
		server.Config.Level = agents.Project
	}
	return inventory.AllTargets(passed...), nil
}

func namedAgain(start lock.Start, dir string) ([]target.Target, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if start.Target == "" {
		t := target.FromCommand(start.Command, nil, dir)
		t.Named = true
		return []target.Target{t}, t.Err
	}
	t, err := target.Parse(start.Target)
	t.AddArgs(start.Command, nil)
	t.Dir = dir
	return []target.Target{t}, err
}
