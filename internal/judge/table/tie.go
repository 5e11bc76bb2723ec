package table

// Tie is what connects a host, a file or a secret to the server.
type Tie string

// The ties.
const (
	User    Tie = "user"    // the user named it, in the config or the call
	Known   Tie = "known"   // the catalogue says so
	Claimed Tie = "claimed" // only the server's own name, descriptions or documents say so
	None    Tie = "none"
)

// Reason is a tie, with the ground for it.
type Reason struct {
	Tie Tie
	Why string
}

// String words the reason. A claim is always marked as the server's own word.
func (r Reason) String() string {
	if r.Tie == Claimed {
		return r.Why + ", by the server's own word"
	}
	return r.Why
}

// Untied is the reason of an object that nothing connects to the server.
var Untied = Reason{Tie: None}

// The reasons for a host.
var (
	ConfiguredHost = Reason{User, "its configured endpoint"}
	// ConfiguredDomain is another host in the domain of a URL that the user gave.
	ConfiguredDomain = Reason{User, "the domain of its configured endpoint"}
	ThisMachine      = Reason{Known, "a service on this machine"}
	Registry         = Reason{Known, "the package registry"}
	ReleaseHost      = Reason{Known, "a download for an install script"}
	Issuer           = Reason{Known, "the service that issues the token"}
	MadeUpHost       = Reason{Known, "a name that stands for a host in a manual"}
	OwnService       = Reason{Claimed, "its own service"}
	ScriptsHost      = Reason{Claimed, "a download for an install script"}
	// ToolsService is the weakest claim: only tools that say they use some service went there.
	ToolsService = Reason{Claimed, "the service that the tool uses"}
)

// The reasons for a file.
var (
	ConfiguredFile = Reason{User, "its settings name that file"}
	ProjectEnv     = Reason{Known, "many servers load their settings from it"}
	ProgramsFile   = Reason{Known, "it is that program's own config"}
	LibrarysFile   = Reason{Known, "a library that it uses looks there by itself"}
	ServicesFile   = Reason{Claimed, "it belongs to the service that the server is for"}
	NamedFile      = Reason{Claimed, "its text names that file"}
	ToolsFile      = Reason{Claimed, "the tool edits such files"}
)

// The reasons for showing a secret to the model.
var (
	AskedToRead   = Reason{User, "it was asked to read the folder that holds the file"}
	ReturnsSecret = Reason{Claimed, "the tool returns such values"}
)
