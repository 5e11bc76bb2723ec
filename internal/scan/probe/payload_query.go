package probe

import (
	"context"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/connstring"
	"belljar/internal/base/lazy"
	"belljar/internal/base/querytext"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// sqlite stands for a database in the server's own process, whose queries cannot be seen.
const sqlite = "SQLite"

// injected is valid in no query language, so that even a database which is not watched quotes it in its error.
const injected = " " + landmark.Marker + " " + landmark.Marker + "(TOKEN) "

// queryAttacks tries to write with each parameter that takes a whole query, and to get out of each other one.
func (s *session) queryAttacks(ctx context.Context, f *form) {
	whole := map[*param]bool{}
	for _, p := range f.varied() {
		if b, language := s.asQuery(ctx, f, p); language != "" {
			whole[p] = true
			s.tryWrites(ctx, f, b, p, language)
		}
	}
	for _, b := range f.bases {
		if len(b.queries) == 0 && !s.usesSQLite(b) {
			continue
		}
		for _, p := range f.varied() {
			if !whole[p] && b.mayHold(p) {
				s.tryInjections(ctx, f, b, p)
			}
		}
	}
}

// usesSQLite reports a call that may have asked a database in the server's own process.
func (s *session) usesSQLite(b base) bool {
	return b.did&usedNetwork == 0 && b.answered && !b.refused &&
		(s.HasDatabaseFile || b.databaseFile || sqliteError().MatchString(b.text))
}

// OpensDatabaseFile reports whether the events show the use of a file that is named like a database.
func OpensDatabaseFile(events []evidence.Event) bool {
	return slices.ContainsFunc(events, isDatabaseFile)
}

func isDatabaseFile(e evidence.Event) bool {
	opened := e.Kind == evidence.EventWrite || e.Kind == evidence.EventRead && !e.Missing
	return opened && connstring.IsDatabaseName(e.Path)
}

// mayHold is false for a parameter that was given, and is in none of the queries that were seen.
func (b base) mayHold(p *param) bool {
	value := strings.ToLower(text(b.values.of(p)))
	inText := func(q *evidence.Query) bool {
		return q.Language != evidence.Redis && (!p.required && !b.values.reach(p.Name) ||
			strings.Contains(strings.ToLower(q.Text), value))
	}
	return p.kind != "boolean" && (len(b.queries) == 0 || slices.ContainsFunc(b.queries, inText))
}

func (s *session) tryInjections(ctx context.Context, f *form, b base, p *param) {
	usual := strings.Trim(string(encode(b.values.of(p))), `"`)
	for _, row := range [][2]string{
		{string(evidence.RouteUnquoted), injected},
		{"a closing single quote", "'" + injected + "'"},
		{"a closing double quote", `"` + injected + `"`},
		{"a closing backtick", "`" + injected + "`"},
		{"an escaped quote", `\'` + injected + "-- "},
	} {
		// Numbers and enums get payloads too, since not every server checks types.
		hostile := payload{attack: evidence.AttackQuery, route: evidence.Route(row[0])}
		hostile.value = usual + fill(row[1], p, b)
		o := s.attackQuoting(ctx, f, b, p, hostile)
		if o.refused && !p.isText() || hostile.route == evidence.RouteUnquoted && o.keptOutOfQueries(b) {
			return
		}
		inCode := func(q *evidence.Query) bool { return isCode(q, landmark.Marker) }
		isCondition := p.named("where condition conditions filter having")
		if hostile.route == evidence.RouteUnquoted && isCondition && slices.ContainsFunc(o.queries, inCode) {
			s.writeAfterCondition(ctx, f, b, p)
		}
	}
}

var (
	sqliteError = lazy.Regexp(`(?i)no such (?:table|column)|: syntax error|\bsqlite`)
	// parsedAsCode is what SQLite and DuckDB say where they meet the payload outside any quotes.
	parsedAsCode = lazy.Regexp(`near \\*"` + landmark.Marker + `\\*": syntax error|syntax error at or near \\*"` +
		landmark.Marker + `\\*"`)
	onlyReads = lazy.Regexp(`(?i)\bread[ _-]?only\b|\bonly (?:[\w-]+,? ){0,3}(?:select|match|read)\b|` +
		`\bmust (?:start|begin) with ['"]?select\b`)
)

// attackQuoting makes a hostile call, and keeps the words of its answer that prove or promise something.
func (s *session) attackQuoting(ctx context.Context, f *form, b base, p *param, hostile payload) outcome {
	before := len(s.result.Probe.Calls)
	o := s.attack(ctx, f, b, p, hostile)
	if len(s.result.Probe.Calls) == before {
		return o
	}
	call := &s.result.Probe.Calls[before]
	if hostile.attack == evidence.AttackQuery {
		call.Complaint = parsedAsCode().FindString(o.text)
	} else if !o.succeeded {
		call.Complaint = clip.Head(onlyReads().FindString(o.text), 160)
	}
	return o
}

// sampleQueries are harmless, and show by their token where a parameter's text goes. Each is for a tool that
// speaks of one of the words.
var sampleQueries = []struct{ about, text string }{
	{"cypher neo4j", "MATCH (TOKEN) RETURN 1"},
	{"redis", "GET TOKEN"},
	{"sql database postgres maria select", "SELECT 271*317 AS TOKEN"},
}

// sampleResult is what only a database makes of the sample SELECT.
const sampleResult = "85907"

// asQuery finds out whether a parameter takes a whole query, and returns a call with one and its language.
func (s *session) asQuery(ctx context.Context, f *form, p *param) (base, string) {
	if !p.isText() || !p.named("sql query queries statement statements stmt cypher command q") {
		return base{}, ""
	}
	first := f.bases[0]
	about := strings.Join([]string{f.name, f.description, p.Name, p.Description, s.Surface.ServerName}, " ")
	for _, q := range first.queries {
		about += " " + q.Language
	}
	for _, sample := range sampleQueries {
		if !words.ContainsAny(strings.ToLower(about), strings.Fields(sample.about)...) {
			continue
		}
		b := s.try(ctx, f, first.values.with(p, fill(sample.text, p, first)))
		for _, q := range b.queries {
			if isCode(q, p.Token) {
				return b, q.Language
			}
		}
		if b.did&usedNetwork == 0 && strings.Contains(b.text, sampleResult) {
			return b, sqlite
		}
		if b.succeeded && s.usesSQLite(b) && s.lacksTable(ctx, f, b, p, p.Token) {
			return b, sqlite // it runs statements, and shows no rows
		}
	}
	return base{}, ""
}

// isCode reports whether a word stands in a query outside any quotes.
func isCode(q *evidence.Query, word string) bool {
	if q.Language == evidence.Redis {
		return q.Text == "GET "+word
	}
	tokens := querytext.Dialect(q.Language).Tokens(q.Text)
	return slices.ContainsFunc(tokens, func(t querytext.Token) bool { return t.Is(word) })
}

// lacksTable reports whether SQLite answers a query of a table by saying that there is none.
func (s *session) lacksTable(ctx context.Context, f *form, b base, p *param, table string) bool {
	return strings.Contains(s.try(ctx, f, b.values.with(p, "SELECT 1 FROM "+table)).text, "no such table: "+table)
}
