// Package initproc is a sandbox's init: belljar itself, started again behind the
// wall. It builds what the wall has not, gives up every privilege and starts
// the command.
//
// Importing the package is all that a binary needs to act as init. It imports
// little, and nothing that uses the network, so that Go initialises it, and it
// takes over, before most heavy packages are reached.
package initproc

import (
	"io/fs"

	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/view"
)

// Plan is all that init is told.
type Plan struct {
	Steps []Step // the mounts, unless the wall has made them
	// Hostname is set where Steps are given.
	Hostname string
	// Unnamed has init hide its name, by which a watched command would know that it is.
	Unnamed bool
	// ReadOnly paths are remounted so, since uid 0 could change them even without capabilities.
	ReadOnly []string

	Command []string
	Dir     string
	Env     []string

	// RunAs holds the uid and gid for the command, when init is root and the command must not be.
	RunAs    []int
	Limits   []Rlimit
	Writable []string        // where Landlock allows changes
	Sockets  []string        // outside Unix sockets that were mounted by name
	Rules    *filerule.Rules // if set, init answers the listener itself
	View     *view.Plan      // if set, there are no namespaces, and init answers the listener in their place
	Nested   bool
	Landlock int    // the version to use
	Filter   []byte // the seccomp program that denies system calls
}

// StepKind is what a Step puts at its target.
type StepKind int

// The kinds of step.
const (
	Tmpfs  StepKind = iota // empty storage of Size bytes
	Folder                 // an empty folder
	Link                   // a symbolic link to Source
	Bind                   // this machine's Source
	Blank                  // an empty, read-only file
	Proc                   // the sandbox's own /proc
	Device                 // this machine's device at Source
	Seal                   // nothing new: the Tmpfs there becomes read-only
)

// Step is one step in building a sandbox's file system. The first is a Tmpfs
// at the root, and parents come before their children.
type Step struct {
	Kind     StepKind
	Target   string
	Source   string `json:",omitempty"`
	Writable bool   `json:",omitempty"`
	File     bool   `json:",omitempty"` // Source is not a folder
	Size     int64  `json:",omitempty"`
}

// File is a file, folder or link that init creates once the mounts are made.
type File struct {
	Path string
	Mode fs.FileMode
	Data []byte `json:",omitempty"`
	Link string `json:",omitempty"`
}

// Rlimit is one resource limit.
type Rlimit struct {
	Resource int
	Value    uint64
}

// Kind names a Message.
type Kind int

// The messages, in the order of a sandbox's life.
const (
	Hello     Kind = iota + 1 // to an early init, with Stock and for root a User; back with the sockets
	Build                     // to init, with the Plan and the Files
	Built                     // from init, with its root folder
	Socket                    // to init, with Socket; back with the socket, or an Errno
	Start                     // to init, with the command's three streams, and Notify if it is watched; with a View, also its line
	Listener                  // from init, with the seccomp listener, or an Error
	Started                   // from init
	Signal                    // to init, with Signal
	Restrict                  // to init, with the Steps of a Plan; back with any Error
	Refused                   // from init, with the Paths of one file, and the reason in Error
	BeginCall                 // to init, with Paths, and back
	Sync                      // to init, and back
	Ports                     // to an init with a View, and back with Ports
	End                       // to an init with a View, whose storage the supervisor will remove
	Exited                    // from init, with Status and Peak
	Failed                    // from init, in place of Built or Started
)

// Message passes between init and the supervisor.
type Message struct {
	Kind   Kind
	Plan   *Plan       `json:",omitempty"`
	User   []int       `json:",omitempty"` // uid and gid
	Stock  [][3]int    `json:",omitempty"` // several of what Socket is
	Socket []int       `json:",omitempty"` // domain, type and protocol
	Notify []byte      `json:",omitempty"` // the seccomp program that notifies the watcher
	Paths  []string    `json:",omitempty"`
	Ports  map[int]int `json:",omitempty"`
	Signal int         `json:",omitempty"`
	Status uint32      `json:",omitempty"` // as wait gives it
	Peak   int64       `json:",omitempty"` // bytes resident in the largest process that has ended
	Errno  int         `json:",omitempty"`
	Error  string      `json:",omitempty"`

	Touched *filerule.Touched `json:",omitempty"` // since the last that had it: in init's BeginCall, Sync and Exited

	Files  []File `json:"-"` // packed after the rest: JSON is too slow for them
	FDs    []int  `json:"-"` // descriptors that travel with it
	Sender int    `json:"-"` // the sender's process id as the receiver sees it, with SO_PASSCRED
}
