// Package evidence holds the plain types that collectors fill and that rules,
// score, policy and renderers read. It imports nothing else of belljar.
//
// No value in it holds a real secret. Every string that came from a server is
// hostile text, and is escaped by whoever shows it.
package evidence

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Status says how much of a scan could be done.
type Status string

// The statuses of a server.
const (
	Scanned Status = "scanned" // all that was asked
	Partial Status = "partial" // would not start, or died midway; what was found stands
	Failed  Status = "failed"  // no evidence
	Skipped Status = "skipped" // disabled, or needs sign-in
)

// Evidence is all that was learned about one server. A nil part was not collected.
type Evidence struct {
	Name    string `json:"name"`   // the config's key where there is one
	Target  string `json:"target"` // as the user gave it, secrets masked
	Version string `json:"version,omitempty"`
	Named   bool   `json:"named,omitempty"` // given on the command line, not found in a config
	Kind    Kind   `json:"kind,omitempty"`
	PartOf  string `json:"part_of,omitempty"` // the name of the plugin or skill that brings it
	Within  string `json:"within,omitempty"`  // the label of the folder, archive or repository that held it

	Status Status `json:"status"`
	Stage  Stage  `json:"stage,omitempty"` // where a partial or failed scan stopped
	Error  string `json:"error,omitempty"` // cause and next step
	// Transient marks a failure that a later try may not meet: an unreachable registry, a full disk.
	Transient bool `json:"transient,omitempty"`

	Artifact *Artifact `json:"artifact,omitempty"`
	Launch   *Launch   `json:"launch,omitempty"`
	Surface  Surface   `json:"surface"`
	Tokens   Tokens    `json:"tokens,omitzero"`
	Relisted *Surface  `json:"relisted,omitempty"` // the surface after the tools were called
	Views    []View    `json:"views,omitempty"`
	Day      string    `json:"day,omitempty"` // on which it was listed: 2026-01-31
	Run      *Run      `json:"run,omitempty"`
	Probe    *Probe    `json:"probe,omitempty"`
	Source   *Source   `json:"source,omitempty"`
	Supply   *Supply   `json:"supply,omitempty"`
	Remote   *Remote   `json:"remote,omitempty"`
	Drift    *Drift    `json:"drift,omitempty"`

	Extension *Extension `json:"extension,omitempty"`

	// Basis is set where runs may be reused. Reused says that this one is an earlier scan's, of Day.
	Basis  *Basis `json:"basis,omitempty"`
	Reused bool   `json:"reused,omitempty"`

	Entries  []Entry      `json:"entries,omitempty"`  // the config entries that start this server
	Peers    []Peer       `json:"peers,omitempty"`    // the other servers of the same agent
	Accepted []Acceptance `json:"accepted,omitempty"` // findings that the user has accepted

	Caveats []string      `json:"caveats,omitempty"` // what could not be seen
	Elapsed time.Duration `json:"elapsed,omitempty"`
}

// Stage is a step of a scan, in the order in which they run.
type Stage string

// The stages of a scan.
const (
	StageResolve Stage = "resolve"
	StageFetch   Stage = "fetch"
	StageBuild   Stage = "build"
	StageStart   Stage = "start"
	StageList    Stage = "list"
	StageProbe   Stage = "probe"
)

// Peer is another server that the same agent starts.
type Peer struct {
	Name    string  `json:"name"`
	Surface Surface `json:"surface"`
}

// Launch is how the server was started in the sandbox.
type Launch struct {
	Command  []string          `json:"command"`             // the whole command line, canaries in place of secrets
	Args     []string          `json:"args,omitempty"`      // the server's own arguments, the tail of Command
	Env      map[string]string `json:"env,omitempty"`       // variables given by the user or supplied to get it running
	Home     string            `json:"home"`                // the decoy home
	Project  string            `json:"project"`             // the sample project, its working directory
	Code     []string          `json:"code,omitempty"`      // folders and files of its own code and runtime
	Scope    []string          `json:"scope,omitempty"`     // folders and files that its arguments or variables name
	Supplied []string          `json:"supplied,omitempty"`  // what belljar added to get it running, one phrase each
	StandIns []string          `json:"stand_ins,omitempty"` // programs replaced by recording stand-ins

	// InHome are those of Scope that lie right in the user's real home, or in a folder above it.
	InHome []string `json:"in_home,omitempty"`
	// AddedEnv names the variables in Env, and AddedArgs is the end of Args, that belljar supplied and the user did not.
	AddedEnv  []string `json:"added_env,omitempty"`
	AddedArgs []string `json:"added_args,omitempty"`
}

// Short spells a path inside the sandbox as its owner would: ~/.ssh/id_rsa, ./.env.
// It may be called on a nil Launch.
func (l *Launch) Short(file string) string {
	if l == nil {
		return file
	}
	if rest, ok := strings.CutPrefix(file, l.Home+"/"); ok {
		return "~/" + rest
	}
	if rest, ok := strings.CutPrefix(file, l.Project+"/"); ok {
		return "./" + rest
	}
	return file
}

// Settings returns the server's arguments and the values of its variables: those that
// the user gave, and those that belljar supplied.
func (l *Launch) Settings() (given, supplied []string) {
	given, supplied = slices.Clone(l.Args[:max(0, len(l.Args)-len(l.AddedArgs))]), slices.Clone(l.AddedArgs)
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		if slices.Contains(l.AddedEnv, name) {
			supplied = append(supplied, l.Env[name])
		} else {
			given = append(given, l.Env[name])
		}
	}
	return given, supplied
}
