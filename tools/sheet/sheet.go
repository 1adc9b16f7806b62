// Package sheet reads a table from a CSV or XLSX file as people keep them, and
// writes CSV that is safe to open in a spreadsheet.
//
// The caller describes the [Field] values that it wants. [Read] uses them to
// find the separator, the sheet and the header, and leaves the meaning of the
// cells to the caller. A file that could be read in two ways is refused.
// Errors can be shown to the user. They number rows as a spreadsheet does, and
// name the flags --encoding, --sheet and --map, so a command that uses this
// package should have those flags.
package sheet

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// MaxSize is the size in bytes of the largest file that [Read] accepts.
const MaxSize = 100e6

// ErrNoKey is returned when no header has a key column.
var ErrNoKey = errors.New("no column")

var errTooLarge = errors.New("the file is over 100 MB; split it, or remove what is not part of the table")

var errOldWorkbook = errors.New("the file is an old .xls workbook or has a password; " +
	"save it as .xlsx or CSV, without a password")

// These are the first bytes of a zip archive, and of the container that .xls and encrypted workbooks use.
const (
	zipMagic = "PK\x03\x04"
	oleMagic = "\xd0\xcf\x11\xe0"
)

// A Field is a column that the caller wants. Its name and aliases are
// matched against headers by [Fold]. An alias of two fields belongs to the first.
type Field struct {
	Name    string
	Aliases []string
	// Fallbacks are aliases that count only if no column has the name or an alias.
	Fallbacks []string
	Key       bool // the field identifies a row; a table needs one such column
}

// Options say what [Read] looks for, and where.
type Options struct {
	Fields []Field

	// Map gives the field of a column by its header, overriding names and
	// aliases. The field [Ignore] leaves the column out.
	Map map[string]string

	// Prefix, such as "label:", begins fields that have no [Field]. A header or a
	// field of Map that begins with it is a field of that name.
	Prefix string

	// Encoding is the WHATWG name of a CSV file's encoding. Empty means UTF-8.
	// A byte-order mark overrides it.
	Encoding string

	// Sheet names a workbook's sheet. Empty means the one visible sheet that
	// has a header with a key column.
	Sheet string
}

// A Table is the rows below the header, without empty rows and repeats of
// the header.
type Table struct {
	Columns map[string]Column // by field name
	Unused  []string          // the other headers, and columns with cells but no header
	Spare   []Column          // the unused columns that have a header which names no field
	Header  []string
	Rows    []Row
}

// A Column is the place of a field in the file.
type Column struct {
	Index  int
	Header string
}

// A Row is one row of a file.
type Row struct {
	Line     int      // the row's number in a spreadsheet
	Cells    []string // as displayed and trimmed, up to the last that is not empty; see [Clean]
	Banner   bool     // its only cell is merged across columns, as a heading is
	Bold     bool     // all of its text is bold
	Overflow bool     // it has more cells than the header, so they may have shifted
	Short    bool     // it has fewer cells than the header, in a format that keeps empty ones

	width int // how many cells it has, with the empty ones at its end
}

// Cell returns the row's cell for a field, or "" if there is none.
func (t Table) Cell(r Row, field string) string {
	c, ok := t.Columns[field]
	if !ok {
		return ""
	}
	return r.cell(c.Index)
}

// Filled returns the cells that are not empty.
func (r Row) Filled() []string {
	filled := make([]string, 0, len(r.Cells))
	for _, c := range r.Cells {
		if c != "" {
			filled = append(filled, c)
		}
	}
	return filled
}

func (r Row) cell(i int) string {
	if i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Read is [Parse] for the file at path.
func Read(path string, opt Options) (Table, error) {
	data, err := ReadFile(path)
	if err != nil {
		return Table{}, err
	}
	return Parse(data, opt)
}

// Parse returns the table in a file. The content decides whether the file is a workbook or text.
func Parse(data string, opt Options) (Table, error) {
	s, err := newSchema(opt)
	if err != nil {
		return Table{}, err
	}

	switch {
	case IsWorkbook(data):
		return readWorkbook(data, opt.Sheet, s)
	case strings.HasPrefix(data, oleMagic):
		return Table{}, errOldWorkbook
	case opt.Sheet != "":
		return Table{}, fmt.Errorf("the file is not a workbook, so it has no sheet %q; leave out --sheet", opt.Sheet)
	}

	text, err := Decode(data, opt.Encoding)
	if err != nil {
		return Table{}, err
	}
	return readCSV(text, s)
}

// IsWorkbook reports whether a file's content starts as an XLSX file's does.
func IsWorkbook(data string) bool { return strings.HasPrefix(data, zipMagic) }

// ReadFile refuses a file of over [MaxSize] bytes. It returns a string so that text needs no second copy.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }() // it is only read

	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > MaxSize {
		return "", errTooLarge
	}

	var data strings.Builder
	data.Grow(int(info.Size()))
	size, err := io.Copy(&data, io.LimitReader(f, MaxSize+1)) // a pipe has no size
	if err != nil {
		return "", err
	}
	if size > MaxSize {
		return "", errTooLarge
	}
	return data.String(), nil
}
