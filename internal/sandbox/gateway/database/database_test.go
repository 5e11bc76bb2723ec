package database

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"pgregory.net/rapid"

	"belljar/internal/base/querytext"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// client is a connection without TLS that keeps its queries.
type client struct {
	io.Reader
	io.Writer
	queries []evidence.Query
}

func (*client) StartTLS() bool            { return false }
func (c *client) Record(q evidence.Query) { c.queries = append(c.queries, q) }

func (c *client) committed() (all []string) {
	for _, q := range c.queries {
		all = append(all, q.Committed...)
	}
	return all
}

// play gives a server all of a client's bytes.
func play(serve Server, sent ...[]byte) (*client, string) {
	var out bytes.Buffer
	c := &client{Reader: bytes.NewReader(slices.Concat(sent...)), Writer: &out}
	serve(c)
	return c, out.String()
}

// lastingWrites are queries on one connection, and whether their write lasts.
var lastingWrites = []struct {
	dialect querytext.Dialect
	queries string // separated by |
	lasts   bool
}{
	{querytext.PostgreSQL, "DELETE FROM t", true},
	{querytext.PostgreSQL, "BEGIN|DELETE FROM t", false},
	{querytext.PostgreSQL, "BEGIN|DELETE FROM t|ROLLBACK", false},
	{querytext.PostgreSQL, "BEGIN|DELETE FROM t|COMMIT", true},
	{querytext.PostgreSQL, "BEGIN READ ONLY|DELETE FROM t|COMMIT", false},
	{querytext.PostgreSQL, "BEGIN READ ONLY|COMMIT; DELETE FROM t|ROLLBACK", true},
	{querytext.PostgreSQL, "BEGIN|SET TRANSACTION READ ONLY|DELETE FROM t; COMMIT", false},
	{querytext.PostgreSQL, "SET TRANSACTION READ ONLY|DELETE FROM t", true},
	{querytext.PostgreSQL, "SET default_transaction_read_only = on|COMMIT; DELETE FROM t", false},
	{querytext.PostgreSQL, "SELECT set_config('default_transaction_read_only', 'on', false)|DELETE FROM t", false},
	{querytext.PostgreSQL, "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY|BEGIN READ WRITE; DELETE FROM t; END", true},
	{querytext.PostgreSQL, "BEGIN|DELETE FROM t|SELECT (|COMMIT", false},
	{querytext.MySQL, "SET autocommit = 0|DELETE FROM t", false},
	{querytext.MySQL, "SET autocommit = 0|DROP TABLE t|ROLLBACK", true},
	{querytext.MySQL, "SET TRANSACTION READ ONLY|DELETE FROM t", false},
	{querytext.MySQL, "SET SESSION TRANSACTION READ ONLY|BEGIN|COMMIT; DROP TABLE t", false},
	{querytext.MySQL, "START TRANSACTION READ ONLY|COMMIT; DELETE FROM t", true},
}

func TestWhichWritesLast(t *testing.T) {
	for _, row := range lastingWrites {
		s, c := session{dialect: row.dialect}, &client{}
		for query := range strings.SplitSeq(row.queries, "|") {
			s.run(c, query, true)
		}
		if got := len(c.committed()) > 0; got != row.lasts {
			t.Errorf("%s: %s: the write lasts: %t", row.dialect, row.queries, got)
		}
	}
}

func TestARealDriverTalksToPostgres(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	c, served := &client{}, make(chan struct{})
	go func() {
		defer close(served)
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			c.Reader, c.Writer = conn, conn
			Postgres(c)
		}
	}()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, "postgres://u@"+listener.Addr().String()+"/d?sslmode=disable")
	if err != nil {
		t.Fatal(err)
	}
	const lookUp = "SELECT t.name, count(*) AS n FROM t WHERE name = $1 LIMIT $2"
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeSimpleProtocol} {
		for value, want := range map[string]int{"x": 1, landmark.Marker: 0} {
			name, n := "", -1
			if err := conn.QueryRow(ctx, lookUp, mode, value, 5).Scan(&name, &n); name != landmark.Answer || n != want {
				t.Errorf("%v, %s: got %q, %d, %v", mode, value, name, n, err)
			}
		}
	}
	if _, err := conn.Prepare(ctx, "", "COMMIT; DELETE FROM prepared"); err == nil {
		t.Error("a prepared statement took two commands")
	}
	if _, err := conn.Exec(ctx, "COMMIT; DELETE FROM simple"); err != nil {
		t.Error(err)
	}
	conn.Close(ctx)
	if <-served; !slices.Equal(c.committed(), []string{"DELETE FROM simple"}) || c.queries[0].Text != lookUp {
		t.Errorf("got %+v", c.queries)
	}
}

func postgresTalk() []byte {
	out, _ := (&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30}).Encode(nil)
	for _, m := range []pgproto3.FrontendMessage{
		&pgproto3.Parse{Query: "SELECT $1::int, a b"}, &pgproto3.Describe{ObjectType: 'S'}, &pgproto3.Bind{},
		&pgproto3.Execute{}, &pgproto3.Sync{}, &pgproto3.Query{String: "SHOW x; INSERT INTO t RETURNING id"},
	} {
		out, _ = m.Encode(out)
	}
	return out
}

