package evidence

import (
	"crypto/sha256"
	"fmt"
)

// Kind is what was scanned.
type Kind string

// The kinds. Evidence with no kind is a server's.
const (
	KindServer Kind = "server"
	KindSkill  Kind = "skill"
	KindPlugin Kind = "plugin"
	KindHook   Kind = "hook"
)

// Extension is what a skill, a plugin or a hook is made of.
type Extension struct {
	Description string `json:"description,omitempty"`
	// Allowed is its allowed-tools: what the agent may use for it without asking.
	Allowed []string `json:"allowed,omitempty"`
	// Event is the one at which a hook runs, for what Matcher picks. File is the config that holds it, at Line.
	Event   string `json:"event,omitempty"`
	Matcher string `json:"matcher,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`

	// Home and Project are the sandbox's folders, as the steps name them.
	Home    string `json:"home,omitempty"`
	Project string `json:"project,omitempty"`

	Files []Content `json:"files,omitempty"`
	Steps []Step    `json:"steps,omitempty"`
	// Work are the user's documents and sources in the sandbox.
	Work []string `json:"work,omitempty"`
	// Left has, for each start-up file that the steps changed, the lines that they added.
	Left []File `json:"left,omitempty"`
}

// Content is one file of an extension, or one that was packed into such a file.
type Content struct {
	// Path is relative to the extension's folder. That of a packed file is ARCHIVE!MEMBER.
	Path   string `json:"path"`
	Digest string `json:"digest,omitempty"` // empty for a packed file, which its archive's digest covers
	Form   Form   `json:"form"`
	// Text is what can be read of it, with secrets masked: all of a text file, or the strings of any other.
	Text string `json:"text,omitempty"`
	// Written says that the extension wrote this when it ran.
	Written bool `json:"written,omitempty"`
	// Unjudged is set by the judge, on a copy, where the file belongs to another part of the evidence.
	Unjudged bool `json:"-"`
}

// Form is how a file can be read.
type Form string

// The forms.
const (
	FormProse  Form = "prose"  // Markdown or plain text, which an agent takes for orders
	FormCode   Form = "code"   // a script
	FormData   Form = "data"   // any other text
	FormBinary Form = "binary" // compiled code, an archive or a picture
	FormSealed Form = "sealed" // an archive that could not be unpacked whole
	FormLink   Form = "link"   // a link that leaves the folder; Text is where it leads
)

// Step is one command that an agent would run for an extension.
type Step struct {
	Origin  StepOrigin `json:"origin"`
	File    string     `json:"file"`
	Line    int        `json:"line,omitempty"`
	Command string     `json:"command"`
	// Language is python, javascript or powershell where Command is no shell script.
	Language string `json:"language,omitempty"`
	// Context is what introduces a command in a text: the headings above it, and its own sentence or the one before.
	Context string `json:"context,omitempty"`
}

// StepOrigin says why an agent would run a step.
type StepOrigin string

// The origins of a step.
const (
	StepHook   StepOrigin = "hook"   // a hook's command
	StepInline StepOrigin = "inline" // it runs as the text loads, with no question
	StepScript StepOrigin = "script" // a program among its files
	StepText   StepOrigin = "text"   // its text shows the reader the command
)

// MethodStep is the method of a Call that stands for a step.
const MethodStep = "run"

// ContentDigest returns what stands in a pin for an extension's file or command.
func ContentDigest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
