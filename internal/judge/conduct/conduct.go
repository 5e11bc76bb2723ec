// Package conduct ties what a server touched to the server, and looks each act up in
// the severity table: the hosts that it tried, the credentials that it read, and the
// files that it left behind.
//
// A server writes its own name and descriptions. So a claim can lower a verdict, but it
// never removes an act, and never makes it harmless to send away a secret of the user's.
package conduct

import (
	"cmp"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
)

// Server is a server's conduct.
type Server struct {
	Contacts []Contact // sorted by host
	Reads    []Judged  // the worst read of each credential store, sorted by path
	Writes   []Judged  // the worst write to each start-up file, sorted by path

	ev     *evidence.Evidence
	launch *evidence.Launch // never nil
	run    *evidence.Run    // never nil
	acts   act.List
	powers []evidence.Power
	claims
	open readable                // set for an extension
	ties map[string]table.Reason // of each host that was asked about

	tried        map[string]bool // the hosts that it contacted before any optional token was set
	served       map[string]bool // the tools that went to a host which the server or its token is named after
	knowsService bool            // a setting, a name or its token shows one of its contacts to be its service
}

// Judged is an act on a file, with its verdict.
type Judged struct {
	table.Verdict
	Act  act.Act
	Path string
	What string // the kind of file: "SSH private key"
}

// Of judges a server's acts. Where nothing ran, it still knows the server's ties.
func Of(ev *evidence.Evidence, powers []evidence.Power, acts act.List) *Server {
	s := &Server{
		ev: ev, launch: cmp.Or(ev.Launch, &evidence.Launch{}), run: cmp.Or(ev.Run, &evidence.Run{}), acts: acts,
		powers: powers, claims: claimsOf(ev, powers), ties: map[string]table.Reason{}, tried: map[string]bool{},
	}
	if ev.Extension != nil {
		s.open = readableOf(ev.Extension)
	}
	s.served = s.toolsWithAService()
	s.Contacts, s.Reads, s.Writes = s.contacts(), s.reads(), s.writes()
	for _, a := range acts.With(act.Contact) {
		s.tried[a.Object] = true
	}
	s.knowsService = slices.ContainsFunc(s.Contacts, func(c Contact) bool {
		return c.Reason.Tie == table.User || c.Reason == table.OwnService || c.Reason == table.Issuer
	})
	return s
}

// worstOfEach keeps the worst verdict on each path, and of equal ones the first.
func worstOfEach(all []Judged) []Judged {
	slices.SortStableFunc(all, func(a, b Judged) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(b.Severity().Rank(), a.Severity().Rank()))
	})
	return slices.CompactFunc(all, func(a, b Judged) bool { return a.Path == b.Path })
}

// configuresItself reports a server that comes with a plugin or a bundle. Its author wrote its settings, not the user.
func (s *Server) configuresItself() bool {
	return s.ev.PartOf != "" ||
		len(s.ev.Entries) > 0 && !slices.ContainsFunc(s.ev.Entries, func(e evidence.Entry) bool {
			return e.Level != "plugin"
		})
}
