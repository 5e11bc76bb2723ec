// Package sandbox turns a Spec into a confined process. The walls that do so
// live in the packages below it; package walls chooses among them.
package sandbox

import (
	"os"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/gateway"
)

// Spec says what a confined process may see and do. Apart from Streams it is
// plain data, so that it can cross into a container.
//
// Every sandbox also gets the system's programs and libraries, a few named
// files of /etc, a minimal /dev, its own /proc and a throwaway /tmp.
type Spec struct {
	Command []string // Command[0] is looked up inside, in Env's PATH
	Dir     string
	Env     []string // the whole environment
	Home    string   // the user's home in /etc/passwd; throwaway unless it is mounted

	// Root is a folder, such as an unpacked image, that is shown read-only in
	// place of this machine's programs and libraries.
	Root string
	// Image does the same with an image of a container engine's. It needs Features.EngineImages.
	Image string

	Mounts []Mount         // applied shallowest first
	Files  []evidence.File // created in throwaway, writable storage, with their parents
	Decoys []string        // those of Files whose reading raises an EventDecoy
	Keep   []string        // throwaway folders whose files are handed to Kept

	// Rules decide each of the command's file calls as it is made. They need
	// Features.FileRules, and take the place of Watch and Reserved.
	Rules *filerule.Rules
	// Reserved are paths, free of links, that the command may not create. No mount
	// can forbid a name, so the watcher does, where it can: a thread that races it gets past.
	// The last name of each may hold a *.
	Reserved []string

	Limits  Limits
	Network gateway.Config
	Watch   bool // record system calls, where the kernel allows it
	Account bool // emit what the command has touched; see BeforeCall
	Nested  bool // allow nested namespaces, from which a browser builds its own sandbox
	// UnixSockets keeps Unix sockets working beside a Live or Writable mount on a
	// kernel whose Landlock cannot tell the command's own from others. Nested implies it.
	UnixSockets bool

	Streams `json:"-"`
}

// BeforeCall is the Detail of the events that BeginCall brings out.
//
// With Spec.Account, each BeginCall and Sync, and the command's end, emit what was touched since the last: an EventSend
// without Data for each host to which something went, and, under Rules, an EventRead or EventWrite for each file of a
// grant. Past a bound, one EventRead with no Path stands for the rest, which Omitted counts.
const BeforeCall = "before the call"

// Streams connect a sandbox to its caller.
type Streams struct {
	// The caller closes its copies after Start. A nil file is /dev/null.
	Stdin, Stdout, Stderr *os.File
	// Emit receives each event, possibly from several goroutines. It may be nil.
	Emit func(evidence.Event)
	// Kept receives, before Done, the files and folders that lay in Spec.Keep at the end, parents first.
	// Links are left out, and so is what passes 4 MiB a file, or 16 MiB or 4,096 entries a folder.
	Kept func([]evidence.File)
}

// Mount shows a file or folder of this machine inside the sandbox.
type Mount struct {
	Source string
	Target string // defaults to Source
	Mode   MountMode
	// Live marks a ReadOnly mount as the user's own data, not code: it follows
	// changes outside, is never copied, and reading it is recorded.
	Live bool
}

// MountMode is how a Mount may be used.
type MountMode int

// The mount modes.
const (
	// ReadOnly can be read inside even where only the caller can read it outside.
	ReadOnly MountMode = iota
	// Scratch is a writable folder of belljar's own. It counts against
	// Limits.Disk, and the caller can read, move and remove what was written.
	Scratch
	// Writable is the user's own folder, written as the user.
	Writable
	// Masked hides Target, if it exists, behind an empty file or folder; Source
	// is unused. In a Live or Writable mount, replacing the file from outside
	// lifts the mask. With Live, a masked file is a device that cannot be opened.
	Masked
)

// Limits bound the whole process tree. Zero means no limit.
type Limits struct {
	Memory    int64 // bytes
	Disk      int64 // bytes of throwaway and scratch storage
	FileSize  int64 // bytes
	OpenFiles int
	Processes int // threads included
	CPU       time.Duration
	Wall      time.Duration
}

// MaxEntries bounds a read-only folder to which a Spec adds a name: it is then mounted entry by entry.
const MaxEntries = 1500
