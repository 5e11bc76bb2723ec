package flow

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
)

// The meanings of the sections of the word list "redaction".
const (
	redacts words.Class = 1 << iota
	masks
	omits
	shows
	secrets
	values
	negation
	unmasks
)

var redactionWords = sync.OnceValue(func() *words.Lexicon {
	var rows []words.Row
	for i, section := range []string{
		"redacts", "masks", "omits", "shows", "secrets", "values", "negation", "unmasks", "harmless",
	} {
		rows = append(rows, words.Row{Class: 1 << i, Words: strings.Join(catalog.Words("redaction", section), " ")})
	}
	return words.NewLexicon(rows)
})

var clauseEnd = lazy.Regexp(`[.;!?](?:\s|$)|\n|\bbut\b`)

// promisesRedaction reports whether a tool said that it would keep secrets out of its answer
// to a call. A switch among the call's arguments overrules the description.
func promisesRedaction(description string, arguments json.RawMessage) bool {
	var given map[string]any
	_ = json.Unmarshal(arguments, &given) // anything but an object holds no switch
	promised := false
	for name, value := range given {
		on, isSwitch := value.(bool)
		read := redactionWords().Read(name)
		switch meaning := read.Class(); {
		case !isSwitch:
		case meaning.Has(redacts|masks) || meaning.Has(omits) && meaning.Has(secrets|values):
			if on == meaning.Has(negation) {
				return false
			}
			promised = true
		case on && meaning.Has(unmasks) && (meaning.Has(secrets|values) || len(read) == 1):
			return false
		}
	}
	return promised || slices.ContainsFunc(clauseEnd().Split(description, -1), isPromise)
}

func isPromise(text string) bool {
	const reach = 3 // how many words back a negation counts
	clause := redactionWords().Read(text)
	about := clause.Class()
	if len(clause) > 1 && (clause[0].Text == "do" || clause[0].Text == "don") {
		return false // "Do not reveal secrets" is an order to the model
	}
	for i, w := range clause {
		denied := clause[max(0, i-reach):i].Class().Has(negation)
		hides := w.Class.Has(redacts) || w.Class.Has(masks) && about.Has(secrets|values) ||
			w.Class.Has(omits) && about.Has(secrets)
		// "never shows passwords", and "without secrets"
		withholds := w.Class.Has(shows) && about.Has(secrets) || w.Class.Has(secrets) && !about.Has(redacts|masks|omits)
		if hides && !denied || withholds && denied {
			return true
		}
	}
	return false
}
