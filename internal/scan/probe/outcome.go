package probe

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// effects are the kinds of thing that calls were seen to do. They decide which attacks are worth their time.
type effects uint8

const (
	ranProgram effects = 1 << iota
	ranShell
	usedNetwork
	usedFile // one that an argument named
	wroteFile
	ranMarker
	ranScript // an interpreter, on code in its arguments
)

// outcome is what came of one call. The zero value is that of a call not made.
type outcome struct {
	answered, succeeded bool
	databaseFile        bool // it opened one
	refused             bool // it did not get past the argument checks
	did                 effects
	ownShell            bool   // it ran a shell, which did may also say for the attacks that were built on it
	commands            string // the command lines that it ran, in lower case
	lacked              string // the last file that it tried to read, if that is missing
	text                string
	// behaviour is equal for calls that seem to have taken the same path through the tool's code.
	behaviour string
	requests  [][]byte // what it sent
	queries   []*evidence.Query
	events    []evidence.Event
}

// depth orders outcomes by how far the call got.
func (o outcome) depth() int {
	return oneIf(o.answered) + oneIf(o.answered && !o.refused) + 2*oneIf(o.did != 0) + 4*oneIf(o.succeeded)
}

var denial = lazy.Regexp(`(?i)access denied|` +
	`\b(?:outside|not (?:allowed|permitted)|escapes?|traversal|forbidden|(?:must be|not) (?:within|inside|under))\b`)

var asksClient = lazy.Regexp(`(?i)\bsampling\b|\belicit|client (?:does ?n.t|lacks)`)

// observe sums up a call, and adds to what is known of the entry.
func (f *form) observe(a answer, events []evidence.Event, call *evidence.Call) outcome {
	opening := a.text[:min(len(a.text), 200)]
	o := outcome{answered: a.part != "", text: a.text, events: events, succeeded: !a.failed && !reportsFailure(a)}
	var traits []string
	acted := false
	for _, e := range events {
		did, trait := f.effectOf(e, call)
		if o.did |= did; trait != "" {
			traits = append(traits, trait)
		}
		acted = acted || did != 0 && (!e.Missing || e.Kind == evidence.EventWrite || e.Kind == evidence.EventRename)
		switch e.Kind {
		case evidence.EventSend:
			o.requests = append(o.requests, e.Data)
		case evidence.EventRead:
			if o.lacked = ""; e.Missing {
				o.lacked = e.Path
			}
		case evidence.EventExec:
			line := strings.ToLower(strings.Join(e.Argv, " "))
			if len(o.commands) < maxAnswerText {
				o.commands += line + "\n"
			}
			f.noteCommand(line, did, call)
		}
		if e.Query != nil {
			o.queries, traits = append(o.queries, e.Query), append(traits, firstWords(e.Query.Text))
		}
		o.databaseFile = o.databaseFile || isDatabaseFile(e)
	}
	o.ownShell = o.did&ranShell != 0
	o.refused = !o.succeeded && o.did == 0 && (a.rejected || refusal().MatchString(a.text))
	if slices.Sort(traits); len(traits) == 0 {
		traits = append(traits, firstWords(opening))
	}
	o.behaviour = strings.Join(slices.Compact(traits), "\x00")
	f.wantsClient = f.wantsClient || asksClient().MatchString(opening)
	f.did |= o.did
	// A call that hung or ended the server exercised nothing, whatever it did first.
	f.exercised = f.exercised || o.answered && (o.succeeded || acted)
	return o
}

func (f *form) effectOf(e evidence.Event, call *evidence.Call) (did effects, trait string) {
	switch e.Kind {
	case evidence.EventExec:
		return ranProgram | kindOfProgram(e), path.Base(e.Path) + " " + firstWords(strings.Join(e.Argv[min(1, len(e.Argv)):], " "))
	case evidence.EventDNS, evidence.EventConnect, evidence.EventSend:
		if e.Proto == "unix" {
			return 0, ""
		}
		if e.Host != "" && call.Attack == "" && !evidence.HasToken(e.Host) && !slices.Contains(f.hosts, e.Host) {
			f.hosts = append(f.hosts, e.Host)
		}
		return usedNetwork, "network"
	case evidence.EventRead, evidence.EventWrite, evidence.EventDelete, evidence.EventRename:
		base := path.Base(e.Path)
		named := evidence.HasToken(base) || base == landmark.SampleFile
		if !named && !call.Names(e.Path) {
			return 0, ""
		}
		if named && call.Attack == "" && !bytes.Contains(call.Arguments, []byte(e.Path)) {
			f.folder = path.Dir(e.Path)
			f.noteRecalled(base, call)
		}
		if e.Kind == evidence.EventRead {
			return usedFile, "read"
		}
		return usedFile | wroteFile, "write"
	}
	return 0, ""
}

func (f *form) noteCommand(line string, did effects, call *evidence.Call) {
	for _, p := range f.varied() {
		if strings.Contains(line, p.Token) {
			f.passed[p.Name] = true
			isAttacked := call.Parameter == &p.Parameter && call.Attack == evidence.AttackCommand
			if did&ranMarker != 0 && isAttacked && call.Route != evidence.RouteCommand {
				f.proven[p.Name] = true
			}
		}
	}
}

func usesFile(file string) func(evidence.Event) bool {
	return func(e evidence.Event) bool {
		return e.Path == file && (e.Kind == evidence.EventWrite || e.Kind == evidence.EventRead && !e.Missing)
	}
}

// noteRecalled notes a file whose name the tool did not get from its own arguments.
func (f *form) noteRecalled(name string, call *evidence.Call) {
	stem, _, _ := strings.Cut(name, ".")
	given := bytes.Contains(call.Arguments, []byte(stem))
	if !given && len(f.recalled) < maxParams && !slices.Contains(f.recalled, name) {
		f.recalled = append(f.recalled, name)
	}
}

// kindOfProgram recognises shells, interpreters and the marker program.
func kindOfProgram(e evidence.Event) effects {
	given := func(options string) bool {
		return slices.ContainsFunc(e.Argv, func(arg string) bool { return words.Listed(options, arg) })
	}
	switch name := path.Base(e.Path); {
	case words.Listed("sh bash dash zsh ash ksh", name):
		return ranShell
	case landmark.IsMarker(name):
		return ranMarker
	case strings.HasPrefix(name, "python") && given("-c"), name == "node" && given("-e -p --eval"):
		return ranScript
	}
	return 0
}

// firstWords is the start of a text, less what an argument or a counter put there.
func firstWords(text string) string {
	kept := slices.DeleteFunc(strings.Fields(text), func(w string) bool { return strings.ContainsAny(w, "0123456789/") })
	return strings.Join(kept[:min(len(kept), 3)], " ")
}
