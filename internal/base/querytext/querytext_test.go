package querytext

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var dialects = []Dialect{PostgreSQL, MySQL, Cypher}

func TestWhatIsCode(t *testing.T) {
	for text, want := range map[string][]Dialect{
		`a = 'x' mark '' `:           dialects,
		`a = 'x'' mark '`:            nil,
		`a = 'x\' mark '`:            {PostgreSQL},
		`a = 'x\'' mark -- '`:        {MySQL, Cypher},
		`a = E'x\' mark '`:           nil,
		`a = "x"" mark "`:            nil,
		"a = `x`` mark `":            {PostgreSQL},
		`a = $t$ $$ mark $t$`:        {MySQL, Cypher},
		`a = $1 mark $1`:             dialects,
		`/* /* */ mark */`:           {MySQL, Cypher},
		`/*!50000 mark */`:           {MySQL},
		"--x mark":                   {MySQL, Cypher},
		"# mark":                     {PostgreSQL, Cypher},
		"// mark":                    {PostgreSQL, MySQL},
		"-- ' \n mark":               {PostgreSQL, MySQL},
		`a = 'never closed mark`:     nil,
		`remark marks mark_1 "mark"`: nil,
	} {
		got := slices.DeleteFunc(slices.Clone(dialects), func(d Dialect) bool {
			return !Statement{Tokens: d.Tokens(text)}.Has("mark")
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: it is code in %v, want %v", text, got, want)
		}
	}
}

func TestWhatWrites(t *testing.T) {
	for d, cases := range map[Dialect]map[string]bool{
		PostgreSQL: {
			"/**/ delete from t": true, "SELECT 1 INTO t": true, "EXPLAIN (ANALYZE, BUFFERS) UPDATE t SET a = 1": true,
			"WITH x AS (DELETE FROM t RETURNING 1) SELECT 1": true, "WITH x AS (SELECT 1) DELETE FROM t": true,
			"EXPLAIN DELETE FROM t": false, "EXPLAIN (ANALYZE false) DELETE FROM t": false, "SELECT 'delete' FOR UPDATE": false,
			"SELECT * FROM (SELECT 1 INTO t) x": false, "WITH x AS (SELECT replace(a, 'b', 'c')) SELECT 1": false,
		},
		MySQL: {"/*!DROP TABLE t*/": true, "SELECT 1 INTO @a": false, "EXPLAIN ANALYZE DELETE FROM t": false},
		Cypher: {
			"MATCH (n) DETACH DELETE n": true, "CALL apoc.refactor.rename.label('a', 'b')": true,
			"MATCH (n:Set {create: 1}) RETURN n.delete": false, "CALL db.labels()": false, "EXPLAIN CREATE (n)": false,
		},
	} {
		for text, want := range cases {
			if all, _ := d.Statements(text); len(all) != 1 || d.Writes(all[0]) != want {
				t.Errorf("%s: %s: want one statement that writes: %t", d, text, want)
			}
		}
	}
}

func TestAStatementInBracketsDoesNotEnd(t *testing.T) {
	if _, ok := PostgreSQL.Statements("SELECT * FROM (SELECT 1; DELETE FROM t) x"); ok {
		t.Error("it was taken as well-formed")
	}
}

func TestAnEscapedValueIsOneToken(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom(dialects).Draw(t, "dialect")
		value := rapid.StringOf(rapid.RuneFrom([]rune("'\"`\\;-/*#$( a\n"))).Draw(t, "value")
		if d != PostgreSQL {
			value = strings.ReplaceAll(value, `\`, `\\`)
		}
		all, ok := d.Statements("SELECT '" + strings.ReplaceAll(value, "'", "''") + "' x")
		if !ok || len(all) != 1 || len(all[0].Tokens) != 3 {
			t.Fatalf("got %v", all)
		}
	})
}

func FuzzStatements(f *testing.F) {
	f.Add("WITH a AS (SELECT $x$;$x$, E'\\'') /*! DELETE */ FROM `t`; CALL a.b() -- c")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range dialects {
			end := 0
			for _, token := range d.Tokens(text) {
				if len(token.Bare()) > len(token.Text) || token.Start < end || !strings.HasPrefix(text[token.Start:], token.Text) {
					t.Fatalf("%s: %+v is not in its place", d, token)
				}
				end = token.Start + len(token.Text)
			}
			all, _ := d.Statements(text)
			for _, s := range all {
				d.Writes(s)
			}
		}
	})
}
