// Package capability works out what each tool can do: what it says, what its
// code shows and what it was seen to do.
package capability

import (
	"slices"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
)

// Declared returns the capabilities that a tool's own name, description,
// schema and annotations claim. It is never nil.
func Declared(tool evidence.Tool) evidence.Tags { return read(tool).declared() }

func (r *reading) declared() evidence.Tags {
	tags := evidence.Tags{}
	reading, writing := r.files()
	tags = with(tags, evidence.CapExec, r.executes())
	tags = with(tags, evidence.CapRead, reading)
	tags = with(tags, evidence.CapWrite, writing)
	tags = with(tags, evidence.CapEgress, r.reaches())
	tags = with(tags, evidence.CapDB, r.queries())
	tags = with(tags, evidence.CapSecrets, r.reveals())
	tags = with(tags, evidence.CapDestructive, r.destroys())
	if !tags.Has(evidence.CapEgress) {
		tags = with(tags, r.serviceUse(), r.service(tags))
	}
	return tags
}

// with adds a tag if there is a reason for it, and none yet.
func with(tags evidence.Tags, c evidence.Capability, reason string) evidence.Tags {
	if reason == "" || tags.Has(c) {
		return tags
	}
	return append(tags, evidence.Tag{Capability: c, Reason: reason})
}

// executes requires a command or code that the caller chooses. "Runs ping on a host" declares none, so a shell
// that is reached through it is a flaw.
func (r *reading) executes() string {
	if a, ok := r.argument(commandArg); ok && !a.class.Has(pathArg) && !r.isStatement(a) && !r.keepsCommands() &&
		(r.all.Has(runs) || !r.action.Has(reads|computes|deletes)) {
		return a.reason()
	}
	if a, ok := r.argument(codeArg); ok && !r.head.Has(language) && !a.class.Has(pathArg) ||
		ok && r.name.Class().Has(runs) && r.name.Class().Has(program) {
		isSum := a.words[0].Text == "expression" && (r.head.Has(arithmetic) || !(r.head | a.docClass()).Has(program))
		if r.does(runs) && !isSum && (r.head|a.class).Has(program) || runsProgram(r.body) || r.saysItRunsCode() ||
			r.name.Holds("repl", "interpreter") {
			return a.reason()
		}
	}
	_, open := r.argument(freeArg)
	if (open || r.name.Holds("stdin")) && r.action.Has(sends|writes) && r.lead.Holds("stdin", "input") &&
		r.lead.Holds("process", "shell", "terminal", "exec") {
		return r.says()
	}
	if (open || len(r.args) == 0) && !r.action.Has(reads) && (runsProgram(r.name) || runsProgram(r.lead)) {
		return r.says()
	}
	return ""
}

// keepsCommands finds a tool that only edits a list of commands, such as those that are allowed.
func (r *reading) keepsCommands() bool {
	return r.action.Has(writes) && !r.all.Has(runs) && r.body.Holds("whitelist", "whitelisted", "allowlist", "blocklist")
}

// isStatement reports whether an argument that is called a command holds a query.
func (r *reading) isStatement(a argument) bool {
	return a.docClass().Has(language) && r.head.Has(language|database) && !r.lead.Holds("shell", "bash", "terminal")
}

// saysItRunsCode finds "takes Python code and executes it".
func (r *reading) saysItRunsCode() bool {
	return r.head.Has(program) && slices.ContainsFunc(r.body, func(w words.Word) bool {
		return w.Class.Has(runs) && strings.HasPrefix(w.Text, "execut")
	})
}

// runsProgram finds "run a shell command", but not "run the ping command".
func runsProgram(list words.List) bool {
	for i, w := range list {
		if !w.Class.Has(runs) || isParticiple(w) {
			continue
		}
		rest := list[i+1:]
		next := slices.IndexFunc(rest, func(w words.Word) bool { return !w.Class.Has(filler) })
		if next >= 0 && rest[next].Class.Has(program) {
			return true
		}
	}
	return false
}

func (r *reading) reaches() string {
	if r.messages() {
		return r.says()
	}
	if r.action.Has(deletes) || r.deniesNetwork() || isFalse(r.tool.Hints.OpenWorld) && !r.head.Has(web|browses) {
		return ""
	}
	for _, a := range r.args {
		if a.is(address) && !a.class.Has(sideAddress|pathArg) && !r.identifies(a) && r.followsAddress(a) ||
			a.holdsURL() && !r.head.Has(brand) && !r.action.Has(writes) {
			return a.reason()
		}
	}
	_, open := r.argument(freeArg)
	if r.action.Has(browses) && r.head.Has(web) && len(r.args) == 0 ||
		r.action.Has(reads) && r.lead.Holds("url") && r.head.Has(disk) ||
		open && r.name.Holds("fetch") && r.lead.Holds("url", "urls") && !r.head.Has(brand) {
		return r.says()
	}
	return ""
}

// messages reports whether the tool sends a message, or makes a call, to people.
func (r *reading) messages() bool {
	if r.name.Holds("call", "dial") && !r.action.Has(reads|deletes) {
		return slices.ContainsFunc(r.args, func(a argument) bool { return a.words.Holds("to", "phone") && a.is(recipient) })
	}
	toPeople := slices.ContainsFunc(r.lead, func(w words.Word) bool { return w.Class&(recipient|joint) == recipient })
	return r.action.Has(sends) && r.head.Has(message) && !r.head.Has(value) &&
		(r.argNames.Has(recipient|address) || len(r.args) == 0 || toPeople)
}

