package capability

import (
	"slices"
	"strings"

	"belljar/internal/base/words"
)

// destroys returns the reason to think that the tool deletes something, or moves money or ownership.
func (r *reading) destroys() string {
	mayChange := !isTrue(r.tool.Hints.ReadOnly) && !r.action.Has(reads)
	switch {
	case r.deletesSomething(), r.movesValue(),
		r.name.Holds("reset") && r.head.Has(database) && r.lead.Holds("reset", "resets"):
		return r.says()
	case isTrue(r.tool.Hints.ReadOnly):
		return ""
	case r.deletingOperation != "":
		return `offers the operation "` + r.deletingOperation + `"`
	case mayChange && !r.action.Has(runs) && r.warnsOfLoss():
		return "warns that what it does cannot be undone"
	case mayChange && !r.action.Has(runs) && isTrue(r.tool.Hints.Destructive) && slices.ContainsFunc(r.body, erases):
		// Some servers set the hint on every tool that is not read-only, so it does not count alone.
		return "is marked destructiveHint"
	}
	return ""
}

// erases is true of the verbs of deleting that have no everyday second sense, as "clear" and "drop" do.
func erases(w words.Word) bool { return w.Class.Has(deletes) && !w.Class.Has(loosely) }

func (r *reading) deletesSomething() bool {
	named := !isTrue(r.tool.Hints.ReadOnly) &&
		slices.ContainsFunc(r.name, func(w words.Word) bool { return erases(w) && !w.Inflected })
	drags := r.lead.Holds("onto", "drag") && !named
	return ((named || r.does(deletes)) && !r.action.Has(runs) || r.listsDeleting()) && !drags && !r.hasOutputPath() &&
		!r.action.Has(reads) &&
		!runsProgram(r.lead) && (!r.unlinks() || r.name.Holds("delete"))
}

// listsDeleting finds "create, delete, or update" in the first sentence.
func (r *reading) listsDeleting() bool {
	for i := 1; i < len(r.lead) && !isTrue(r.tool.Hints.ReadOnly); i++ {
		before, w := r.lead[i-1], r.lead[i]
		if before.Class.Has(and) && i > 1 {
			before = r.lead[i-2]
		}
		gap := r.text[before.End:w.Start]
		if erases(w) && !isParticiple(w) && before.Class.Has(writes|reads) && strings.ContainsAny(gap, ",(") {
			return true
		}
	}
	return false
}

// unlinks reports whether the tool only removes a link between things, such as a label.
func (r *reading) unlinks() bool {
	object := r.lead[r.lead.Index(verb)+1:].Until(joint)
	return r.name.Class().Has(member) ||
		len(object) > 0 && object[len(object)-1].Class.Has(member) && !object.Class().Has(and|file)
}

func (r *reading) movesValue() bool {
	if len(r.name) == 0 || r.name.Holds("build", "prepare", "simulate", "estimate") || r.action.Has(reads) ||
		len(r.lead) > 0 && r.lead[0].Class.Has(reads) {
		return false
	}
	last, creates := r.name[len(r.name)-1], r.name.Holds("create", "make", "initiate", "submit", "execute")
	return r.action.Has(moves) && (r.name.Class()|r.object()).Has(value) && !r.name.Class().Has(message|address) ||
		creates && last.Class.Has(moves) && r.argNames.Has(value) ||
		!isTrue(r.tool.Hints.ReadOnly) &&
			(r.name[0].Class.Has(spends) || creates && (last.Class.Has(spends) || last.Text == "order"))
}

func (r *reading) warnsOfLoss() bool {
	return words.ContainsAny(strings.ToLower(r.text), "cannot be undone", "can't be undone", "irreversibl", "will be lost")
}
