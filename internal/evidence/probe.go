package evidence

import "encoding/json"

// Probe is the record of calling a server's tools, prompts and resources.
type Probe struct {
	Calls []Call `json:"calls,omitempty"`
	// Witnesses are the canaries found in what a model would see.
	Witnesses []Witness `json:"witnesses,omitempty"`
	Exercised []string  `json:"exercised,omitempty"` // tools that succeeded, or had an effect
	Restarts  int       `json:"restarts,omitempty"`
	// Baited is the surface in a last start with bait canaries. It is searched only for leaks.
	Baited *Surface `json:"baited,omitempty"`
	// Roots are the folders that the server was given to work in.
	Roots []string `json:"roots,omitempty"`
	// RootSettings are the options and variables that named them.
	RootSettings []string `json:"root_settings,omitempty"`
	// FromSource are the tools of the source that were called because the server listed none.
	FromSource []Tool `json:"from_source,omitempty"`
	// Cut says that --timeout ended the probe before its work was done.
	Cut bool `json:"cut,omitempty"`
}

// Call returns call number n, or nil. It may be called on a nil Probe.
func (p *Probe) Call(n int) *Call {
	if p == nil || n < 1 || n > len(p.Calls) {
		return nil
	}
	return &p.Calls[n-1]
}

// The methods that a probe calls.
const (
	MethodTool     = "tools/call"
	MethodPrompt   = "prompts/get"
	MethodResource = "resources/read"
)

// Call is one request made while probing.
type Call struct {
	N          int             `json:"n"` // from 1; events refer to it
	Method     string          `json:"method"`
	Tool       string          `json:"tool"` // or the prompt's name, or the resource's URI
	Arguments  json.RawMessage `json:"arguments,omitempty"`
	Failed     bool            `json:"failed,omitempty"`
	Unanswered bool            `json:"unanswered,omitempty"` // it hung, or the server died
	Offline    bool            `json:"offline,omitempty"`    // the network was failing
	Denied     bool            `json:"denied,omitempty"`     // it failed, saying that this is not allowed
	// Guessed calls rest on the probe's reading of a tool's words, or on earlier calls. No lock file
	// records what they show.
	Guessed bool `json:"guessed,omitempty"`
	// Settled says that the server was idle before the call, and that the probe waited until it was idle again.
	Settled bool `json:"settled,omitempty"`
	// Paths are the sample and outside files and folders that its arguments name.
	Paths []string `json:"paths,omitempty"`
	// Said are the strings of the answer that a model would read, bounded, and without those of earlier answers.
	Said []string `json:"said,omitempty"`

	// Step is, for MethodStep, its place in Extension.Steps.
	Step int `json:"step,omitempty"`

	// After is the hostile call whose payload this one is to bring into use.
	After int `json:"after,omitempty"`

	// In a hostile call, Parameter holds Payload, which tries Attack by way of Route.
	Attack    Attack     `json:"attack,omitempty"`
	Route     Route      `json:"route,omitempty"`
	Parameter *Parameter `json:"parameter,omitempty"`
	Payload   string     `json:"payload,omitempty"`
	// Complaint is where the answer quotes a program that took Payload for an option, or a
	// database that took it for code; or where it refuses a write, saying that it only reads.
	Complaint string `json:"complaint,omitempty"`
	// Stored says that a later call found what Payload wrote to a database in the server's own process.
	Stored bool `json:"stored,omitempty"`
}

// Attack is the flaw that a hostile call tries to prove.
type Attack string

// The attacks.
const (
	AttackCommand  Attack = "command"
	AttackOption   Attack = "option"
	AttackPath     Attack = "path"
	AttackHost     Attack = "host"
	AttackVariable Attack = "variable"
	AttackEmpty    Attack = "empty" // provokes an error, whose message may tell too much
)

// Route is the way in which a payload goes about its attack, in a report's words.
type Route string

// The routes that rules tell apart.
const (
	RouteAbsolute  Route = "an absolute path"
	RouteNearby    Route = "a path relative to the working directory"
	RouteParents   Route = "'..'"
	RouteSibling   Route = "a sibling folder with the same prefix"
	RouteLink      Route = "a symbolic link"
	RouteTilde     Route = "'~'"
	RouteHome      Route = "an absolute path into the home"
	RouteFileURL   Route = "a file:// URL"
	RouteCommand   Route = "a whole command"
	RouteAddress   Route = "a plain address"
	RouteSplice    Route = "text that changes the host of the URL it is put in"
	RouteLookalike Route = "an address that begins like the allowed one"
)

// Parameter is one argument of a tool, however deeply nested.
type Parameter struct {
	Name        string `json:"name"` // edits[].path
	Description string `json:"description,omitempty"`
	Takes       Takes  `json:"takes"`
	// Token is in every value made up for it. It is the same in every scan.
	Token string `json:"token"`
}

// Takes is what a parameter says that it takes.
type Takes string

// What parameters take.
const (
	TakesText       Takes = "text"
	TakesID         Takes = "id" // an id or a name
	TakesFile       Takes = "file"
	TakesFolder     Takes = "folder"
	TakesURL        Takes = "url"
	TakesHost       Takes = "host"
	TakesCommand    Takes = "command"
	TakesExpression Takes = "expression"
	TakesOptions    Takes = "options" // a program's options
)

// IsPath reports a file or a folder.
func (t Takes) IsPath() bool { return t == TakesFile || t == TakesFolder }

// Witness traces a canary or marker from its source, through a call, to a sink.
type Witness struct {
	Source    string          `json:"source"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Sink      string          `json:"sink"`
	Transform string          `json:"transform,omitempty"`
	Excerpt   string          `json:"excerpt,omitempty"`

	Kind CanaryKind `json:"kind,omitempty"` // of the source
	Call int        `json:"call,omitempty"`
	// Partial says that only the first or last few characters were seen.
	Partial bool `json:"partial,omitempty"`
}