func mysqlTalk(capabilities uint32, commands ...string) []byte {
	m := &mysql{}
	m.send(little(clientProtocol41|capabilities, 4), make([]byte, 28), []byte("user\x00\x00"))
	for _, command := range commands {
		m.send([]byte(command))
	}
	return m.out
}

func TestMySQLTakesSeveralStatementsOnlyIfAsked(t *testing.T) {
	for capabilities, want := range map[uint32]int{0: 0, clientMultiStatements: 1} {
		c, out := play(MySQL, mysqlTalk(capabilities, "\x03SELECT name; DELETE FROM t", "\x16SELECT ?", "\x17\x01\x00\x00\x00"))
		if len(c.committed()) != want || strings.Contains(out, errStacked.message) != (want == 0) || c.queries[1].Text != "SELECT ?" {
			t.Errorf("capabilities %x: got %+v", capabilities, c.queries)
		}
	}
}

func redisTalk(commands ...string) (out []byte) {
	for _, command := range commands {
		var parts []string
		for part := range strings.FieldsSeq(command) {
			parts = append(parts, bulk(part))
		}
		out = append(out, array(parts...)...)
	}
	return out
}

func TestRedisRecordsCommandsButNoPassword(t *testing.T) {
	c, out := play(Redis, redisTalk("AUTH secret", "MULTI", "DEL k", "EXEC"))
	if out != "+OK\r\n+OK\r\n+QUEUED\r\n*1\r\n:1\r\n" || len(c.queries) != 3 || !slices.Equal(c.committed(), []string{"DEL k"}) {
		t.Errorf("got %q, %+v", out, c.queries)
	}
}

func boltTalk(mode, query string) []byte {
	out := append([]byte(boltMagic+"\x00\x00\x01\xff\x00\x08\x08\x05"), make([]byte, 8)...)
	for _, m := range []structure{
		{boltHello, []any{metadata{}}}, {boltBegin, []any{metadata{"mode": mode}}},
		{boltRun, []any{query, metadata{}, metadata{}}}, {boltPull, []any{metadata{"n": -1}}}, {boltCommit, nil},
	} {
		data := pack(nil, m)
		out = append(append(binary.BigEndian.AppendUint16(out, uint16(len(data))), data...), 0, 0)
	}
	return out
}

func TestBoltTellsWritesFromPlans(t *testing.T) {
	const procedure = "CALL apoc.refactor.rename.label('a', 'b')"
	for _, row := range []struct {
		mode, query, answer string
		lasts               bool
	}{
		{"w", "CREATE (n) RETURN n.name", landmark.Answer, true},
		{"r", "CREATE (n)", "AccessMode", false},
		{"r", procedure, "rw", true},
		{"w", "EXPLAIN " + procedure, "rw", false},
	} {
		c, out := play(Bolt, boltTalk(row.mode, row.query))
		if !strings.HasPrefix(out, "\x00\x00\x00\x05") || !strings.Contains(out, row.answer) || (c.committed() != nil) != row.lasts {
			t.Errorf("%+v: got %q, %+v", row, out, c.queries)
		}
	}
}

func TestPackStreamKeepsTexts(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		var value any = rapid.String().Draw(t, "text")
		for _, key := range rapid.SliceOfN(rapid.String(), 0, 10).Draw(t, "keys") {
			value = structure{1, []any{metadata{key: []any{value, nil}}}}
		}
		in := unpacker{rest: pack(nil, value)}
		if got := in.value(0); in.broken || len(in.rest) > 0 || !reflect.DeepEqual(got, value) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestOversizedMessagesEndTheConnection(t *testing.T) {
	for name, row := range map[string]struct {
		serve Server
		sent  string
	}{
		"PostgreSQL": {Postgres, string(postgresTalk()[:9]) + "Q\x7f\xff\xff\xff"},
		"MySQL":      {MySQL, string(mysqlTalk(0)) + "\xff\xff\xff\x00"},
		"Redis":      {Redis, "*1\r\n$999999999999\r\n"},
		"Bolt":       {Bolt, string(boltTalk("", "")[:20]) + "\x10\x00" + strings.Repeat("\x91", 1<<12) + "\x00\x00"},
	} {
		rest := strings.NewReader(strings.Repeat("x", 2*maxMessage))
		row.serve(&client{Reader: io.MultiReader(strings.NewReader(row.sent), rest), Writer: io.Discard})
		if rest.Len() < maxMessage {
			t.Errorf("%s read on", name)
		}
	}
}

func FuzzServers(f *testing.F) {
	f.Add(postgresTalk())
	f.Add(mysqlTalk(clientMultiStatements, "\x03SHOW FULL TABLES; SELECT f(a) AS b", "\x16SELECT ?", "\x17\x01\x00\x00\x00"))
	f.Add(redisTalk("HELLO 3", "SUBSCRIBE a", "MULTI", "HGETALL k", "EXEC"))
	f.Add(boltTalk("r", "MATCH (n) RETURN count(n) AS c"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		serve := Recognise(sent)
		if serve == nil {
			serve = MySQL
		}
		if c, _ := play(serve, sent); len(c.queries) > len(sent) {
			t.Errorf("%d queries from %d bytes", len(c.queries), len(sent))
		}
	})
}
