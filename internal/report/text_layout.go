package report

import (
	"fmt"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/report/term"
)

// foldExtensions is the most skills, plugins and hooks that are all shown in full.
const foldExtensions = 5

// room is how much of the text report one target gets.
type room int

const (
	inCount room = iota
	inTable
	inFull
)

// layout is the targets of a report, each plugin before its parts, with the room for each.
type layout struct {
	order []*Server
	parts map[*Server][]*Server
	room  map[*Server]room
}

func layOut(servers []Server, verbose bool) layout {
	l := layout{parts: partsByWhole(servers), room: map[*Server]room{}}
	isPart, extensions := map[*Server]bool{}, 0
	for _, parts := range l.parts {
		for _, part := range parts {
			isPart[part] = true
		}
	}
	for i := range servers {
		if !servers[i].IsServer() {
			extensions++
		}
	}
	var place func(s *Server) room
	place = func(s *Server) room {
		if _, placed := l.room[s]; placed {
			return inCount
		}
		own := s.room()
		if verbose || extensions <= foldExtensions || !isPart[s] && len(servers)-len(isPart) == 1 {
			own = inFull
		}
		l.order, l.room[s] = append(l.order, s), own
		for _, part := range l.parts[s] {
			own = max(own, min(place(part), inTable))
		}
		l.room[s] = own
		return own
	}
	// The second round takes any that name each other as their whole.
	for _, parts := range []bool{false, true} {
		for i := range servers {
			if isPart[&servers[i]] == parts {
				place(&servers[i])
			}
		}
	}
	return l
}

// room says how much there is to say of a target that is one of many.
func (s *Server) room() room {
	switch worst := s.Worst(); {
	case s.IsServer(), s.unfinished(), worst.AtLeast(evidence.Medium), s.Drift != nil && s.Drift.Notable:
		return inFull
	case worst == evidence.Low, s.Detail.Previous != nil && s.Detail.Previous.Notable && !s.driftIsAside():
		return inTable
	}
	return inCount
}

func (l layout) with(rooms ...room) []*Server {
	return slices.DeleteFunc(slices.Clone(l.order), func(s *Server) bool { return !slices.Contains(rooms, l.room[s]) })
}

// overview writes the table, and counts the targets that are not in it.
func (t *textReport) overview(l layout) {
	rows := l.with(inTable, inFull)
	if len(rows) > 0 {
		summaryTable(&t.Page, rows)
	}
	var clean, unseen, off []*Server
	for _, s := range l.with(inCount) {
		switch {
		case s.Status == evidence.Skipped:
			off = append(off, s)
		case s.GradeNote != "":
			unseen = append(unseen, s)
		default:
			clean = append(clean, s)
		}
	}
	if len(rows) > 0 && len(rows) < len(l.order) {
		t.Line()
	}
	t.folded = t.folded || len(l.with(inFull)) < len(l.order)
	count := func(ink term.Ink, label string, servers []*Server) {
		if len(servers) > 0 {
			t.Line(ink.Of(fmt.Sprintf("%s: %s", label, countKinds(servers))))
		}
	}
	count(term.Green, "Nothing to report", clean)
	count(term.Yellow, "Nothing to report, but behaviour was not fully observed", unseen)
	count(term.Faint, "Skipped", off)
}
