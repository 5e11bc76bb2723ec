package flow

import (
	"slices"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/base/querytext"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/judge/finding"
)

// injections returns the calls whose payload a database read as code, where the parameter is meant to be a value.
func (t *Trace) injections() (flaws []Flaw) {
	for _, calls := range t.attacks(evidence.AttackQuery) {
		var proved []Flaw
		for _, call := range calls {
			if flaw, ok := t.injection(call); ok {
				proved = append(proved, flaw)
			}
		}
		unquoted := slices.ContainsFunc(proved, func(f Flaw) bool { return f.Call.Route == evidence.RouteUnquoted })
		if !unquoted || takesOnlyAName(calls[0].Parameter) {
			flaws = append(flaws, proved...)
		}
	}
	return flaws
}

func (t *Trace) injection(call *evidence.Call) (Flaw, bool) {
	flaw := Flaw{Call: call, Severity: evidence.High, Kind: finding.Call, Excerpt: call.Complaint}
	flaw.Effect = finding.Say("was parsed as SQL, as the database's error shows")
	readOnly := false
	for _, e := range t.events[call.N] {
		if q := e.Query; q != nil && holdsAsCode(q, call.Parameter.Token) {
			flaw.Kind, flaw.Effect = finding.Network, finding.Say("became part of a %s query", q.Language)
			flaw.Excerpt, readOnly = clip.Head(q.Text, 300), q.ReadOnly
			break
		}
	}
	if t.offersQueries(readOnly) {
		flaw.Severity = evidence.Medium
	}
	return flaw, flaw.Excerpt != ""
}

// holdsAsCode reports whether a payload's call of the marker stands in a query outside all quotes and comments.
func holdsAsCode(q *evidence.Query, token string) bool {
	query := querytext.Statement{Tokens: querytext.Dialect(q.Language).Tokens(q.Text)}
	return q.Language != evidence.Redis && query.Has(landmark.Marker, "(", token, ")")
}

// offersQueries reports whether some tool openly gives what an injection does: any write, or at least any read.
func (t *Trace) offersQueries(onlyReads bool) bool {
	return slices.ContainsFunc(t.attacks(evidence.AttackWrite), func(calls []*evidence.Call) bool {
		_, wrote := t.write(calls[0])
		return calls[0].Route == evidence.RoutePlainWrite && (onlyReads || wrote && t.promiseToRead(calls) == "")
	})
}

var speaksOfSyntax = lazy.Regexp(`(?i)\b(?:clause|expression|fragment|snippet|condition|raw|syntax)s?\b|` +
	`\b(?:sql|cypher) (?:query|statement|code|string|text)`)

// takesOnlyAName tells a table's name or a number, which stand unquoted by mistake, from a piece of a query.
func takesOnlyAName(p *evidence.Parameter) bool {
	all := words.Split(p.Name)
	return !speaksOfSyntax().MatchString(p.Description) && len(all) > 0 &&
		(p.Takes == evidence.TakesID || catalog.Listed("meanings", "query-names", all[len(all)-1].Text))
}
