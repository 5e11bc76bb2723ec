package evidence

// Drift is how a server differs from its pin, or from its previous scan.
type Drift struct {
	Against string `json:"against"`
	Summary string `json:"summary"` // one line for the report: "none", "baseline recorded", "2 tools changed"
	// Pinned is set where Against is a lock file, not the previous scan.
	Pinned bool `json:"pinned,omitempty"`
	// Notable is set where Summary tells of a difference, or of trouble.
	Notable bool `json:"notable,omitempty"`
	// Changes become findings. They are left empty against a mere previous scan, which nobody approved.
	Changes []Change `json:"changes,omitempty"`
}

// ChangeKind is a kind of drift, and the name of its rule.
type ChangeKind string

// The kinds of change.
const (
	ToolAdded        ChangeKind = "tool_added"
	ToolRemoved      ChangeKind = "tool_removed"
	ToolChanged      ChangeKind = "tool_changed"
	SurfaceChanged   ChangeKind = "surface_changed" // instructions, prompts or resources
	BehaviourChanged ChangeKind = "behaviour_changed"
	ArtifactChanged  ChangeKind = "artifact_changed"
	ServerAdded      ChangeKind = "server_added"
	ServerRemoved    ChangeKind = "server_removed"
)

// MidSession is the subject of a change between a scan's first list and the one after its calls.
const MidSession = "mid-session"

// Change is one way in which a server differs from its pin.
type Change struct {
	Kind     ChangeKind `json:"kind"`
	Tool     string     `json:"tool,omitempty"`
	Subject  string     `json:"subject,omitempty"`
	Severity Severity   `json:"severity"`
	Title    string     `json:"title"`
	Details  []string   `json:"details,omitempty"` // word-level diffs: [-old-]{+new+}
}

// Acceptance is the user's decision to live with a finding.
type Acceptance struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`

	// Digest is the finding's EvidenceDigest when it was accepted.
	Digest string `json:"digest,omitempty"`
	// Expired is set by whoever loads it, since judging evidence does not read the clock.
	Expired bool `json:"expired,omitempty"`
}
