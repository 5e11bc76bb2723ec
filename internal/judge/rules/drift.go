package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

const driftFix = "Read the change. If you approve of it, run 'belljar pin' again and commit the lock file, " +
	"or 'belljar update NAME' for what harden confined; if not, go back to the pinned version."

// driftOfKind returns the check that reports one kind of change, from the lock file or within the scan.
func driftOfKind(kind evidence.ChangeKind) func(*Facts) []Finding {
	return func(f *Facts) (findings []Finding) {
		changes := midSessionChanges(f, kind)
		if f.Drift != nil {
			changes = append(changes, f.Drift.Changes...)
		}
		for _, change := range changes {
			if change.Kind != kind {
				continue
			}
			out := Finding{
				Severity: change.Severity, Confidence: finding.Confirmed, Title: say("%s", change.Title), Tool: change.Tool,
				Subject: change.Subject,
			}
			if change.Subject == evidence.MidSession {
				out.Fix = midSessionFix
			}
			for _, detail := range change.Details {
				out.Proofs = append(out.Proofs, Proof{Kind: finding.Diff, Text: say("%s", detail)})
			}
			findings = append(findings, out)
		}
		return findings
	}
}
