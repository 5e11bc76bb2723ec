// Package listing answers which servers the user's agents start, and what each
// can reach. It runs nothing.
package listing

import (
	"cmp"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/rules"
	"belljar/internal/report"
)

// Listing is the result of "belljar list".
type Listing struct {
	Servers []Server
	Hooks   []agents.Hook
	// Extensions are the skills and plugins.
	Extensions []*agents.Extension
	Errors     []string // one for each config that was found but could not be read

	home    string
	configs int
}

// Server is one entry, with what it can reach and what is wrong with it.
type Server struct {
	evidence.Entry
	Reach    *Reach           `json:"reach,omitempty"` // nil where nothing runs on this machine
	Findings []report.Finding `json:"findings"`

	skip, caveat string
}

// Build lists an inventory.
func Build(inv *agents.Inventory) *Listing {
	l := &Listing{
		Servers: make([]Server, len(inv.Servers)), Hooks: inv.Hooks, Extensions: inv.Extensions,
		home: inv.Machine.Home, configs: len(inv.Configs),
	}
	checks := slices.DeleteFunc(slices.Clone(rules.All()), func(r *rules.Rule) bool { return !finding.AboutConfig(r.ID) })
	entries := inv.Entries()
	agents.Each(len(entries), func(i int) {
		s := Server{
			Entry: entries[i], Reach: reachOf(&entries[i]), Findings: []report.Finding{}, skip: inv.Servers[i].Skip,
			caveat: inv.Servers[i].DisabledCaveat(),
		}
		facts := &rules.Facts{Evidence: &evidence.Evidence{Entries: entries[i : i+1]}}
		for _, r := range checks {
			for _, f := range r.Run(facts) {
				s.Findings = append(s.Findings, report.Word(f))
			}
		}
		slices.SortStableFunc(s.Findings, func(a, b report.Finding) int {
			return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
		})
		s.Setup = nil
		l.Servers[i] = s
	})
	// A bundle is a server, and also one of its agent's extensions.
	for _, s := range inv.Servers {
		if c := s.Config; s.IsBundle() {
			l.Extensions = append(slices.Clip(l.Extensions), &agents.Extension{
				Kind: evidence.KindPlugin, Name: s.Name, Agent: c.Client.Name, File: c.Path, Form: bundle, Level: c.Level,
				Disabled: s.Disabled,
			})
		}
	}
	for _, c := range inv.Broken {
		l.Errors = append(l.Errors, c.Err.Error())
	}
	return l
}
