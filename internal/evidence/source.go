package evidence

// Source is what reading a server's code showed.
type Source struct {
	Languages []string `json:"languages,omitempty"`
	Files     int      `json:"files"`
	Tools     []Tool   `json:"tools,omitempty"` // registrations found in the code
	Sinks     []Sink   `json:"sinks,omitempty"`
	Variables []string `json:"variables,omitempty"` // environment variables that the code reads
	Hosts     []string `json:"hosts,omitempty"`     // hosts that the code names
	Programs  []string `json:"programs,omitempty"`  // programs that the code starts by name
	Readme    string   `json:"-"`
	Caveats   []string `json:"caveats,omitempty"`
}

// SinkKind is a kind of dangerous operation in source code.
type SinkKind string

// The kinds of sink.
const (
	SinkShell       SinkKind = "shell"
	SinkProcess     SinkKind = "process"
	SinkEval        SinkKind = "eval"
	SinkFileRead    SinkKind = "file_read"
	SinkFileWrite   SinkKind = "file_write"
	SinkNetwork     SinkKind = "network"
	SinkDeserialise SinkKind = "deserialise"
	SinkCredential  SinkKind = "credential_path"
	SinkObfuscated  SinkKind = "obfuscated"
	SinkSecret      SinkKind = "hardcoded_secret"
)

// Sink is one dangerous call in the code.
type Sink struct {
	Kind    SinkKind `json:"kind"`
	Callee  string   `json:"callee"` // with imports and aliases resolved: child_process.exec
	File    string   `json:"file"`   // relative to the code's root
	Line    int      `json:"line"`
	Text    string   `json:"text"`
	Shipped bool     `json:"shipped"`        // not a test or an example
	Tool    string   `json:"tool,omitempty"` // the tool whose handler reaches it
	Path    []string `json:"path,omitempty"` // the steps by which that tool's argument reaches it
}
