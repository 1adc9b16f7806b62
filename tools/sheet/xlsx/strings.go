package xlsx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet/bounded"
)

const (
	maxShared     = 4_000_000
	maxSharedText = 64e6
	maxCellText   = 1 << 20
)

// sharedStrings is a workbook's table of cell texts. It joins them into one string to save memory.
type sharedStrings struct {
	text strings.Builder
	ends []int32 // the offset after each text
}

func (s *sharedStrings) read(x *bounded.XML) error {
	var item cellText
	return x.Each("si", func(xml.StartElement) error {
		item.Reset()
		if err := item.readRich(x); err != nil {
			return err
		}
		if len(s.ends) == maxShared || s.text.Len()+item.Len() > maxSharedText {
			return bounded.LimitError("it has over 4 million shared strings, or 64 MB of them")
		}
		s.text.Write(item.Bytes())
		s.ends = append(s.ends, int32(s.text.Len()))
		return nil
	})
}

func (s *sharedStrings) at(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", fmt.Errorf("no shared string %.20q", index)
	}

	var start int32
	if i > 0 {
		start = s.ends[i-1]
	}
	return s.text.String()[start:s.ends[i]], nil
}

// A cellText gathers the text of one cell, which may come in any number of pieces.
type cellText struct{ bytes.Buffer }

func (t *cellText) Write(piece []byte) (int, error) {
	if t.Len()+len(piece) > maxCellText {
		return 0, bounded.LimitError("it has a cell of over 1 MB")
	}
	return t.Buffer.Write(piece)
}

// readRich reads a text and its formatted runs, without their phonetic guides.
func (t *cellText) readRich(x *bounded.XML) error {
	return x.Content(nil, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "t":
			return x.Content(t, nil)
		case "r":
			return t.readRich(x)
		}
		return nil
	})
}

// escaped is how a workbook writes a character that XML cannot hold, such as _x000D_.
var escaped = lazyregexp.New(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(match string) string {
		code, _ := strconv.ParseUint(match[2:6], 16, 16) // it has matched four hex digits
		return string(rune(code))
	})
}
