package store

import (
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// A request is a statement with its own copy of its arguments, as PostgreSQL takes them.
type request struct {
	*statement
	values  [][]byte
	formats []int16 // nil if all are text
}

// newRequest encodes the arguments as text, which the server reads as whatever type the statement needs.
// So it does not have to be asked for the types first. Bytes go as they are.
func newRequest(s *statement, args []any) (request, error) {
	r := request{statement: s, values: make([][]byte, len(args))}
	for i, arg := range args {
		value, err := driverValue(arg)
		if err != nil {
			return request{}, fmt.Errorf("argument $%d: %w", i+1, err)
		}
		switch value := value.(type) {
		case nil:
		case string:
			r.values[i] = []byte(Storable(value))
		case int64:
			r.values[i] = strconv.AppendInt(nil, value, 10)
		case bool, float64:
			r.values[i] = fmt.Append(nil, value)
		case []byte:
			if r.formats == nil {
				r.formats = make([]int16, len(args))
			}
			r.values[i], r.formats[i] = bytes.Clone(value), pgtype.BinaryFormatCode
		default:
			return request{}, fmt.Errorf("argument $%d is a %T", i+1, value)
		}
	}
	return r, nil
}

// plainRequests are statements that have no arguments, and whose rows are not wanted.
func plainRequests(queries ...string) []request {
	requests := make([]request, len(queries))
	for i, query := range queries {
		requests[i].statement = &statement{sql: query}
	}
	return requests
}

func (r request) size() int {
	size := 0
	for _, value := range r.values {
		size += len(value)
	}
	return size
}

// Storable replaces NUL bytes and invalid UTF-8, which SQLite accepts in text and PostgreSQL refuses.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
}

// binaryResults asks for every column in binary.
var binaryResults = []int16{pgtype.BinaryFormatCode}

// decodeRow appends a copy of each column's value to row.
func decodeRow(row []driver.Value, fields []pgconn.FieldDescription, values [][]byte) ([]driver.Value, error) {
	for i, encoded := range values {
		value, err := decodeValue(fields[i].DataTypeOID, encoded)
		if err != nil {
			return nil, fmt.Errorf("read column %d: %w", i+1, err)
		}
		row = append(row, value)
	}
	return row, nil
}

// decodeValue reads the types of this package's tables itself, and leaves what expressions add to the driver.
func decodeValue(oid uint32, encoded []byte) (driver.Value, error) {
	switch {
	case encoded == nil:
		return nil, nil
	case oid == pgtype.TextOID:
		return string(encoded), nil
	case oid == pgtype.Int8OID && len(encoded) == 8:
		return int64(binary.BigEndian.Uint64(encoded)), nil
	case oid == pgtype.BoolOID && len(encoded) == 1:
		return encoded[0] == 1, nil
	case oid == pgtype.ByteaOID:
		return bytes.Clone(encoded), nil
	}
	types := typeMaps.Get().(*pgtype.Map)
	defer typeMaps.Put(types)
	known, ok := types.TypeForOID(oid)
	if !ok {
		return nil, fmt.Errorf("its type, %d, is unknown", oid)
	}
	return known.Codec.DecodeDatabaseSQLValue(types, oid, pgtype.BinaryFormatCode, encoded)
}

// typeMaps holds the driver's tables of types, which are not safe for concurrent use.
var typeMaps = sync.Pool{New: func() any { return pgtype.NewMap() }}
