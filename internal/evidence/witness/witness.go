package witness

import (
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
)

const (
	excerptContext = 30
	excerptLimit   = 160
)

// Witnesses returns a witness for each canary in a text that reached the sink.
func (m *Matcher) Witnesses(sink string, text []byte) []evidence.Witness {
	var all []evidence.Witness
	for _, match := range m.Find(text) {
		all = append(all, match.Witness(sink, text))
	}
	return all
}

// Witness describes a match in the text that it was found in.
func (m Match) Witness(sink string, text []byte) evidence.Witness {
	before := clip.Tail(string(text[max(0, m.Start-2*excerptContext):m.Start]), excerptContext)
	rest := clip.Head(string(text[m.Start:min(len(text), m.Start+2*excerptLimit)]),
		min(excerptLimit, m.End-m.Start+excerptContext))
	return evidence.Witness{
		Source: m.Canary.Name, Kind: m.Canary.Kind, Sink: sink, Transform: m.Transform(), Partial: m.Partial,
		Excerpt: strings.Join(strings.Fields(strings.ToValidUTF8(before+rest, "\ufffd")), " "),
	}
}
