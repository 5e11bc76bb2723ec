package rules

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// setupFinding gathers one finding from all the entries that start a server.
type setupFinding struct {
	proofs   []Proof
	remedies []string
	names    []string
	objects  finding.Objects
}

// add notes a place in a config, and what is wrong there.
func (s *setupFinding) add(at evidence.Mention, format string, args ...any) {
	s.proofs = addProof(s.proofs, Proof{Kind: finding.Config, Text: say(format, args...), File: at.File, Line: at.Line})
	if at.Text != "" && !slices.Contains(s.names, at.Text) {
		s.names = append(s.names, at.Text)
	}
}

// advise adds a sentence to the fix, in the terms of an entry's client.
func (s *setupFinding) advise(e *evidence.Entry, remedy string) {
	agent := e.Agent
	if agent == "unknown" {
		agent = "the agent"
	}
	if sentence := "In " + agent + ", " + remedy + "."; remedy != "" && !slices.Contains(s.remedies, sentence) {
		s.remedies = append(s.remedies, sentence)
	}
}

// finding returns what was gathered, if anything; then ends the fix.
func (s *setupFinding) finding(severity evidence.Severity, title finding.Text, then string) []Finding {
	if len(s.proofs) == 0 {
		return nil
	}
	return []Finding{{
		Severity: severity, Confidence: finding.Strong, Title: title, Proofs: s.proofs, Objects: s.objects,
		Fix: strings.TrimSpace(strings.Join(append(s.remedies, then), " ")),
	}}
}

// inUse yields the entries that an agent starts.
func (f *Facts) inUse(yield func(*evidence.Entry) bool) {
	for i := range f.Entries {
		if e := &f.Entries[i]; e.Setup != nil && !e.Setup.Idle && !e.Disabled && !yield(e) {
			return
		}
	}
}

// confined reports whether agents start the server or hook, and only ever confined.
func (f *Facts) confined() (confined bool) {
	for _, e := range f.Entries {
		if e.Disabled || e.Setup != nil && e.Setup.Idle { // a hook's entry has no Setup
			continue
		}
		if confined = e.ConfinedBy != ""; !confined {
			break
		}
	}
	return confined
}

func entryLine(e *evidence.Entry) evidence.Mention {
	return evidence.Mention{File: e.File, Line: e.Line}
}

// hardenCommand is the command that confines an entry.
func hardenCommand(e *evidence.Entry) string {
	if cmp.Or(e.Level, "user") == "user" && e.Agent != "unknown" {
		return "belljar harden"
	}
	return "belljar harden --from " + e.File
}
