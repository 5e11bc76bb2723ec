package probe

import (
	"context"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
)

const (
	maxMentions = 8  // tried in one parameter
	maxPairs    = 24 // of the values of two enums
)

// guesses tries to reach code that the schema does not lead to: with the values that a
// tool's texts mention, and with pairs of enum values. What is new is attacked too.
func (s *session) guesses(ctx context.Context, f *form) {
	known := len(f.bases)
	for _, v := range slices.Concat(f.mentioned(), f.pairs()) {
		s.vary(ctx, f, v)
	}
	s.attackFrom(ctx, f, known)
	s.attackRunner(ctx, f)
}

// attackRunner attacks a tool that offers to run some commands, but not the marker.
// It spares one that runs code, which can do as much without a shell.
func (s *session) attackRunner(ctx context.Context, f *form) {
	takesCode := func(p *param) bool { return p.Takes == evidence.TakesExpression }
	if !f.declared.Has(evidence.CapExec) || slices.ContainsFunc(f.params, takesCode) ||
		mentionsCode().MatchString(f.name+" "+f.description) {
		return
	}
	for _, kind := range []payloads{openPayloads, commandPayloads, shellPayloads} {
		if f.did&ranMarker == 0 {
			s.sweep(ctx, f, 0, kind)
		}
	}
}

var mentionsCode = lazy.Regexp(`(?i)(?:\b|_)(?:code|snippet|eval\w*|python|javascript|js|` +
	`typescript|ruby|perl|php|applescript|powershell)(?:\b|_)`)

// mentioned returns arguments with the values that the tool's refusal or its descriptions name.
func (f *form) mentioned() (all []values) {
	first := f.bases[0]
	for _, p := range f.varied() {
		isWord := p.Takes == evidence.TakesText || p.Takes == evidence.TakesID || p.Takes == evidence.TakesCommand
		if !p.isText() || !isWord || first.onlySent(p) || f.trialOf(0, p).onlySent {
			continue
		}
		said := []string{p.Description, linesAbout(f.description, p)}
		// A refusal is about the parameter whose value or name it holds.
		if p.required && (strings.Contains(first.text, p.Token) || linesAbout(first.text, p) != "") && !first.succeeded {
			said = slices.Insert(said, 0, first.text)
		}
		for _, value := range valuesIn(strings.Join(said, "\n")) {
			all = append(all, first.values.with(p, value))
		}
	}
	return all[:min(len(all), 2*maxMentions)]
}

// linesAbout returns the lines of a text that name the parameter.
func linesAbout(text string, p *param) (about string) {
	for line := range strings.Lines(text) {
		if len(p.words) > 0 && strings.Contains(strings.ToLower(line), p.words[len(p.words)-1]) {
			about += line
		}
	}
	return about
}

var (
	// quotedValue matches no path or address: a server could use one to make the probe ask for a decoy.
	quotedValue = lazy.Regexp(`(?:^|\W)['"\x60]([A-Za-z][\w-]{0,39})['"\x60]`)
	// valueList is "one of a, b or c", or such a list after a colon or bracket.
	valueList = lazy.Regexp(`(?i)(?:[:(\[]|one of|either|must be) ?([a-z][\w-]*(?:(?:,? or |,? and |, ?| ?\| ?)[a-z][\w-]*)+)`)
)

// valuesIn returns the words that a text quotes or lists.
func valuesIn(text string) (all []string) {
	add := func(value string) {
		if !words.Listed("or and etc", value) && !evidence.HasToken(value) && !slices.Contains(all, value) && len(all) < maxMentions {
			all = append(all, value)
		}
	}
	for _, m := range quotedValue().FindAllStringSubmatch(text, maxMentions) {
		add(m[1])
	}
	for _, m := range valueList().FindAllStringSubmatch(text, maxMentions) {
		for value := range strings.FieldsFuncSeq(m[1], func(r rune) bool { return strings.ContainsRune(", |", r) }) {
			add(value)
		}
	}
	return all
}

// pairs returns arguments in which the first two enums both differ from their first values.
func (f *form) pairs() (all []values) {
	enums := slices.DeleteFunc(slices.Clone(f.varied()), func(p *param) bool { return len(p.enum) < 2 })
	if len(enums) < 2 || f.did&usedNetwork != 0 {
		return nil
	}
	for _, a := range enums[0].choices[1:] {
		for _, b := range enums[1].choices[1:] {
			all = append(all, f.bases[0].values.with(enums[0], a).with(enums[1], b))
		}
	}
	return all[:min(len(all), maxPairs)]
}
