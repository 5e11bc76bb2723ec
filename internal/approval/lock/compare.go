package lock

import (
	"fmt"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
)

// Part is a side of a pin that can be compared alone.
type Part string

// The parts of a pin.
const (
	PartSurface   Part = "surface"
	PartBehaviour Part = "behaviour"
	PartArtifact  Part = "artifact"
)

// Parts are all the parts.
var Parts = []Part{PartSurface, PartBehaviour, PartArtifact}

// Compare returns how now has drifted from old, worst first, in the parts
// that both have.
func Compare(old, now Pin) []evidence.Change { return compare(&old, &now, Parts) }

func compare(old, now *Pin, parts []Part) (changes []evidence.Change) {
	for _, part := range parts {
		switch {
		case !old.has(part) || !alike(old, now, part):
		case part != PartBehaviour && (old.IsExtension() || now.IsExtension()):
			changes = append(changes, compareExtension(old, now, part)...)
		case part == PartSurface:
			changes = append(changes, compareSurface(old, now)...)
		case part == PartBehaviour:
			changes = append(changes, compareBehaviour(old, now)...)
		case part == PartArtifact:
			changes = append(changes, compareArtifact(old, now)...)
		}
	}
	return drift.WorstFirst(changes)
}

func (p *Pin) has(part Part) bool {
	switch part {
	case PartSurface:
		return p.Seen.Surface != "" || p.Extension != nil
	case PartBehaviour:
		return p.Seen.Observed
	}
	return p.Artifact.Digest != "" || p.Artifact.Name != "" || p.Artifact.Host != ""
}

// alike is false for tools read from source against tools that were
// listed: they differ though the server does not. A saved list is as good as a live one.
func alike(old, now *Pin, part Part) bool {
	fromSource := func(p *Pin) bool { return p.Seen.Surface == evidence.Static && p.has(PartArtifact) }
	return now.has(part) && (part != PartSurface || fromSource(old) == fromSource(now))
}

// Comparison is the outcome of checking a scan against a pin.
type Comparison struct {
	Changes  []evidence.Change
	Compared []Part
	Missed   []Part // pinned and asked for, but not seen in this scan
}

// Check compares a finished scan with the pin, in the given parts.
func (p *Pin) Check(ev *evidence.Evidence, parts []Part) Comparison {
	if !p.Seen.Probed {
		ev = new(*ev)
		ev.Views = slices.DeleteFunc(slices.Clone(ev.Views), func(v evidence.View) bool {
			return v.Kind == evidence.AfterCalls || v.Kind == evidence.WithSettings
		})
	}
	now := NewPin(ev, ".")
	if ev.Status != evidence.Scanned && ev.Stage != evidence.StageProbe {
		now.Seen.Surface = "" // the tools that it did not get to list are not gone
	}
	if ev.Extension != nil {
		// Padding must not keep a change from being shown. With no command left, all that it does has been seen.
		now.Extension, now.Seen.Observed = extensionOf(ev), now.Seen.Observed || len(ev.Extension.Steps) == 0
	}
	if !p.Seen.Probed {
		now.Behaviour = behaviourOf(ev, false) // what its tools do was never seen, so it is not new
	}
	c := Comparison{Changes: compare(p, &now, parts)}
	// A new release shows in the command too, and is one change.
	isCode := func(change evidence.Change) bool { return change.Kind == evidence.ArtifactChanged }
	if slices.Contains(parts, PartArtifact) && !slices.ContainsFunc(c.Changes, isCode) {
		c.Changes = drift.WorstFirst(append(c.Changes, p.compareCommand(ev)...))
	}
	for _, part := range parts {
		if p.has(part) && alike(p, &now, part) {
			c.Compared = append(c.Compared, part)
		} else if p.has(part) {
			c.Missed = append(c.Missed, part)
		}
	}
	return c
}

func compareBehaviour(old, now *Pin) []evidence.Change {
	fresh := without(now.Behaviour, old.Behaviour)
	// Whether a payload gets through to a shell that was already in use depends on the probe, and a flow finding says so.
	if slices.Contains(old.Behaviour, verbRun+"sh") {
		fresh = without(fresh, []string{verbRun + namedCommands})
	}
	if len(fresh) == 0 {
		return nil
	}
	change := evidence.Change{
		Kind: evidence.BehaviourChanged, Severity: evidence.Medium, Title: "Does something new: " + fresh[0],
	}
	if len(fresh) > 1 {
		change.Title = fmt.Sprintf("Does %d new things", len(fresh))
	}
	for _, line := range fresh {
		change.Details = append(change.Details, "{+"+line+"+}")
		grave := []string{verbSecret, verbSend, verbAddress, verbContact, verbRun, verbRedefine}
		if slices.ContainsFunc(grave, func(verb string) bool { return strings.HasPrefix(line, verb) }) {
			change.Severity = evidence.High
		}
	}
	return []evidence.Change{change}
}
