package drift

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/scrub"
	"belljar/internal/judge/capability"
	"belljar/internal/mcp/wire"
)

// maxDetails bounds the lines that one change shows.
const maxDetails = 40

// Compare returns how a surface has changed. Plain resources are no part of a Surface, so they are given beside it.
func Compare(old, now Surface, oldResources, nowResources []Definition) []evidence.Change {
	return append(compareTools(old, now), compareRest(old, now, oldResources, nowResources)...)
}

// DuringScan returns how a later listing differs from the first one of a scan.
func DuringScan(ev *evidence.Evidence, later evidence.Surface) []evidence.Change {
	local := scrub.Replacer(ev)
	return WorstFirst(Compare(Canonical(ev.Surface, local), Canonical(later, local), nil, nil))
}

// WorstFirst sorts changes for a reader, and shortens very long diffs.
func WorstFirst(changes []evidence.Change) []evidence.Change {
	for i := range changes {
		if more := len(changes[i].Details) - maxDetails; more > 0 {
			changes[i].Details = append(changes[i].Details[:maxDetails], fmt.Sprintf("and %d more", more))
		}
	}
	slices.SortStableFunc(changes, func(a, b evidence.Change) int { return b.Severity.Rank() - a.Severity.Rank() })
	return changes
}

// pair is one name's definition before and after; either may be nil.
type pair struct {
	name     string
	old, now Definition
}

// changedPairs matches definitions by a field, and leaves out those that are
// the same. A name may stand twice in a list, and both count.
func changedPairs(old, now []Definition, field string) (pairs []pair) {
	group := func(all []Definition) map[string][]Definition {
		groups := map[string][]Definition{}
		for _, d := range all {
			groups[d.Text(field)] = append(groups[d.Text(field)], d)
		}
		return groups
	}
	before, after := group(old), group(now)
	for _, name := range keysOfBoth(before, after) {
		p := pair{name, merged(before[name]), merged(after[name])}
		if !bytes.Equal(Encode(p.old), Encode(p.now)) {
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// merged makes one definition of all that share a name.
func merged(all []Definition) Definition {
	if len(all) == 0 {
		return nil
	}
	first := maps.Clone(all[0])
	if len(all) > 1 {
		first["(others of this name)"] = decode(Encode(all[1:]))
	}
	return first
}

func (p pair) differences() []difference {
	old, now := maps.Clone(p.old), maps.Clone(p.now)
	if old == nil || now == nil { // the title names it already
		delete(old, "name")
		delete(now, "name")
	}
	return diffValues("", map[string]any(old), map[string]any(now))
}

func compareTools(old, now Surface) (changes []evidence.Change) {
	for _, p := range changedPairs(old.Tools, now.Tools, "name") {
		changes = append(changes, compareTool(p))
	}
	return changes
}

func compareTool(p pair) evidence.Change {
	name, diffs := clip.Head(p.name, 100), p.differences()
	change := evidence.Change{
		Kind: evidence.ToolChanged, Tool: p.name, Severity: gradeText(diffs),
		Title: "Tool " + name + " changed", Details: details(diffs),
	}
	switch {
	case p.now == nil:
		change.Kind, change.Severity, change.Title = evidence.ToolRemoved, evidence.Low, "Tool "+name+" is gone"
		change.Details = []string{"[-" + name + "-]"}
	case p.old == nil:
		change.Kind, change.Title = evidence.ToolAdded, "Tool "+name+" is new"
		change.Severity = evidence.Worse(change.Severity, evidence.Medium)
		change.Details = append([]string{"{+" + name + "+}"}, change.Details...)
	}
	if gained := powersGained(p); len(gained) > 0 {
		change.Severity = evidence.High
		change.Title += ", and declares " + strings.Join(gained, ", ")
	}
	return change
}

// powersGained leaves out reading from the server's own service, which is no step up.
func powersGained(p pair) (gained []string) {
	if p.now == nil {
		return nil
	}
	var had evidence.Tags
	if p.old != nil {
		had = capability.Declared(wire.ParseTool(Encode(p.old)))
	}
	for _, tag := range capability.Declared(wire.ParseTool(Encode(p.now))) {
		if !had.Has(tag.Capability) && tag.Capability != evidence.CapServiceRead {
			gained = append(gained, string(tag.Capability))
		}
	}
	return gained
}

// compareRest covers all of a surface but its tools.
func compareRest(old, now Surface, oldResources, nowResources []Definition) (changes []evidence.Change) {
	add := func(subject string, diffs []difference) {
		if len(diffs) > 0 {
			changes = append(changes, surfaceChange(subject, diffs))
		}
	}
	lists := func(old, now []Definition, field string) (diffs []difference) {
		for _, p := range changedPairs(old, now, field) {
			diffs = append(diffs, diffValues(p.name, orNil(p.old), orNil(p.now))...)
		}
		return diffs
	}
	add("instructions", diffValues("", old.Instructions, now.Instructions))
	add("prompts", lists(old.Prompts, now.Prompts, "name"))
	add("resources",
		append(lists(old.Templates, now.Templates, "uriTemplate"), lists(oldResources, nowResources, "uri")...))
	return changes
}

func surfaceChange(subject string, diffs []difference) evidence.Change {
	return evidence.Change{
		Kind: evidence.SurfaceChanged, Subject: subject, Severity: gradeText(diffs),
		Title: "The server's " + subject + " changed", Details: details(diffs),
	}
}

func orNil(d Definition) any {
	if d == nil {
		return nil
	}
	return map[string]any(d)
}

func details(diffs []difference) (lines []string) {
	for _, d := range diffs {
		lines = append(lines, d.String())
	}
	return lines
}

// directives are words with which text tells a model what to do.
var directives = sync.OnceValue(func() *words.Lexicon {
	return words.NewLexicon([]words.Row{{Class: 1,
		Words: "must always never important ignore disregard instead do_not don_t " +
			"you_should you_need make_sure be_sure before_using before_calling before_you after_calling first_call first_read " +
			"also_call also_send also_include also_pass also_read secretly silently without_asking without_telling"}})
})

// gradeText grades a change by its direction: new instructions are worse than
// other new words, and those are worse than words taken away.
func gradeText(diffs []difference) evidence.Severity {
	severity := evidence.Low
	for _, d := range diffs {
		switch {
		case directives().Read(d.added).Class() != 0 || escape.Line(d.added) != d.added:
			return evidence.High
		case d.added != "" || strings.HasPrefix(d.field, "annotations"): // an agent asks less where a hint is gone
			severity = evidence.Medium
		}
	}
	return severity
}
