package database

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"belljar/internal/base/lazy"
	"belljar/internal/base/querytext"
)

const postgresVersion = "16.4"

// isPostgres recognises a start-up message, or a request for encryption, by the code after its length.
func isPostgres(start []byte) bool {
	const version3, request = 3, 1234
	if len(start) < 8 || start[0] != 0 || start[1] != 0 {
		return false
	}
	major := binary.BigEndian.Uint16(start[4:])
	return major == version3 && start[6] == 0 && start[7] <= 2 || major == request
}

type postgres struct {
	session
	conn       Conn
	wire       *pgproto3.Backend
	statements prepared
	types      prepared // of each statement's parameters, as the client gave them, four bytes each
	portal     portal   // the latest: drivers run each before they bind the next
	skipping   bool     // after an error, until the client's Sync
}

// portal is a statement with its values.
type portal struct {
	text    string
	hostile bool
	formats []int16
	ran     bool
}

// Postgres speaks version 3 of PostgreSQL's protocol, both simple and extended.
func Postgres(c Conn) {
	p := &postgres{session: session{dialect: querytext.PostgreSQL}, conn: c}
	for open, held := p.start(), 0; open; held++ {
		message, err := p.wire.Receive()
		if open = err == nil && p.handle(message); open && (awaitsAnswer(message) || held > maxHeld) {
			open, held = p.wire.Flush() == nil, 0
		}
	}
}

// maxHeld bounds the messages whose answers are held back. Holding them keeps a query and its values in one recording.
const maxHeld = 16

func awaitsAnswer(message pgproto3.FrontendMessage) bool {
	switch message.(type) {
	case *pgproto3.Query, *pgproto3.Sync, *pgproto3.Flush:
		return true
	}
	return false
}

var readOnlyOption = lazy.Regexp(`default.transaction.read.only\s*=\s*(\w+)`)

// start asks for no password, since a client that has none would give up.
func (p *postgres) start() bool {
	for range 3 {
		p.wire = pgproto3.NewBackend(p.conn, p.conn)
		p.wire.SetMaxBodyLen(maxMessage)
		message, _ := p.wire.ReceiveStartupMessage()
		switch m := message.(type) {
		case *pgproto3.GSSEncRequest:
			_, _ = p.conn.Write([]byte("N"))
		case *pgproto3.SSLRequest:
			if _, _ = p.conn.Write([]byte("S")); !p.conn.StartTLS() {
				return false
			}
		case *pgproto3.StartupMessage:
			option := readOnlyOption().FindStringSubmatch(m.Parameters["options"])
			p.setDefault(isOn(m.Parameters["default_transaction_read_only"]) || option != nil && isOn(option[1]))
			return p.welcome()
		default:
			return false
		}
	}
	return false
}

func (p *postgres) welcome() bool {
	p.wire.Send(&pgproto3.AuthenticationOk{})
	for _, pair := range [][2]string{
		{"server_version", postgresVersion}, {"server_encoding", "UTF8"}, {"client_encoding", "UTF8"},
		{"DateStyle", "ISO, MDY"}, {"IntervalStyle", "postgres"}, {"TimeZone", "UTC"}, {"integer_datetimes", "on"},
		{"standard_conforming_strings", "on"}, {"is_superuser", "off"}, {"in_hot_standby", "off"},
	} {
		p.wire.Send(&pgproto3.ParameterStatus{Name: pair[0], Value: pair[1]})
	}
	p.wire.Send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: make([]byte, 4)})
	p.ready()
	return p.wire.Flush() == nil
}

// handle answers one message, and reports whether to go on.
func (p *postgres) handle(message pgproto3.FrontendMessage) bool {
	if _, sync := message.(*pgproto3.Sync); p.skipping && !sync {
		return true
	}
	switch m := message.(type) {
	case *pgproto3.Query:
		p.query(m.String)
	case *pgproto3.Parse:
		return p.prepare(m)
	case *pgproto3.Bind:
		text := p.statements.texts[m.PreparedStatement]
		hostile := isHostile([]byte(text)) || slices.ContainsFunc(m.Parameters, isHostile)
		p.portal = portal{text: text, hostile: hostile, formats: slices.Clone(m.ResultFormatCodes)}
		p.wire.Send(&pgproto3.BindComplete{})
	case *pgproto3.Describe:
		p.describe(m)
	case *pgproto3.Execute:
		p.runPortal()
	case *pgproto3.Close:
		if m.ObjectType == 'S' {
			p.statements.drop(m.Name)
			p.types.drop(m.Name)
		}
		p.wire.Send(&pgproto3.CloseComplete{})
	case *pgproto3.Sync:
		p.ready()
	case *pgproto3.Flush:
	default:
		return false
	}
	return true
}

