package report

import (
	"fmt"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/table"
)

// maxProofs is how many proofs of one kind a report holds for a finding: a DNS
// tunnel has a new name for every query. Its objects are never cut.
const maxProofs = 100

// Finding is a finding in words.
type Finding struct {
	ID         string             `json:"id"`
	Rule       string             `json:"rule"`
	Severity   evidence.Severity  `json:"severity"`
	Confidence finding.Confidence `json:"confidence"`
	Title      string             `json:"title"`
	Tool       *string            `json:"tool"` // nil where it concerns the server or several tools
	Fix        string             `json:"fix"`
	OWASP      []string           `json:"owasp"`
	Evidence   []Proof            `json:"evidence"`

	Objects        finding.Objects   `json:"objects"`
	Subject        string            `json:"subject,omitempty"`
	Witness        *evidence.Witness `json:"witness,omitempty"`
	Command        string            `json:"command,omitempty"` // of an extension, behind the witness
	EvidenceDigest string            `json:"evidence_digest,omitempty"`
	Suppressed     *Suppression      `json:"suppressed,omitempty"`
}

// Proof is one line of a finding's evidence.
type Proof struct {
	Kind finding.Kind `json:"kind"`
	Text string       `json:"text"`
	Tie  table.Tie    `json:"tie,omitempty"` // for an act that the severity table judged
	File string       `json:"file,omitempty"`
	Line int          `json:"line,omitempty"`
}

// Suppression is the user's acceptance of a finding.
type Suppression struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`
}

// Word puts a finding into words.
func Word(f finding.Finding) Finding { return word(f, wording(evidence.KindServer)) }

func wordAll(findings []finding.Finding, kind evidence.Kind) []Finding {
	fit := wording(kind)
	return mapped(findings, func(f finding.Finding) Finding { return word(f, fit) })
}

func word(f finding.Finding, fit func(string) string) Finding {
	worded := Finding{
		ID: f.ID, Rule: f.Rule, Severity: f.Severity, Confidence: f.Confidence, Title: reworded(f.Title, fit).String(), Fix: fit(f.Fix),
		OWASP: list(f.OWASP), Evidence: wordProofs(f.Proofs, fit), Objects: f.Objects, Subject: f.Subject, Witness: f.Witness,
		EvidenceDigest: f.Digest,
	}
	if f.Tool != "" {
		worded.Tool = &f.Tool
	}
	if a := f.Accepted; a != nil {
		worded.Suppressed = &Suppression{a.ID, a.Reason, a.Expires}
	}
	return worded
}

func wordProofs(proofs []finding.Proof, fit func(string) string) []Proof {
	worded, count := []Proof{}, map[finding.Kind]int{}
	for _, p := range proofs {
		if count[p.Kind]++; count[p.Kind] > maxProofs {
			continue
		}
		text := reworded(p.Text, fit).String()
		if why := fit(p.Verdict.Why()); why != "" && p.Kind == finding.Traced {
			text += "; " + why
		} else if why != "" {
			text += ": " + why
		}
		if p.Excerpt != "" {
			text += ": " + p.Excerpt
		}
		worded = append(worded, Proof{p.Kind, text, p.Verdict.Reason.Tie, p.File, p.Line})
	}
	if more := len(proofs) - len(worded); more > 0 {
		worded = append(worded, Proof{Kind: finding.Said, Text: fmt.Sprintf("and %d more", more)})
	}
	return worded
}