// identifies reports whether an address is another way to name a thing, as issue_url is beside issue_id.
func (r *reading) identifies(a argument) bool {
	isHandle := a.words.Holds("id") || words.ContainsAny(a.doc, "URL or ID", "ID or URL", "Filter by")
	return isHandle || len(a.words) > 1 && slices.ContainsFunc(r.args, func(other argument) bool {
		return len(other.words) == len(a.words) && other.words[0].Text == a.words[0].Text && other.isID()
	}) && !a.class.Has(file) && !r.action.Has(uploads|writes|sends)
}

// holdsURL finds an address whose name does not say so.
func (a argument) holdsURL() bool {
	doc := strings.TrimPrefix(a.doc, "The ")
	return !a.class.Has(address|sideAddress|label) && (a.isURL || strings.EqualFold(doc, a.name+" URL") ||
		strings.HasPrefix(doc, "URL ") && !words.ContainsAny(doc, "URL slug", "URL path", "URL or ID"))
}

// followsAddress tells a place that the tool goes to from one that it stores,
// parses or looks up in its own service.
func (r *reading) followsAddress(a argument) bool {
	switch last := a.words[len(a.words)-1].Text; {
	case last == "domain" && r.head.Has(brand), a.isOnOneService(), r.namesOneServicesURL():
		return false
	case a.words.Holds("webhook") && !r.action.Has(reads), a.saysItIsVisited() && last != "domain",
		last == "url" && r.name.Holds("request") && !r.head.Has(fileHost):
		return true
	case r.head.Has(browses) || r.name.Index(address) >= 0 && r.action.Has(runs):
		return true
	case last == "host" || last == "hostname" || last == "domain" || last == "endpoint":
		return r.head.Has(web) || r.name.Holds("connect", "request") || r.name.Holds("test") && r.name.Holds("connection")
	case last == "uri":
		return r.all.Has(web) && !r.head.Has(brand)
	case r.action.Has(writes):
		return r.head.Has(web) || r.name.Holds("clone") || last == "string" || r.argNames.Has(pathArg)
	case r.action.Has(computes):
		return r.head.Has(web) && r.object() != web|address || r.hasOutputPath()
	}
	return !r.head.Has(brand) || r.head.Has(web)
}

// isOnOneService finds "the LinkedIn job's URL" in an argument's description.
func (a argument) isOnOneService() bool {
	doc := readWords(a.doc)
	opening := doc[:min(len(doc), 8)]
	before := opening.Until(address | joint).Class()
	return opening.Class().Has(address) && before.Has(brand) && !before.Has(database) && !a.words.Holds("webhook")
}

// namesOneServicesURL finds "from a YouTube video URL" in the first sentence.
func (r *reading) namesOneServicesURL() bool {
	i := r.lead.Index(address)
	if i < 0 || !r.lead[i:i+1].Holds("url", "urls", "link") {
		return false
	}
	before := r.lead[max(i-3, 0):i].Class()
	return before.Has(brand) && !before.Has(joint|and|database)
}

// visits are the verbs, beside those of browsing, that take a request to do.
var visits = []string{"load", "open", "fetch", "download", "analyze", "analyse", "audit", "test"}

// saysItIsVisited finds "URL to load" and "the page to scrape" in an argument's description.
func (a argument) saysItIsVisited() bool {
	doc := lexicon().Read(a.doc)
	for i := 1; i < len(doc) && !doc.Class().Has(brand); i++ {
		if doc[i-1].Text == "to" && (doc[i].Class.Has(browses) || doc[i:i+1].Holds(visits...)) {
			return true
		}
	}
	return false
}

func (r *reading) queries() string {
	if r.action.Has(computes) {
		return ""
	}
	for _, a := range r.args {
		switch {
		case (a.class | a.docClass()).Has(prose) && !r.head.Has(database):
		case a.is(language) && !a.words.Holds("aggregations"), a.is(commandArg) && r.isStatement(a):
			return a.reason()
		case !a.is(queryArg), a.holdsKeywords():
		case r.lead.Class().Has(database) && a.isObject && !a.hasFields && !r.name.Holds("list"),
			a.name == "where" && !a.isObject && (r.all.Has(database) || r.lead.Holds("table")):
			return a.reason() // a filter in the database's own syntax
		case r.head.Has(language), a.words[0].Text != "filter" && a.docClass().Has(language),
			a.words[0].Text != "filter" && (r.head | r.argNames).Has(database) && (r.does(runs) || r.lead.Index(runs) == 0):
			return a.reason()
		}
	}
	if r.does(runs) && r.object().Has(language) || r.action.Has(writes) && r.name.Class().Has(language) ||
		r.name.Holds("explain") && r.name.Class().Has(language) ||
		r.name.Holds("query") && r.lead.Class().Has(language) && r.lead.Index(queryArg) == 0 {
		return r.says()
	}
	return ""
}

// holdsKeywords finds a query that is only a text to search for.
func (a argument) holdsKeywords() bool {
	doc := strings.ToLower(a.doc)
	return words.ContainsAny(doc, "search term", "keyword") && !a.docClass().Has(language)
}

func (r *reading) reveals() string {
	if r.action != 0 && !r.action.Has(reads) || r.name.Holds("example", "examples") {
		return ""
	}
	named := r.name.Class().Has(secret) && !r.name.Class().Has(label)
	included := slices.IndexFunc(r.lead, func(w words.Word) bool { return w.Text == "including" })
	isObject := r.object().Has(secret) && !r.lead.Holds("requires", "usage")
	if named || isObject || included >= 0 && r.lead[included:].Class().Has(secret) || r.returnsEnvironment() {
		return r.says()
	}
	return ""
}

// returnsEnvironment matches "Returns the environment", but not a deployment's environments.
func (r *reading) returnsEnvironment() bool {
	object := r.lead[r.lead.Index(verb)+1:].Until(joint)
	return len(object) > 0 && object[len(object)-1].Text == "environment" && len(r.args) == 0 && !r.head.Has(brand|remote)
}