func (p *postgres) ready() {
	status := "ITIE"[oneIf(p.explicit)+2*oneIf(p.aborted)]
	p.skipping = false
	p.wire.Send(&pgproto3.ReadyForQuery{TxStatus: status})
}

func (p *postgres) fail(f *failure) {
	p.skipping = true
	p.wire.Send(&pgproto3.ErrorResponse{
		Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: f.postgres, Message: f.message,
	})
}

func (p *postgres) query(text string) {
	done, failed := p.run(p.conn, text, true)
	hostile := isHostile([]byte(text))
	for _, statement := range done {
		r := resultOf(p.dialect, statement, hostile)
		if r.columns != nil {
			p.wire.Send(rowDescription(r, nil))
		}
		p.complete(statement, r, nil)
	}
	p.conclude(done, failed)
	p.ready()
}

func (p *postgres) conclude(done []querytext.Statement, failed *failure) {
	if failed != nil {
		p.fail(failed)
	} else if len(done) == 0 {
		p.wire.Send(&pgproto3.EmptyQueryResponse{})
	}
}

func (p *postgres) prepare(m *pgproto3.Parse) bool {
	if _, failed := p.parse(m.Query, false); failed != nil {
		p.conclude(p.run(p.conn, m.Query, false))
		return true
	}
	p.wire.Send(&pgproto3.ParseComplete{})
	types, _ := binary.Append(nil, binary.BigEndian, m.ParameterOIDs)
	return p.statements.put(m.Name, m.Query) && p.types.put(m.Name, string(types))
}

func (p *postgres) describe(m *pgproto3.Describe) {
	described := p.portal
	if m.ObjectType == 'S' {
		described = portal{text: p.statements.texts[m.Name]}
	}
	var statement querytext.Statement
	if all, _ := p.parse(described.text, false); len(all) > 0 {
		statement = all[0]
	}
	if m.ObjectType == 'S' {
		p.wire.Send(&pgproto3.ParameterDescription{ParameterOIDs: parameterTypes(statement, p.types.texts[m.Name])})
	}
	if r := resultOf(p.dialect, statement, false); r.columns != nil {
		p.wire.Send(rowDescription(r, described.formats))
	} else {
		p.wire.Send(&pgproto3.NoData{})
	}
}

func (p *postgres) runPortal() {
	if p.portal.ran { // a cursor asks for more rows
		p.wire.Send(&pgproto3.CommandComplete{CommandTag: []byte("SELECT 0")})
		return
	}
	p.portal.ran = true
	done, failed := p.run(p.conn, p.portal.text, false)
	for _, statement := range done {
		p.complete(statement, resultOf(p.dialect, statement, p.portal.hostile), p.portal.formats)
	}
	p.conclude(done, failed)
}

// complete sends a statement's row and its tag.
func (p *postgres) complete(statement querytext.Statement, r result, formats []int16) {
	if r.columns != nil && !r.empty {
		row := &pgproto3.DataRow{}
		for i, c := range r.columns {
			row.Values = append(row.Values, postgresValue(c, formatOf(formats, i) == pgproto3.BinaryFormat))
		}
		p.wire.Send(row)
	}
	tag, rows := strings.ToUpper(statement.At(0).Text), strconv.Itoa(oneIf(!r.empty))
	switch tag {
	case "INSERT":
		tag += " 0 " + rows
	case "UPDATE", "DELETE", "SELECT", "FETCH":
		tag += " " + rows
	case "WITH":
		tag = "SELECT " + rows
	}
	p.wire.Send(&pgproto3.CommandComplete{CommandTag: bytes.ReplaceAll([]byte(tag), []byte{0}, nil)})
}
