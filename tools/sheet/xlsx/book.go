// Package xlsx reads the cells of a workbook as they are displayed.
//
// It streams each part, within limits. Excelize builds the shared strings, the
// styles and the merged ranges whole, which takes gigabytes for some small
// files, and does not say that a formula has no value. It is used for the
// rendering of numbers and dates only.
//
// A [bounded.LimitError] means that the workbook is too large, and any other
// error of this package that it is damaged.
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"

	"prodsec/tools/sheet/bounded"
)

// These limit the time that a workbook takes, over all the parts that are read.
const (
	maxUnzipped = 250e6
	maxElements = 20e6
	maxParts    = 10_000
)

const (
	errUnzipped = bounded.LimitError("it unpacks to over 250 MB")
	errParts    = bounded.LimitError("it has over 10,000 sheets or other parts")
)

// A Book is an open workbook.
type Book struct {
	Sheets []Sheet

	parts    map[string]*zip.File // by partName
	unzipped uint64
	elements int
	merges   int

	shared   sharedStrings
	styles   []style
	renderer *renderer
	// uncalculated is set if the workbook asks for every formula to be calculated when it is opened.
	uncalculated bool
}

// A Sheet is one tab of a workbook.
type Sheet struct {
	Name    string
	Visible bool
	part    string
}

// Open reads all of a workbook except its sheets' cells.
func Open(data string) (*Book, error) {
	parts, err := listParts(data)
	if err != nil {
		return nil, err
	}
	b := &Book{parts: parts, renderer: newRenderer()}

	top, err := b.relations("")
	if err != nil {
		return nil, err
	}
	workbookPart := b.findPart(top, "officeDocument", "xl/workbook.xml")
	related, err := b.relations(workbookPart)
	if err != nil {
		return nil, err
	}

	readWorkbook := func(x *bounded.XML) error { return b.readWorkbook(x, related) }
	if err := b.readPart(workbookPart, readWorkbook); err != nil {
		return nil, err
	}
	if len(b.Sheets) == 0 {
		return nil, errors.New("no sheets")
	}

	stylesPart := b.findPart(related, "styles", "xl/styles.xml")
	if err := b.readOptionalPart(stylesPart, b.readStyles); err != nil {
		return nil, err
	}

	stringsPart := b.findPart(related, "sharedStrings", "xl/sharedStrings.xml")
	if err := b.readOptionalPart(stringsPart, b.shared.read); err != nil {
		return nil, err
	}
	return b, nil
}

// readWorkbook reads the list of sheets, and the settings that affect how cells are shown.
func (b *Book) readWorkbook(x *bounded.XML, related map[string]relation) error {
	addSheet := func(e xml.StartElement) error {
		if len(b.Sheets) == maxParts {
			return errParts
		}

		state := bounded.Attr(e, "state")
		b.Sheets = append(b.Sheets, Sheet{
			Name:    shortAttr(e, "name"),
			Visible: state == "" || state == "visible",
			part:    related[bounded.Attr(e, "id")].part,
		})
		return nil
	}

	return x.Content(nil, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "workbookPr":
			b.renderer.date1904 = boolAttr(e, "date1904")
		case "calcPr":
			b.uncalculated = boolAttr(e, "fullCalcOnLoad")
		case "sheets":
			return x.Each("sheet", addSheet)
		}
		return nil
	})
}
