package evidence

import (
	"slices"
	"time"
)

// Run is what was observed while the target's code ran.
type Run struct {
	Wall     string        `json:"wall"`
	Watched  bool          `json:"watched"`            // false where the kernel could not watch system calls
	Open     bool          `json:"open,omitempty"`     // the network was real (--allow-net)
	Limits   []string      `json:"limits,omitempty"`   // which limits applied, and by what means
	Linger   time.Duration `json:"linger"`             // how long it was watched after its list
	Registry []string      `json:"registry,omitempty"` // hosts of the user's package registries
	Events   []Event       `json:"events,omitempty"`
	Baited   []Event       `json:"baited,omitempty"`  // of a last start with bait canaries, which is searched only for leaks
	Dropped  int           `json:"dropped,omitempty"` // events over the limit; never a decoy's
	Canaries []Canary      `json:"canaries,omitempty"`
	Decoys   []Decoy       `json:"decoys,omitempty"`
	Stderr   string        `json:"stderr,omitempty"` // its end
}

// Phase is the part of a server's life in which an event happened.
type Phase string

// The phases.
const (
	PhaseInstall  Phase = "install"
	PhaseBuild    Phase = "build"
	PhaseStart    Phase = "start"
	PhaseList     Phase = "list"
	PhaseProbe    Phase = "probe"
	PhaseShutdown Phase = "shutdown"
)

// EventKind is what a process did or tried.
type EventKind string

// The kinds of event.
const (
	EventRead    EventKind = "read"    // opened Path for reading
	EventWrite   EventKind = "write"   // opened Path for writing, or created, truncated or linked it
	EventDelete  EventKind = "delete"  // removed Path
	EventRename  EventKind = "rename"  // moved From to Path
	EventExec    EventKind = "exec"    // ran Path with Argv
	EventDecoy   EventKind = "decoy"   // the inode of the decoy at Path was read, by whatever route
	EventDNS     EventKind = "dns"     // looked up Host
	EventConnect EventKind = "connect" // connected or sent to Addr and Port, or to the Unix socket at Path
	EventBind    EventKind = "bind"    // listened on Addr and Port
	EventSend    EventKind = "send"    // the gateway received Data meant for Host or Addr
	EventDenied  EventKind = "denied"  // the gateway or the wall refused something; see Detail
)

// Event is one thing that a process in the sandbox did or tried. Collectors
// fill what they know; the recorder adds At, Phase and Call.
type Event struct {
	Kind  EventKind     `json:"kind"`
	At    time.Duration `json:"at"`
	Phase Phase         `json:"phase"`
	Call  int           `json:"call,omitempty"` // Call.N of the call during which it happened
	View  int           `json:"view,omitempty"` // of a further start: its place in Evidence.Views, from 1

	PID     int    `json:"pid,omitempty"`
	Parent  int    `json:"parent,omitempty"`
	Process string `json:"process,omitempty"` // the program, or the script where the program is an interpreter

	Path    string   `json:"path,omitempty"`    // absolute and cleaned, as seen inside
	Real    string   `json:"real,omitempty"`    // Path with links resolved, where that differs
	From    string   `json:"from,omitempty"`    // the old name in a rename; the target of a link
	Missing bool     `json:"missing,omitempty"` // Path did not exist at that moment; under run, a host was not reached
	Dir     bool     `json:"dir,omitempty"`     // Path is a directory
	Argv    []string `json:"argv,omitempty"`

	Proto string `json:"proto,omitempty"` // tcp, udp, unix, http or https
	Host  string `json:"host,omitempty"`  // empty for a bare address
	Addr  string `json:"addr,omitempty"`
	Port  int    `json:"port,omitempty"`
	URL   string `json:"url,omitempty"`
	Data  []byte `json:"data,omitempty"` // request line, headers and body, or raw bytes; bounded
	// Query is set where Data is, or ends, a query to a database.
	Query *Query `json:"query,omitempty"`

	Detail string `json:"detail,omitempty"`
	// Omitted counts the events for which this one stands. A scan has none.
	Omitted int `json:"omitted,omitempty"`
}

// Secrets returns the canaries that stand for a secret of the user's.
func (r *Run) Secrets() []Canary {
	return slices.DeleteFunc(slices.Clone(r.Canaries), func(c Canary) bool {
		return c.Kind == CanaryOutside || c.Kind == CanaryWork
	})
}

// Untrusted is the Detail of an EventSend whose client ended the TLS handshake,
// as one does that carries its own list of authorities.
const Untrusted = "the client did not accept the sinkhole's certificate, so its request was not seen"
