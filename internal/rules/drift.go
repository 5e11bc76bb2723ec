package rules

import "belljar/internal/evidence"

const driftFix = "Read the change. If you approve of it, run 'belljar pin' again and commit the lock file; if not, go back to the pinned version."

// driftOfKind returns the check that reports one kind of change from the lock file.
func driftOfKind(kind evidence.ChangeKind) func(*Facts) []evidence.Finding {
	return func(f *Facts) (findings []evidence.Finding) {
		if f.Drift == nil {
			return nil
		}
		for _, change := range f.Drift.Changes {
			if change.Kind != kind {
				continue
			}
			finding := evidence.Finding{Severity: change.Severity, Confidence: evidence.Confirmed, Title: change.Title, Subject: change.Subject}
			if change.Tool != "" {
				finding.Tool = &change.Tool
			}
			for _, detail := range change.Details {
				finding.Evidence = append(finding.Evidence, evidence.Proof{Kind: "diff", Text: detail})
			}
			findings = append(findings, finding)
		}
		return findings
	}
}
