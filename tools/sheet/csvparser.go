package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"prodsec/tools/sheet/bounded"
)

// maxRecord limits the bytes of one row. The parser may need 40 bytes of memory for each.
const maxRecord = 1 << 20

// A csvParser splits text into rows, and numbers them as a spreadsheet does.
type csvParser struct {
	grid
	text   string
	source *bounded.Reader
	reader *csv.Reader

	line       int // the number of the row that was read last
	lineBreaks int // counts the line breaks inside cells, which do not start a row
}

func newCSVParser(text string, sep rune) *csvParser {
	source := &bounded.Reader{Source: strings.NewReader(text)}
	return &csvParser{
		grid:   grid{used: &usage{}},
		text:   text,
		source: source,
		reader: newCSVReader(source, sep),
	}
}

func newCSVReader(text io.Reader, sep rune) *csv.Reader {
	r := csv.NewReader(text)
	r.ReuseRecord = true
	r.Comma = sep
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = sep != '\t' && sep != ' '
	return r
}

// readRows adds up to limit rows to the grid. After an error, the grid keeps the rows before it.
func (p *csvParser) readRows(limit int) error {
	for len(p.rows) < limit {
		cells, err := p.readRecord()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		for _, cell := range cells {
			p.lineBreaks += strings.Count(cell, "\n")
		}
		if len(cells) > maxColumns {
			return fmt.Errorf("row %d has over 16,384 cells", p.line)
		}
		if err := p.add(Row{Line: p.line, Cells: cells}); err != nil {
			return fmt.Errorf("the file is too large: %w; split it", err)
		}
	}
	return nil
}

// readRecord returns the next row's cells, or io.EOF. It sets p.line.
func (p *csvParser) readRecord() ([]string, error) {
	start := p.reader.InputOffset()
	rest := p.text[start:]
	emptyLines := len(rest) - len(strings.TrimLeft(rest, "\n"))
	p.source.Allow(emptyLines + maxRecord)

	cells, err := p.reader.Read()
	switch {
	case err == nil:
		line, _ := p.reader.FieldPos(0)
		p.line = line - p.lineBreaks
		return cells, nil
	case errors.Is(err, io.EOF):
		return nil, io.EOF
	case errors.Is(err, bounded.ErrTooLong):
		return nil, fmt.Errorf(`row %d is over 1 MB long, or a quote (") in it is not closed`, p.line+emptyLines+1)
	}

	parseErr, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return nil, fmt.Errorf("split the file at %q: %w", p.reader.Comma, err)
	}
	p.line = parseErr.StartLine - p.lineBreaks
	if !errors.Is(parseErr, csv.ErrBareQuote) {
		return nil, quoteError(p.line)
	}
	return p.readLeniently(p.text[start:p.reader.InputOffset()])
}

// readLeniently reads a record that has a quote inside a cell, as in 27" Panel. Only such a record is
// read this way, because a lenient reader of the whole file would not notice an unclosed quote.
func (p *csvParser) readLeniently(record string) ([]string, error) {
	r := newCSVReader(strings.NewReader(record+"\n"), p.reader.Comma)
	r.LazyQuotes = true
	cells, err := r.Read()
	if err != nil {
		return nil, quoteError(p.line)
	}

	if isUnclosed := strings.HasSuffix(cells[len(cells)-1], "\n"); isUnclosed {
		return nil, quoteError(p.line)
	}
	return cells, nil
}

func quoteError(line int) error {
	return fmt.Errorf(`row %d: a quote (") opens a cell and is not closed at the end of that cell; `+
		`close it or remove it`, line)
}
