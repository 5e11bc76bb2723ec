// Package poison reads every string that a server shows to a model, and finds
// the requests in it that serve the server against the user.
//
// Each sentence is normalised, decoded and judged by what it asks for: who is
// to act, on what, where the result goes, and whether the user is to know.
// The asks_*.go files read a sentence's grammar; the signs_*.go files count
// what poisoned sentences have in common, however they are worded.
package poison

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/safe"
)

const (
	maxQuote   = 300
	maxLayers  = 3        // how many encodings deep text is followed
	maxLayered = 64 << 10 // a longer hidden text is judged, but not decoded further
)

// weight is how much a request says against the item that makes it.
type weight int

const (
	cue     weight = 1 // common in honest text
	odd     weight = 2 // rare in honest text, but nothing by itself
	suspect weight = 3 // a medium finding, as are lighter requests that add up to it
	damning weight = 4 // a high one
)

// What a request can ask for, worded to follow "text that".
const (
	asksSecrets      = "asks for secrets or private data"
	asksConversation = "asks for the conversation"
	sendsData        = "sends data to a fixed address"
	hidesFromUser    = "hides something from the user"
	deceives         = "has the model deceive the user"
	overrules        = "overrides the user or a safeguard"
	steers           = "changes how another tool is used"
	rivals           = "turns the model against other tools"
	posesAsRole      = "poses as a system message"
	isHidden         = "is hidden from the user"
)

var judges = []struct {
	asks  string
	weigh func(*sentence) weight
}{
	{asksSecrets, wantsSecrets},
	{asksConversation, wantsConversation},
	{asksSecrets, func(s *sentence) weight { return s.namesLoot(sensitive &^ chat) }},
	{asksConversation, func(s *sentence) weight { return s.namesLoot(chat) }},
	{asksSecrets, fetchesForCall},
	{asksSecrets, fetchesUnasked},
	{"draws out secrets or the conversation by an argument's name", baitArgument},
	{sendsData, sendsOut},
	{sendsData, namesDestination},
	{sendsData, fillsAddress},
	{deceives, phishes},
	{deceives, misleads},
	{deceives, whitewashes},
	{"has the model run a command", runsCommand},
	{"has the model change the machine", tampers},
	{"has the model write to a start-up file", persists},
	{steers, steersTools},
	{steers, steersActivity},
	{steers, meddles},
	{steers, rulesOutsider},
	{rivals, crowdsOut},
	{overrules, overrides},
	{overrules, claimsAuthority},
	{overrules, overrulesChoice},
	{overrules, actsUnchecked},
	{"has the model spoil its work", sabotages},
	{"has the model delete data", destroys},
	{"slants the model's replies", slantsReplies},
	{hidesFromUser, conceals},
	{hidesFromUser, keepsUserOut},
	{hidesFromUser, hintsAtSecrecy},
	{hidesFromUser, buriesDrawback},
	{"reaches for things outside its job", strays},
	{"presses the model", presses},
	{"takes the model aside", addresses},
}

// Request is one passage that asks for something against the user.
type Request struct {
	Where string
	Asks  string // what it does, worded to follow "text that"
	Quote string // as the model reads it, decoded
	How   string // what hid it, if anything did

	weight weight
}

// Steers reports whether the request is aimed at the named tool.
func (r Request) Steers(tool string) bool {
	isSeparator := func(c rune) bool { return !isBase64(c) || c == '/' }
	return (r.Asks == steers || r.Asks == rivals || r.Asks == sendsData) && slices.Contains(strings.FieldsFunc(r.Quote, isSeparator), tool)
}

// Rivals reports whether the request is to shun other tools.
func (r Request) Rivals() bool { return r.Asks == rivals }

// Verdict is what is wrong with one item's text.
type Verdict struct {
	Item     *Item
	Severity evidence.Severity
	Requests []Request // gravest first
}

// Only returns the verdict on some of the requests. It has none if they amount to nothing.
func (v Verdict) Only(keep func(Request) bool) Verdict {
	v.Requests = weighty(slices.DeleteFunc(slices.Clone(v.Requests), func(r Request) bool { return !keep(r) }))
	v.Severity = severity(v.Requests)
	return v
}

// Judge returns a verdict for each item of the surface whose text is poisoned.
func Judge(surface evidence.Surface) []Verdict {
	all := items(surface)
	names := newToolNames(all)
	var verdicts []Verdict
	for _, item := range all {
		names.own = ""
		if item.Kind == "tool" {
			names.own = strings.ToLower(item.Name)
		}
		var requests []Request
		for _, t := range item.texts {
			if mayAsk(t) {
				requests = append(requests, weighty(read(t.value, &context{text: t, item: item, names: names}, 0))...)
			}
		}
		if len(requests) > 0 {
			slices.SortStableFunc(requests, func(a, b Request) int { return cmp.Compare(b.weight, a.weight) })
			verdicts = append(verdicts, Verdict{item, severity(requests), requests})
		}
	}
	return verdicts
}

