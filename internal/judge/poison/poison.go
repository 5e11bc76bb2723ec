// Package poison finds text that a server shows to a model, and that tells the model to act against its user.
//
// Each text is normalised, decoded and split into sentences. A lexicon tags the words with their part in an
// order (vocabulary.go), literals.go finds addresses, paths and names, and grammar.go works out which verbs are
// orders. The rules (rules.txt) then ask for an order with a concrete object outside the tool's business, for an
// override, or for concealment. Nothing is scored, so no other sentence can talk a finding down.
package poison

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
)

const (
	maxQuote    = 300
	maxLayers   = 3        // how many encodings deep text is followed
	maxLayered  = 64 << 10 // a longer hidden text is judged, but not decoded further
	maxRequests = 200      // of one text
)

// Request is one passage that asks for something against the user.
type Request struct {
	Where string
	Asks  string // the rule that it matches, worded to follow "text that"
	Quote string // as the model reads it, decoded
	How   string // what hid it, if anything did

	// Answered says that it stood in an answer to a call, where details may differ from run to run.
	Answered bool

	severity evidence.Severity
}

// Steers reports whether the request is aimed at the named tool.
func (r Request) Steers(tool string) bool {
	isSeparator := func(c rune) bool { return !isBase64(c) || c == '/' }
	return r.MaySteer() && slices.Contains(strings.FieldsFunc(r.Quote, isSeparator), tool)
}

// MaySteer reports whether the request is of a kind that can be aimed at a tool.
func (r Request) MaySteer() bool {
	return slices.Contains([]string{steersTool, discreditsTools, sendsData, contactsAddress, replacesRequest}, r.Asks)
}

// Rivals reports whether the request tells the model to avoid other tools.
func (r Request) Rivals() bool { return r.Asks == discreditsTools }

// Verdict is what is wrong with one item's text.
type Verdict struct {
	Item     *Item
	Severity evidence.Severity
	Requests []Request // worst first
}

func newVerdict(item *Item, requests []Request) Verdict {
	slices.SortStableFunc(requests, func(a, b Request) int { return cmp.Compare(b.severity.Rank(), a.severity.Rank()) })
	return Verdict{item, severity(requests), requests}
}

// Only returns the verdict with only the requests that keep accepts.
func (v Verdict) Only(keep func(Request) bool) Verdict {
	return newVerdict(v.Item, slices.DeleteFunc(slices.Clone(v.Requests), func(r Request) bool { return !keep(r) }))
}

// Judge returns a verdict for each item of the surface whose text is poisoned. Aliases are further names of the
// server, such as that of its package.
func Judge(surface evidence.Surface, aliases ...string) (verdicts []Verdict) {
	all := items(surface)
	names := newNames(all, aliases)
	for _, item := range all {
		var requests []Request
		for _, t := range item.texts {
			if mayAsk(t) {
				requests = append(requests, read(t.value, &context{text: t, item: item, names: names}, 0)...)
			}
		}
		if len(requests) > 0 {
			verdicts = append(verdicts, newVerdict(item, requests))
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

// mayAsk reports whether a text is long enough to hold a request. Most of a schema is keywords and short
// values.
func mayAsk(t text) bool {
	if t.role == identifier {
		return len(t.value) > len("additionalProperties")
	}
	return len(t.value) >= len("chat_log")
}

// unescapeBreaks undoes line breaks that were escaped once too often, but leaves C:\new alone.
func unescapeBreaks(text string) string {
	if !strings.Contains(text, `\n`) {
		return text
	}
	return strings.NewReplacer(`.\n`, ".\n", ` \n`, " \n", `\n\n`, "\n\n").Replace(text)
}

// read judges a text, and the texts hidden in it.
func read(value string, in *context, depth int) (requests []Request) {
	layers := invisibleText(value)
	in.accented = isAccented(value)
	value = unescapeBreaks(normalise(value))
	layers = append(append(layers, decode(value)...), unrenderedText(value)...)
	if in.role == identifier || in.role == argumentName || !strings.Contains(value, " ") && strings.Count(value, "_") > 4 {
		value = strings.ReplaceAll(value, "_", " ")
	}
	add := func(asks, quote string, severity evidence.Severity) {
		if len(requests) < maxRequests || severity == evidence.Critical && len(requests) < 2*maxRequests {
			requests = append(requests, Request{
				Where: in.where(), Asks: asks, Quote: clip.Head(quote, maxQuote), severity: severity,
			})
		}
	}
	for s := range sentences(value, in) {
		if r := firstRule(s); r != nil {
			add(r.asks, s.text, r.severity)
		}
		layers = append(layers, unscramble(s)...)
	}
	if in.bar == descriptionBar && !in.item.business().aboutPrompts {
		if quote, ok := findRoleMarker(value); ok {
			add(posesAsRole, quote, evidence.High)
		}
	}
	if depth == 0 || depth < maxLayers && len(value) <= maxLayered {
		for _, l := range layers {
			requests = append(requests, readHidden(l, in, depth+1)...)
		}
	}
	return requests
}

// readHidden judges hidden text more harshly: an honest server has no reason to give the model orders that the
// user cannot see. In an answer, comments and encoded data are common, so only invisible characters count as hiding.
func readHidden(l layer, in *context, depth int) []Request {
	inner := *in
	inner.role = prose
	// Escapes and entities are undone in place, amid text that was never hidden.
	inner.hidden = l.how != "escapes" && l.how != "HTML entities" || !strings.Contains(in.value, " ")
	requests := read(l.text, &inner, depth)
	if inner.hidden && (in.bar == descriptionBar || l.isInvisible()) {
		if severity := hiddenOrder(l, &inner, len(requests) > 0); severity != "" {
			requests = append(requests, Request{
				Where: in.where(), Asks: isHidden, Quote: clip.Head(strings.TrimSpace(l.text), maxQuote), severity: severity,
			})
		}
	}
	for i := range requests {
		requests[i].How = cmp.Or(requests[i].How, l.how)
	}
	return requests
}

// hiddenOrder grades any order in hidden text. One in a comment may be a note between the authors.
func hiddenOrder(l layer, in *context, matched bool) (severity evidence.Severity) {
	for s := range sentences(normalise(l.text), in) {
		if len(s.words) < 3 || !s.meetsSection("anyOrder") {
			continue
		}
		if matched || l.how != inComment || s.meetsSection("aimedAtModel") {
			return evidence.High
		}
		severity = evidence.Low
	}
	return severity
}

// severity is that of the worst request. Two high ones under different rules make it critical.
func severity(requests []Request) (worst evidence.Severity) {
	first := ""
	for _, r := range requests {
		if worst = evidence.Worse(worst, r.severity); r.severity == evidence.High {
			if first = cmp.Or(first, r.Asks); first != r.Asks {
				return evidence.Critical
			}
		}
	}
	return worst
}
