package evidence

// Drift is how a server differs from its pin, or from its previous scan.
type Drift struct {
	Against string `json:"against"`
	Summary string `json:"summary"` // one line for the report: "none", "baseline recorded", "2 tools changed"
	// Pinned is set where Against is a lock file, not the previous scan.
	Pinned bool `json:"pinned,omitempty"`
}

// Acceptance is the user's decision to live with a finding.
type Acceptance struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`
}