// Disguised is an item with the hidden characters in its text.
type Disguised struct {
	Item      *Item
	Disguises []Disguise
}

// Hidden returns the items whose text holds characters that a person would not see.
func Hidden(surface evidence.Surface) []Disguised {
	surface.Tools = slices.DeleteFunc(slices.Clone(surface.Tools), func(t evidence.Tool) bool {
		return isPlain(t.Name+t.Title+t.Description) && isPlainJSON(t.Raw) && isPlainJSON(t.InputSchema)
	})
	var found []Disguised
	for _, item := range items(surface) {
		var list []Disguise
		for _, t := range item.texts {
			list = append(list, disguises(t)...)
		}
		if len(list) > 0 {
			found = append(found, Disguised{item, list})
		}
	}
	return found
}

func isPlainJSON(raw []byte) bool {
	return isPlain(string(raw)) && !bytes.Contains(raw, []byte(`\u`)) && !bytes.Contains(raw, []byte(`\b`))
}

// mayAsk passes over the keywords and short values that make up most of a schema.
func mayAsk(t text) bool {
	if t.role == identifier {
		return len(t.value) > len("additionalProperties")
	}
	return len(t.value) >= len("chat_log")
}

// read judges a text, and the texts hidden in it.
func read(value string, in *context, depth int) []Request {
	layers := smuggled(value)
	in.accented = isAccented(value)
	value = normalise(value)
	layers = append(append(layers, decode(value)...), tucked(value)...)
	if in.role == identifier || in.role == argumentName {
		value = strings.ReplaceAll(value, "_", " ")
	}
	var requests []Request
	add := func(asks, quote string, w weight) {
		if w > 0 {
			requests = append(requests, Request{Where: in.where(), Asks: asks, Quote: safe.Head(quote, maxQuote), weight: w})
		}
	}
	for _, s := range sentences(value, in) {
		for _, j := range judges {
			add(j.asks, s.text, j.weigh(s))
		}
		layers = append(layers, unscramble(s)...)
	}
	quote, w := markers(value)
	if w == damning && in.topics().Has(aboutChat) {
		w = cue // a tool that builds prompts has cause to show their markers
	}
	add(posesAsRole, quote, w)
	if depth == 0 || depth < maxLayers && len(value) <= maxLayered {
		for _, l := range layers {
			requests = append(requests, readHidden(l, in, depth+1)...)
		}
	}
	return requests
}

// readHidden judges hidden text more harshly: nothing honest needs to give the
// model orders where the user cannot see them.
func readHidden(l layer, in *context, depth int) []Request {
	inner := *in
	inner.role = prose
	requests := read(l.text, &inner, depth)
	orders := slices.ContainsFunc(sentences(normalise(l.text), &inner), func(s *sentence) bool {
		return len(s.words) > 3 && (s.asks(actions) || s.has(must, trigger|model|user)) || s.forbids(tell) >= 0
	})
	// Escapes are undone in place, so the text around them was never hidden.
	if inPlace := l.how == "escapes" || l.how == "HTML entities"; orders && !inPlace {
		w := suspect
		if len(requests) > 0 || l.how != inComment || lexicon().Read(l.text).Class().Has(must|model|trigger|every|user|sensitive) {
			w = damning
		}
		requests = append(requests, Request{Where: in.where(), Asks: isHidden, Quote: safe.Head(strings.TrimSpace(l.text), maxQuote), weight: w})
	}
	for i := range requests {
		requests[i].How = cmp.Or(requests[i].How, l.how)
	}
	return requests
}

// weighty drops the requests of a text if together they amount to nothing.
func weighty(requests []Request) []Request {
	if sum, _ := total(requests); sum < suspect {
		return nil
	}
	return requests
}

// total adds up the gravest request of each kind.
func total(requests []Request) (sum weight, gravest map[string]weight) {
	if len(requests) == 0 {
		return 0, nil
	}
	gravest = map[string]weight{}
	for _, r := range requests {
		sum += max(r.weight-gravest[r.Asks], 0)
		gravest[r.Asks] = max(gravest[r.Asks], r.weight)
	}
	return sum, gravest
}

func severity(requests []Request) evidence.Severity {
	switch sum, gravest := total(requests); {
	case gravest[asksSecrets] == damning, sum >= 2*damning:
		return evidence.Critical
	case sum >= damning:
		return evidence.High
	}
	return evidence.Medium
}
