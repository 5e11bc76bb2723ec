package evidence

// Source is what reading a server's code showed.
type Source struct {
	Languages []string `json:"languages,omitempty"`
	Files     int      `json:"files"`
	Tools     []Tool   `json:"tools,omitempty"`    // registrations found in the code
	Optional  []Tool   `json:"optional,omitempty"` // tools in the code that a default start does not seem to offer
	Sinks     []Sink   `json:"sinks,omitempty"`
	Variables []string `json:"variables,omitempty"` // environment variables that the code reads
	Hosts     []string `json:"hosts,omitempty"`     // hosts that the code names
	Programs  []string `json:"programs,omitempty"`  // programs that the code starts by name
	Markers   []string `json:"markers,omitempty"`   // files whose presence in a folder the code tests
	Readme    string   `json:"readme,omitempty"`
	Caveats   []string `json:"caveats,omitempty"`

	Replies []Reply `json:"replies,omitempty"` // what the code reads of the replies to its requests

	AsksClient bool `json:"asks_client,omitempty"` // the code names a call for sampling or elicitation

	// Signs says that the server's own code makes a keyed hash, a signature or a cipher, for
	// which it may need a real secret.
	Signs bool `json:"signs,omitempty"`
	// OwnTLS says that it can skip the check of a host's certificate, or show one of its own.
	OwnTLS bool `json:"own_tls,omitempty"`

	// Prose are the strings of the server's own code that are made of sentences.
	Prose []Literal `json:"prose,omitempty"`
}

// Literal is a string in the code.
type Literal struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Text   string `json:"text"`             // with … for each part that is computed
	Listed bool   `json:"listed,omitempty"` // it stands in a list of several items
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
	SinkEnvironment SinkKind = "environment_sent" // the whole environment goes into a request
	SinkRemoteCode  SinkKind = "remote_code"      // a download is run as code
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

	Vendored bool   `json:"vendored,omitempty"` // in a library that was copied or bundled in
	Bundled  bool   `json:"bundled,omitempty"`  // in a bundle that does not say whose code is whose
	Argument string `json:"argument,omitempty"` // the argument at the start of Path, where it could be told
	Checked  bool   `json:"checked,omitempty"`  // the code tests, rewrites or may replace that argument on the way
	Store    string `json:"store,omitempty"`    // the credential store that is read, relative to the home
	SentAt   string `json:"sent_at,omitempty"`  // file:line of the request that carries what was read
	Host     string `json:"host,omitempty"`     // where that request goes, if the code names it
}
