package target

import (
	"cmp"

	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// Hook is a command that an agent or an editor runs by itself, at an event.
const Hook Kind = "hook"

// Trigger says when a hook runs, and what it then does. One of Command, URL and Prompt is set.
type Trigger struct {
	Agent   string // as the catalogue names it
	Event   string // as the agent names it
	Matcher string // the tools, or the like, to which the event is limited
	File    string // the config that holds it
	Line    int
	In      string `json:",omitzero"` // the folder in which the command starts, if not the project

	Command string // a shell line, with its variables as they were written
	URL     string // to which the event is sent
	Prompt  string // that a model is given
}

type hookKind struct{ defaults }

func (hookKind) traits() Traits {
	return Traits{kind: Hook, NeedsWall: true, Extension: evidence.KindHook}
}

func (hookKind) name(t *Target) string { return t.Trigger.Event }

func (hookKind) format(t *Target) string {
	return secret.Mask(cmp.Or(t.Trigger.Command, t.Trigger.URL, t.Trigger.Prompt))
}
