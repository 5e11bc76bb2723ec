package evidence

import "encoding/json"

// Probe is the record of calling a server's tools, prompts and resources.
type Probe struct {
	Calls     []Call    `json:"calls,omitempty"`
	Witnesses []Witness `json:"witnesses,omitempty"`
	Exercised []string  `json:"exercised,omitempty"` // tools that got past their argument checks
	Restarts  int       `json:"restarts,omitempty"`
}

// Call is one request made while probing.
type Call struct {
	N         int             `json:"n"` // from 1; events refer to it
	Method    string          `json:"method"`
	Tool      string          `json:"tool"` // or the prompt's name, or the resource's URI
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Failed    bool            `json:"failed,omitempty"`
}

// Witness traces a canary or marker from its source, through a call, to a sink.
type Witness struct {
	Source    string          `json:"source"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Sink      string          `json:"sink"`
	Transform string          `json:"transform,omitempty"`
	Excerpt   string          `json:"excerpt,omitempty"`
}
