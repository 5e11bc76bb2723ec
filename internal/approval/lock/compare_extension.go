package lock

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
)

// maxPassages bounds the diff of one file.
const maxPassages = 40

// compareExtension compares one part. The surface of an extension is what its agent obeys: its texts,
// its allowed-tools, and a hook's event and command. Its other files are its artifact.
func compareExtension(old, now *Pin, part Part) (changes []evidence.Change) {
	a, b := cmp.Or(old.Extension, &Extension{}), cmp.Or(now.Extension, &Extension{})
	all := slices.Concat(compareSettings(a, b), compareMembers(a.Files, b.Files))
	if old.Kind != now.Kind {
		title := fmt.Sprintf("Is a %s, and was pinned as a %s", cmp.Or(now.Kind, evidence.KindServer), cmp.Or(old.Kind, evidence.KindServer))
		all = []evidence.Change{{Kind: evidence.ArtifactChanged, Severity: evidence.High, Title: title}}
	} else if len(all) == 0 && old.Artifact.Digest != now.Artifact.Digest {
		// Such as a path in a hook's command, of which a lock file keeps only the last name.
		all = []evidence.Change{{
			Kind: evidence.ArtifactChanged, Severity: evidence.Medium, Title: "Changed in a part that the lock file keeps only by digest",
			Details: []string{drift.DiffWords("digest", old.Artifact.Digest, now.Artifact.Digest)},
		}}
	}
	return slices.DeleteFunc(all, func(c evidence.Change) bool { return (c.Kind == evidence.SurfaceChanged) != (part == PartSurface) })
}

func compareSettings(old, now *Extension) (changes []evidence.Change) {
	add := func(subject string, severity evidence.Severity, was, is string) {
		if was != is {
			changes = append(changes, evidence.Change{
				Kind: evidence.SurfaceChanged, Subject: subject, Severity: severity, Title: "Its " + subject + " changed",
				Details: []string{drift.DiffWords(subject, was, is)},
			})
		}
	}
	if add("command", evidence.High, old.Command, now.Command); len(changes) > 0 && now.command != "" {
		changes[0].Details = []string{"the lock file does not keep the earlier command", "command: {+" + clip.Head(now.command, 1500) + "+}"}
	}
	add("event", evidence.Medium, old.Event, now.Event)
	add("matcher", evidence.Medium, old.Matcher, now.Matcher)
	allowed, before := evidence.Low, recalledRules(old.Allowed, now.Allowed)
	if len(without(now.Allowed, before)) > 0 {
		allowed = evidence.High
	}
	add("allowed-tools", allowed, strings.Join(before, " "), strings.Join(now.Allowed, " "))
	return changes
}

func compareMembers(old, now []Member) (changes []evidence.Change) {
	// A hook's scripts from two folders may share a name.
	byPath := map[string][2][]Member{}
	for side, members := range [][]Member{old, now} {
		for _, m := range members {
			both := byPath[m.Path]
			both[side] = append(both[side], m)
			byPath[m.Path] = both
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		was, is := byPath[path][0], byPath[path][1]
		if !slices.EqualFunc(was, is, func(a, b Member) bool { return a.Digest == b.Digest }) {
			at := 0
			for at < min(len(was), len(is)) && was[at].Digest == is[at].Digest {
				at++
			}
			changes = append(changes, memberChange(path, memberAt(was, at), memberAt(is, at)))
		}
	}
	return changes
}

func memberAt(members []Member, at int) *Member {
	if at < len(members) {
		return &members[at]
	}
	return nil
}

// memberChange describes a file that differs. One of its two sides may be nil.
func memberChange(path string, old, now *Member) evidence.Change {
	name, isProse := clip.Head(path, 200), cmp.Or(now, old).Form == evidence.FormProse
	c := evidence.Change{Kind: evidence.ArtifactChanged, Subject: path, Severity: evidence.Medium, Title: "The file " + name + " changed"}
	if isProse {
		c.Kind = evidence.SurfaceChanged
	}
	if old != nil {
		old = new(old.recalled())
	}
	var diff drift.TextDiff
	switch {
	case now == nil:
		c.Severity, c.Title, c.Details = evidence.Low, "The file "+name+" is gone", []string{"[-" + name + "-]"}
	case old == nil:
		c.Title, c.Details, diff = "The file "+name+" is new", []string{"{+" + name + "+}"}, drift.DiffLines(nil, now.Lines)
	case old.Lines != nil && now.Lines != nil && !slices.Equal(old.Lines, now.Lines):
		if diff = drift.DiffLines(old.Lines, now.Lines); isProse && !diff.Adds {
			c.Severity = evidence.Low
		}
	default:
		c.Details = []string{"the lock file does not keep the text that changed", drift.DiffWords("digest", old.Digest, now.Digest)}
		// With nothing to compare them to, any such characters may be new.
		diff.Invisible = old.Lines == nil && drift.DiffLines(nil, now.Lines).Invisible
	}
	if diff.Invisible && isProse {
		c.Severity = evidence.High
	}
	if c.Details = append(c.Details, diff.Passages[:min(len(diff.Passages), maxPassages)]...); len(diff.Passages) > maxPassages {
		c.Details = append(c.Details, fmt.Sprintf("and %d more passages", len(diff.Passages)-maxPassages))
	}
	return c
}
