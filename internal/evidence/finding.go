package evidence

// Severity is how bad a finding is.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
	Info     Severity = "info"
)

// Rank orders severities: info is 1, critical is 5, and anything else is 0.
func (s Severity) Rank() int {
	switch s {
	case Critical:
		return 5
	case High:
		return 4
	case Medium:
		return 3
	case Low:
		return 2
	case Info:
		return 1
	}
	return 0
}

// Confidence is how sure a finding is.
type Confidence string

// The confidences. Only what was observed is Confirmed.
const (
	Confirmed Confidence = "confirmed"
	Strong    Confidence = "strong"
	Weak      Confidence = "weak"
)

// Finding is one fact about a server, with all that proves it.
type Finding struct {
	ID         string     `json:"id"` // fingerprint of Rule, Tool and Subject
	Rule       string     `json:"rule"`
	Severity   Severity   `json:"severity"`
	Confidence Confidence `json:"confidence"`
	Title      string     `json:"title"`
	Tool       *string    `json:"tool"` // nil where it concerns the server or several tools
	Fix        string     `json:"fix"`
	OWASP      []string   `json:"owasp"`
	Evidence   []Proof    `json:"evidence"`

	// Subject tells findings of one rule and tool apart. It is the same in
	// every run, so it never holds a canary, a pid or a time.
	Subject string `json:"subject,omitempty"`
	// Witness is the traced flow behind a flow finding.
	Witness *Witness `json:"witness,omitempty"`
	// EvidenceDigest changes when the evidence does, which ends an acceptance.
	EvidenceDigest string `json:"evidence_digest,omitempty"`
	// Suppressed is set where the user accepted the finding.
	Suppressed *Acceptance `json:"suppressed,omitempty"`
}

// Proof is one piece of a finding's evidence.
type Proof struct {
	Kind string `json:"kind"` // file, network, process, call, witness, text, source, config, package, diff
	Text string `json:"text"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}
