package database

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"belljar/internal/base/querytext"
)

func postgresValue(c column, isBinary bool) []byte {
	one := oneIf(c.value == "1")
	switch {
	case c.kind == typeBool && isBinary:
		return []byte{byte(one)}
	case c.kind == typeBool:
		return []byte{"ft"[one]}
	case c.kind == typeInteger && isBinary:
		return []byte{0, 0, 0, byte(one)}
	}
	return []byte(c.value)
}

// formatOf returns a column's format. A single one stands for all.
func formatOf(formats []int16, column int) int16 {
	if len(formats) == 0 {
		return pgproto3.TextFormat
	}
	return formats[min(column, len(formats)-1)]
}

func rowDescription(r result, formats []int16) *pgproto3.RowDescription {
	types := [...]uint32{typeText: pgtype.TextOID, typeInteger: pgtype.Int4OID, typeBool: pgtype.BoolOID}
	description := &pgproto3.RowDescription{}
	for i, c := range r.columns {
		description.Fields = append(description.Fields, pgproto3.FieldDescription{
			Name: []byte(c.name), DataTypeOID: types[c.kind], DataTypeSize: -1, TypeModifier: -1,
			Format: formatOf(formats, i),
		})
	}
	return description
}

// parameterTypes guesses the types that the client left open. Some drivers refuse a value of another type.
func parameterTypes(s querytext.Statement, given string) (types []uint32) {
	for i, t := range s.Tokens {
		n, err := strconv.Atoi(strings.TrimPrefix(t.Text, "$"))
		if t.Text[0] != '$' || err != nil || n < 1 || n > maxParameters {
			continue
		}
		for len(types) < n {
			types = append(types, pgtype.TextOID)
		}
		cast := s.At(i + 3)
		if !s.At(i + 1).Is(":") {
			cast = s.At(-1)
		}
		switch {
		case 4*n <= len(given) && given[4*n-4:4*n] != "\x00\x00\x00\x00":
			types[n-1] = binary.BigEndian.Uint32([]byte(given[4*n-4 : 4*n]))
		case s.At(i-2).Is("any", "all"):
			types[n-1] = pgtype.TextArrayOID
		case s.At(i-1).Is("limit", "offset"), cast.Is("int", "integer", "bigint", "int4", "int8"):
			types[n-1] = pgtype.Int8OID
		case cast.Is("bool", "boolean"):
			types[n-1] = pgtype.BoolOID
		}
	}
	return types
}
