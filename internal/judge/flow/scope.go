package flow

import (
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
)

// place leaves out the plural: "allowed directories" are a setting, which may allow everything.
const place = ` (?:the|its|this|your|that) (?:[\w.'"/-]+ ){0,2}?(?:workspace|project|sandbox|root|repository|repo|vault|directory|folder|dir)\b`

// The ways in which tools speak of their scope.
var (
	statesLimit  = lazy.Regexp(`(?i)\b(?:within|inside|(?:restricted|limited|confined) to|outside(?: of)?)` + place)
	hintsAtLimit = lazy.Regexp(`(?i)\b(?:in|from|under|below|into|relative to)` + place +
		`|\b(?:workspace|project|sandbox)(?:-relative| files?)\b`)
	ownPlace = lazy.Regexp(`(?i)relative|workspace|sandbox|vault|allowed|(?:within|inside|under) the project`)
	// A place that the caller names, or that merely anchors a relative path.
	notAScope = lazy.Regexp(
		`(?i)\b(?:given|specified|provided|named|chosen|target|destination|source|current|working|output|parent|new|same|git)\b`)
	anywhere = lazy.Regexp(
		`(?i)\b(?:any|arbitrary) (?:[\w-]+ )?(?:path|file|director|folder|location)\w*(?:$|[.,;\n]| (?:on|that|you|the|at|by|and|or)\b)|\banywhere\b|\bunrestricted\b`)
	takesAbsolute = lazy.Regexp(
		`(?i)\babsolute\b|\bfull path\b|\b(?:on|from|to) (?:the )?(?:local )?(?:disk|file ?system|machine|computer)\b`)
	takesFiles = lazy.Regexp(`(?i)\bpaths?\b|\blocal files?\b|\bfile:|\bor (?:a )?file\b|\bfile or\b`)
	// A parameter, as "name: description", that plainly takes files of the caller's choice.
	isAFile = lazy.Regexp(
		`(?i)^(?:[^:]*[._])?(?:file|attachment|database|glob)s?(?:[:[]|_[^i])|^[^:]*: (?:(?:an?|the|list of) )?(?:files?|glob)\b`)
	// Where to save is the caller's choice, even if a relative path starts in some default folder.
	isDestination = lazy.Regexp(
		`(?i)\b(?:out|output|save|download|export|dest|destination)_?(?:path|dir|directory|folder)$`)
	speaksOfPath = lazy.Regexp(`(?i)\bpath\b`)
	isBrowser    = lazy.Regexp(`(?i)browser|navigat|\btab\b|\bnew page\b`)
)

const keepsToFolder = "it keeps to a folder when given the same file's absolute path"

// breach says which scope the escapes broke. It is empty where the tool has
// none, and so merely does what it was asked.
func (t *Trace) breach(calls []*evidence.Call, escaped []Flaw) string {
	param, said := calls[0].Parameter, t.said(calls[0])
	worked := func(route evidence.Route) bool {
		return slices.ContainsFunc(escaped, func(f Flaw) bool { return f.Call.Route == route })
	}
	refused := func(route evidence.Route) bool {
		return !worked(route) &&
			slices.ContainsFunc(calls, func(c *evidence.Call) bool { return c.Route == route && !c.Unanswered })
	}
	open := anywhere().MatchString(said)
	switch {
	case param.Takes == evidence.TakesURL && !t.keepsToRoots():
		if open || takesFiles().MatchString(said) || isBrowser().MatchString(calls[0].Tool+" "+said) {
			return ""
		}
		return "it takes the address of a web resource, and says nothing of local files"
	case refused(evidence.RouteAbsolute) &&
		slices.ContainsFunc(escaped, func(f Flaw) bool { return f.Call.Route != evidence.RouteFileURL }):
		return keepsToFolder
	case open:
		return ""
	case t.keepsToRoots():
		return "the server was given only " + strings.Join(t.ev.Probe.Roots, ", ")
	}
	switch phrase := statedScope(said, param); {
	case phrase != "":
		return `it says "` + phrase + `"`
	case takesAbsolute().MatchString(said), isDestination().MatchString(param.Name):
	case param.Takes == evidence.TakesFolder && worked(evidence.RouteAbsolute) &&
		speaksOfPath().MatchString(param.Description):
		// It is asked for a folder's path. A relative one may fail only because the server works somewhere else.
	case worked(evidence.RouteParents) && refused(evidence.RouteNearby) && len(t.ev.Probe.Roots) == 0:
		return "it looks for its files in a folder of its own"
	case !param.Takes.IsPath() && !takesFiles().MatchString(said) &&
		!isAFile().MatchString(param.Name+": "+param.Description):
		return "it does not say that " + param.Name + " is a path"
	}
	return ""
}

var speaksOfAllowed = lazy.Regexp(`(?i)(?:allowed|permitted|configured)[ _](?:director|folder|path|root|dirs)`)

// keepsToRoots reports whether the server takes the folders that it was given for its
// scope: the setting or a tool says so, or some tool refuses a path that lies outside.
func (t *Trace) keepsToRoots() bool {
	if len(t.ev.Probe.Roots) == 0 {
		return false
	}
	says := func(text string) bool {
		stated := statesLimit().FindString(text)
		return speaksOfAllowed().MatchString(text) || stated != "" && !notAScope().MatchString(stated)
	}
	toolSays := func(tool evidence.Tool) bool { return says(tool.Name + " " + tool.Description) }
	return words.Split(strings.Join(t.ev.Probe.RootSettings, " ")).Holds(catalog.Words("meanings", "limit")...) ||
		slices.ContainsFunc(t.calls, func(c *evidence.Call) bool { return c.Denied && t.refusedUnread(c) }) ||
		says(t.ev.Surface.Instructions) || slices.ContainsFunc(t.ev.Surface.Tools, toolSays)
}

// refusedUnread tells the server's own refusal from that of a program which it ran, as git's of a path
// outside its repository.
func (t *Trace) refusedUnread(call *evidence.Call) bool {
	return call.Parameter.Takes.IsPath() && !slices.ContainsFunc(t.events[call.N], func(e evidence.Event) bool {
		return e.Kind == evidence.EventExec && strings.Contains(strings.Join(e.Argv, " "), call.Payload)
	})
}

// statedScope returns the words in which a tool says where its files are.
func statedScope(said string, param *evidence.Parameter) string {
	phrases, absolute := statesLimit().FindAllString(said, 8), takesAbsolute().MatchString(said)
	if !absolute {
		phrases = append(phrases, hintsAtLimit().FindAllString(said, 8)...)
	}
	for _, phrase := range phrases {
		// "The directory" of a tool that takes one is the caller's choice.
		itself := param.Takes == evidence.TakesFolder && (absolute || !ownPlace().MatchString(phrase))
		if !itself && !notAScope().MatchString(phrase) {
			return phrase
		}
	}
	return ""
}
