package guard

import (
	"encoding/hex"
	"math"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/plainjson"
	"belljar/internal/secret/binding"
)

const (
	// maxSecrets bounds what is remembered of sign-ins, which bring a new token every hour or so.
	maxSecrets = 256
	// maxLayers is how many escapings deep a secret is found: a URL, in JSON, in JSON.
	maxLayers = 3
)

// Secret is a value that must not reach the model.
type Secret struct {
	Name, Value string
	// Common says that the value is also something that results may show, such as the user's name.
	Common bool
}

// secretSet does not change once it is built. A nil one is empty.
type secretSet struct {
	secrets  []Secret
	needles  []needle
	shortest int
}

// needle is one spelling of a secret.
type needle struct {
	text          string
	name          string
	before, after int // how much of text is only the secret's surroundings
	// fits, if set, judges a match by the text on either side of it.
	fits func(left, right string) bool
}

type span struct {
	start, end int
	name       string
}

// Learn adds secrets. Those that a restarted server was given before stay, as it may have stored them.
func (g *Guard) Learn(secrets ...Secret) {
	g.learning.Lock()
	defer g.learning.Unlock()
	var all []Secret
	if old := g.known.Load(); old != nil {
		all = slices.Clip(old.secrets)
	}
	had := len(all)
	for _, s := range secrets {
		if s.Value = strings.TrimSpace(s.Value); s.Value != "" && !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	if len(all) == had {
		return
	} else if extra := len(all) - maxSecrets; extra > 0 && had > 0 {
		all = slices.Delete(all, maxSecrets/2, maxSecrets/2+extra) // the first are those that it was started with
	}
	set := &secretSet{secrets: all, shortest: math.MaxInt}
	for _, s := range all {
		for _, n := range needlesOf(s) {
			if n.name = s.Name; !slices.ContainsFunc(set.needles, func(old needle) bool { return old.text == n.text }) {
				set.needles, set.shortest = append(set.needles, n), min(set.shortest, len(n.text))
			}
		}
	}
	g.known.Store(set)
}

// HasSecrets reports whether it knows any.
func (g *Guard) HasSecrets() bool { return g.known.Load() != nil }

// HoldsInAnyCase reports whether a name, such as a host's, holds a secret whose case may have been changed.
func (g *Guard) HoldsInAnyCase(name string) bool {
	set, lower := g.known.Load(), strings.ToLower(name)
	return set != nil && len(name) >= set.shortest && slices.ContainsFunc(set.needles, func(n needle) bool {
		return len(n.text) <= len(name) && strings.Contains(lower, strings.ToLower(n.text))
	})
}

// IsSecret reports whether a text is, as a whole, one of the secrets, however plain a word that is.
func (g *Guard) IsSecret(text string) bool {
	set := g.known.Load()
	return set != nil && slices.ContainsFunc(set.secrets, func(s Secret) bool { return s.Value == text })
}

func needlesOf(s Secret) (needles []needle) {
	if s.Common || !binding.Distinctive(s.Value) {
		return needlesInPlace(s)
	}
	quoted, inHex := plainjson.Quote(s.Value), hex.EncodeToString([]byte(s.Value))
	texts := []string{s.Value, quoted[1 : len(quoted)-1], url.QueryEscape(s.Value), inHex, strings.ToUpper(inHex)}
	// A password is escaped in its URL, and a key is printed with other line ends.
	if plain, changed := unescape(s.Value, nil); changed && binding.Distinctive(plain) {
		texts = append(texts, plain)
	}
	for _, text := range append(texts, binding.InBase64(s.Value)...) {
		needles = append(needles, needle{text: text})
	}
	return needles
}

func inBase64(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '+' || c == '/' || c == '='
}

// isPair reports whether a member of an object is a secret under its own name.
func (set *secretSet) isPair(key, value string) bool {
	return slices.ContainsFunc(set.secrets, func(s Secret) bool {
		return s.Value == value && strings.EqualFold(s.Name, key) && !strings.EqualFold(key, value)
	})
}

// remove puts Mark in the place of each secret, and returns their names.
func (set *secretSet) remove(text string) (_ string, names []string) {
	spans := set.find(text)
	if len(spans) == 0 {
		return text, nil
	}
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		out.WriteString(Mark)
		if done = s.end; !slices.Contains(names, s.name) {
			names = append(names, s.name)
		}
	}
	return out.String() + text[done:], names
}

// find returns where the secrets lie in a text, in order and without overlaps.
func (set *secretSet) find(text string) []span {
	if set == nil {
		return nil
	}
	return set.findBelow(text, maxLayers)
}

func (set *secretSet) findBelow(text string, layers int) (spans []span) {
	if len(text) < set.shortest {
		return nil
	}
	for _, n := range set.needles {
		for from := 0; ; {
			at := strings.Index(text[from:], n.text)
			if at < 0 {
				break
			}
			at += from
			if from = at + len(n.text); n.fits == nil || n.fits(text[:at], text[from:]) {
				spans = append(spans, span{at + n.before, from - n.after, n.name})
			}
		}
	}
	if layers > 0 {
		if plain, changed := unescape(text, nil); changed {
			spans = append(spans, locate(text, set.findBelow(plain, layers-1))...)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
