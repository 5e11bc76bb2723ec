package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
)

const midSessionFix = "Read the change: what you review at the start is not what the model sees later. " +
	"A pin, with 'belljar run', withholds such tools."

// midSessionChanges returns how the tools changed while they were called. Honest
// servers switch tools on and off, so only a rewritten tool can be worse than medium.
func midSessionChanges(f *Facts, kind evidence.ChangeKind) (changes []evidence.Change) {
	if f.Relisted == nil || kind != evidence.ToolAdded && kind != evidence.ToolRemoved && kind != evidence.ToolChanged {
		return nil
	}
	for _, change := range drift.Unannounced(f.AsListed) {
		if change.Kind != evidence.ToolChanged && change.Severity.Rank() > evidence.Medium.Rank() {
			change.Severity = evidence.Medium
		}
		change.Subject, change.Title = evidence.MidSession, change.Title+", after its tools were called"
		changes = append(changes, change)
	}
	return changes
}
