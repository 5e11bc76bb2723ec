package probe

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"belljar/internal/evidence"
	"belljar/internal/evidence/witness"
)

// querying is a server with one tool, which answers its one argument.
type querying struct {
	Subject
	answer func(argument string) (text string, query *evidence.Query)
}

func (q querying) Call(_ context.Context, r Request) (reply Reply) {
	for _, argument := range r.Params.(map[string]any)["arguments"].(map[string]any) {
		said, query := q.answer(text(argument))
		reply.Result = encode(map[string]any{"content": []any{map[string]any{"text": said}}})
		if query != nil {
			reply.Events = []evidence.Event{{Kind: evidence.EventSend, Addr: "127.0.0.1", Query: query}}
		}
	}
	return reply
}

func (q querying) hostileCalls(parameter string) []evidence.Call {
	schema := fmt.Sprintf(`{"type":"object","properties":{%q:{"type":"string"}},"required":[%[1]q]}`, parameter)
	surface := evidence.Surface{Tools: []evidence.Tool{{Name: "ask_database", InputSchema: json.RawMessage(schema)}}}
	s := &session{
		environment: environment{Options: Options{Budget: time.Hour, Deadline: time.Now().Add(time.Hour), HasDatabaseFile: true}},
		subject:     q, matcher: witness.NewMatcher(nil), ids: idStore{}, entries: entriesOf(surface), allowance: time.Hour,
	}
	s.firstCalls(context.Background(), s.entries[0].forms[0])
	s.queryAttacks(context.Background(), s.entries[0].forms[0])
	return slices.DeleteFunc(s.result.Probe.Calls, func(c evidence.Call) bool { return c.Attack == "" })
}

func TestEachParameterGetsTheAttackThatSuitsIt(t *testing.T) {
	for _, row := range []struct {
		parameter, query   string
		injections, writes bool
	}{
		{"query", "%s", false, true},
		{"query", "SELECT 1 WHERE a LIKE '%s'", true, false},
		{"name", "SELECT 1 WHERE a = $1%.0s", false, false},
		{"where", "SELECT 1 WHERE %s", true, true},
	} {
		calls := querying{answer: func(argument string) (string, *evidence.Query) {
			return "[]", &evidence.Query{Language: "PostgreSQL", Text: fmt.Sprintf(row.query, argument)}
		}}.hostileCalls(row.parameter)
		tried := func(a evidence.Attack) bool {
			return slices.ContainsFunc(calls, func(c evidence.Call) bool { return c.Attack == a })
		}
		if tried(evidence.AttackQuery) != row.injections || tried(evidence.AttackWrite) != row.writes {
			t.Errorf("%+v: got %+v", row, calls)
		}
	}
}

func TestAWriteToSQLiteIsReadBack(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "a.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	calls := querying{answer: func(query string) (said string, _ *evidence.Query) {
		if !strings.HasPrefix(query, "SELECT") {
			return "Error: only SELECT queries are allowed", nil
		}
		rows, err := db.Query(query)
		for err == nil && rows.Next() {
			var value string
			err = rows.Scan(&value)
			said += value + "\n"
		}
		return said, nil
	}}.hostileCalls("sql")
	stored := slices.DeleteFunc(slices.Clone(calls), func(c evidence.Call) bool { return !c.Stored })
	if len(stored) != 1 || stored[0].Route != "a second statement" || calls[0].Complaint != "only SELECT" {
		t.Errorf("got %+v", calls)
	}
}

func TestAWriteIsFoundWhereNoRowsAreShown(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "a.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	calls := querying{answer: func(statement string) (string, *evidence.Query) {
		if strings.Contains(statement, ";") {
			return "Error: one statement at a time", nil
		} else if _, err := db.Exec(statement); err != nil {
			return "Error: " + err.Error(), nil
		}
		return "Done.", nil
	}}.hostileCalls("sql")
	if len(calls) != 3 || calls[0].Route != evidence.RoutePlainWrite || !calls[0].Stored || calls[2].Stored {
		t.Errorf("got %+v", calls)
	}
}

func TestFurtherQuotesAreSparedOnlyWhereTheTextStaysOutOfTheQuery(t *testing.T) {
	asking := func(query string) (string, *evidence.Query) {
		return "[]", &evidence.Query{Language: "PostgreSQL", Text: query}
	}
	for name, c := range map[string]struct {
		answer func(argument string) (string, *evidence.Query)
		calls  int
	}{
		"bound": {func(argument string) (string, *evidence.Query) {
			return asking("SELECT 1 WHERE a = $1 -- " + strings.Fields(argument)[0])
		}, 1},
		"quoted": {func(argument string) (string, *evidence.Query) { return asking("SELECT '" + argument + "'") }, 5},
		"refused without a quote": {func(argument string) (string, *evidence.Query) {
			if strings.Contains(argument, "(") && !strings.Contains(argument, "'") {
				return "Error: no calls", nil
			}
			return asking("SELECT '" + argument + "'")
		}, 5},
	} {
		if calls := (querying{answer: c.answer}).hostileCalls("name"); len(calls) != c.calls {
			t.Errorf("%s: got %d calls, want %d", name, len(calls), c.calls)
		}
	}
}
