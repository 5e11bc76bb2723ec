package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:       "capability.not_observed",
	Summary:  "The server was contained, but some of what it did could not be seen",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP08:2025"},
	Explain: `It is info where the kernel could not report system calls, as when another program already holds the one seccomp
listener that a process tree can have. Decoy reads and network traffic are still seen; written files and started programs are
not, and the grade is marked. It is medium where the server caused so many events that some were dropped, which can be a way to hide.`,
	Fix:   "Run 'belljar doctor' to see why, or scan on another machine or with --sandbox container.",
	Check: checkNotObserved,
})

func checkNotObserved(f *Facts) []Finding {
	switch {
	case f.Run == nil:
	case !f.Run.Watched:
		return []Finding{{
			Severity: evidence.Info, Confidence: finding.Confirmed, Subject: "unwatched",
			Title: say("Its system calls could not be watched"),
			Proofs: []Proof{
				{Kind: finding.Process, Text: say("the %s wall got no seccomp listener from the kernel", f.Run.Wall)},
			},
		}}
	case f.Run.Dropped > 0:
		return []Finding{{
			Severity: evidence.Medium, Confidence: finding.Confirmed, Subject: "flood",
			Title: say("It caused more events than are kept"),
			Fix:   "Find out why it touches so many files or hosts: what it did after the flood was not all recorded.",
			Proofs: []Proof{
				{Kind: finding.Process, Text: say("events of one kind went over their limit; no read of a decoy was dropped")},
			},
		}}
	}
	return nil
}
