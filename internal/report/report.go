// Package report words and draws assessments. One Report value is rendered as text, JSON, SARIF, CSV or HTML.
package report

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/score"
)

// SchemaVersion is the version of the JSON form. Fields may be added without raising it.
const SchemaVersion = 1

// Report is the result of scanning some servers. Its JSON form is a contract,
// published in schema/report.schema.json: lists are never null.
type Report struct {
	Schema  int      `json:"schema"`
	Belljar string   `json:"belljar"`
	Rubric  int      `json:"rubric"`
	Servers []Server `json:"servers"`
	Fleet   *Summary `json:"fleet,omitempty"`
}

// Server is the verdict on one server, skill, plugin or hook.
type Server struct {
	Name    string          `json:"name"`
	Kind    evidence.Kind   `json:"kind"`
	PartOf  string          `json:"part_of"` // the name of the plugin or skill that brings it
	Target  string          `json:"target"`
	Version string          `json:"version"`
	Status  evidence.Status `json:"status"`
	Error   *string         `json:"error"`
	Stage   evidence.Stage  `json:"stage,omitempty"` // where an unfinished scan stopped

	Grade     *string      `json:"grade"`
	Score     *int         `json:"score"`
	GradeNote string       `json:"grade_note,omitempty"` // why the grade says less than it might
	Scoring   *score.Score `json:"scoring"`
	// NotRun marks a partial scan whose server never started. People are shown that, and no grade.
	NotRun bool `json:"not_run,omitempty"`
	// ReusedFrom is the day on which the server was run, where it was unchanged and so not run again.
	ReusedFrom string `json:"reused_from,omitempty"`
	// Rubric is set for a fleet result that was judged by another rubric than the report's.
	Rubric int `json:"rubric,omitempty"`

	Level        evidence.Level `json:"capability_level"`
	LevelReasons []string       `json:"capability_reasons"`

	Coverage      Coverage         `json:"coverage"`
	Context       Context          `json:"context"`
	SurfaceDigest string           `json:"surface_digest"`
	Artifact      *Artifact        `json:"artifact,omitempty"`
	Extension     *Extension       `json:"extension,omitempty"`
	Drift         *Drift           `json:"drift,omitempty"`
	Entries       []evidence.Entry `json:"entries,omitempty"`
	Tools         []Tool           `json:"tools"`
	Prompts       []string         `json:"prompts"`
	Resources     []string         `json:"resources"`
	Findings      []Finding        `json:"findings"`

	Detail Detail `json:"-"`
}

// Coverage says how much of a server was seen.
type Coverage struct {
	Surface  string   `json:"surface"` // live, static or none
	Source   bool     `json:"source"`
	Observed bool     `json:"observed"`
	Probed   bool     `json:"probed"`
	Caveats  []string `json:"caveats"`

	Wall      string   `json:"wall,omitempty"`
	Network   string   `json:"network,omitempty"` // sinkhole or open
	Limits    []string `json:"limits,omitempty"`
	Linger    float64  `json:"linger_seconds,omitempty"` // how long it was watched after its list
	Protocol  string   `json:"protocol,omitempty"`
	Supplied  []string `json:"supplied"`  // what belljar added to get it running
	StandIns  []string `json:"stand_ins"` // programs replaced by recording stand-ins
	Exercised int      `json:"exercised"` // tools that succeeded, or had an effect

	// These are for a skill, a plugin or a hook.
	Files       int `json:"files,omitempty"`
	Commands    int `json:"commands,omitempty"`
	CommandsRun int `json:"commands_run,omitempty"`
}

// Context is what a server's surface costs in every request to a model.
type Context struct {
	Tokens          int     `json:"tokens"`
	Price           float64 `json:"price_per_request"` // US dollars
	PricePerMillion float64 `json:"price_per_million"`
}

// Artifact identifies the code that was scanned.
type Artifact struct {
	Ecosystem    evidence.Ecosystem `json:"ecosystem,omitempty"`
	Name         string             `json:"name,omitempty"`
	Version      string             `json:"version,omitempty"`
	Digest       string             `json:"digest,omitempty"`
	Dependencies int                `json:"dependencies"`
}

// Drift is how a server differs from its pin, or from its previous scan.
type Drift struct {
	Against string `json:"against"`
	Summary string `json:"summary"`
	Notable bool   `json:"-"`
}

// Tool sets what a tool declares against what it was seen to do.
type Tool struct {
	Name        string                `json:"name"`
	Description string                `json:"description"` // its start
	Tokens      int                   `json:"tokens"`
	Exercised   bool                  `json:"exercised"`
	Declared    []evidence.Capability `json:"declared"`
	InSource    []evidence.Capability `json:"in_source"`
	Observed    []evidence.Capability `json:"observed"`
	Undeclared  []evidence.Capability `json:"undeclared"` // observed, but neither declared nor implied by what is
	Unobserved  []evidence.Capability `json:"unobserved"` // declared, but not observed though it was exercised
	Reasons     []Reason              `json:"reasons"`
}

// Reason says why a tool has a capability.
type Reason struct {
	Capability evidence.Capability `json:"capability"`
	Basis      string              `json:"basis"` // declared, source or observed
	Text       string              `json:"text"`
}

// Detail is what renderers need beyond the contract. It differs between runs
// and machines, so it stays out of the JSON report.
type Detail struct {
	Named bool `json:"named,omitempty"`
	// Previous compares an unpinned server with its last scan.
	Previous *Drift `json:"-"`
	// Home is the file that stands for the server in SARIF, and Code the folder
	// of its source. Both are relative to the working folder, or empty.
	Home Place  `json:"home"`
	Code string `json:"code,omitempty"`

	Witnesses []evidence.Witness `json:"witnesses,omitempty"`
	Timeline  []Phase            `json:"timeline,omitempty"`
	Policy    string             `json:"policy,omitempty"` // the least policy, as TOML

	// Day is when it was scanned, as 2026-01-31, and Request the command that scans it again.
	Day     string   `json:"day,omitempty"`
	Request *Request `json:"request,omitempty"`

	Reused bool   `json:"reused,omitempty"` // unchanged code was not run again
	Change string `json:"change,omitempty"` // since a fleet's last round
}

// Place is a line of a file in the user's repository.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// ExitCode is 2 where the job could not be done, 1 where a finding is at or
// above failOn, and else 0. An empty failOn means never.
func (r *Report) ExitCode(failOn evidence.Severity) int {
	if r.Fleet != nil && r.Fleet.Pending > 0 {
		return 2
	}
	code := 0
	for i := range r.Servers {
		code = max(code, r.Servers[i].ExitCode(failOn))
	}
	return code
}

// ExitCode is the exit code of a report that holds only this server.
func (s *Server) ExitCode(failOn evidence.Severity) int {
	if s.unfinished() {
		return 2
	}
	if failOn.Rank() > 0 && s.Worst().Rank() >= failOn.Rank() {
		return 1
	}
	return 0
}

func (s *Server) unfinished() bool {
	return s.Status != evidence.Scanned && (s.Status != evidence.Skipped || s.Detail.Named)
}

// Worst returns the severity of the worst finding that the user has not accepted, if any.
func (s *Server) Worst() evidence.Severity {
	var worst evidence.Severity
	for _, f := range s.Findings {
		if f.Suppressed == nil && f.Severity.Rank() > worst.Rank() {
			worst = f.Severity
		}
	}
	return worst
}
