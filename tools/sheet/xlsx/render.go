package xlsx

import (
	"math"
	"strconv"

	"github.com/xuri/excelize/v2"

	"prodsec/tools/sheet/bounded"
)

const (
	// maxRendered limits the time that goes into rendering, which is slow. It counts each rendering
	// by the length of its code and its result, and allows for about 300,000 different values.
	maxRendered = 6_000_000
	maxRecent   = 10_000
)

// A renderer shows values in their formats. It chooses a format's section itself, since excelize shows
// zero by the first one and ignores conditions, and so would turn the No of "Yes";"Yes";"No" into Yes.
type renderer struct {
	date1904 bool

	formats  map[string]parsedFormat // by code
	scratch  *excelize.File
	styles   map[numberFormat]int // of scratch
	recent   map[rendering]string
	rendered int
}

type rendering struct {
	format numberFormat
	value  float64
}

func newRenderer() *renderer {
	return &renderer{
		formats: map[string]parsedFormat{},
		styles:  map[numberFormat]int{},
		recent:  map[rendering]string{},
	}
}

func (r *renderer) parse(code string) parsedFormat {
	parsed, ok := r.formats[code]
	if !ok {
		parsed = parseFormat(code)
		r.formats[code] = parsed
	}
	return parsed
}

func (r *renderer) text(format numberFormat, text string) string {
	if format.code == "" || text == "" {
		return text
	}
	if s := r.parse(format.code).text; s != nil {
		return s.show(text)
	}
	return text
}

func (r *renderer) number(format numberFormat, raw string) (string, error) {
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return raw, nil
	}

	if format == (numberFormat{}) {
		return general(n), nil
	}
	if format.code == "" {
		return r.render(rendering{format: format, value: n})
	}

	s, shown := chooseSection(r.parse(format.code).numeric, n)
	if !s.hasPattern {
		return s.show(general(shown)), nil
	}
	return r.render(rendering{format: numberFormat{code: s.code}, value: shown})
}

// general shows a number to the 15 digits that a spreadsheet keeps.
func general(n float64) string {
	digits := strconv.FormatFloat(n, 'g', 15, 64)
	rounded, _ := strconv.ParseFloat(digits, 64) // FormatFloat writes only valid numbers
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// render formats a number with excelize, and caches the result.
func (r *renderer) render(key rendering) (string, error) {
	if text, ok := r.recent[key]; ok {
		return text, nil
	}
	if r.rendered > maxRendered {
		return "", bounded.LimitError("it has too many different dates and formatted numbers")
	}

	text, err := r.renderInScratch(key)
	if err != nil {
		return "", err
	}

	r.rendered += 10 + len(key.format.code) + len(text)
	if len(r.recent) == maxRecent {
		clear(r.recent)
	}
	r.recent[key] = text
	return text, nil
}

// renderInScratch puts a value in a cell of a scratch workbook, which is the only way to use excelize's formatter.
func (r *renderer) renderInScratch(key rendering) (string, error) {
	const sheet, cell = "Sheet1", "A1"

	style, err := r.style(key.format)
	if err != nil {
		return "", err
	}
	if err := r.scratch.SetCellFloat(sheet, cell, key.value, -1, 64); err != nil {
		return "", err
	}
	if err := r.scratch.SetCellStyle(sheet, cell, cell, style); err != nil {
		return "", err
	}
	return r.scratch.GetCellValue(sheet, cell)
}

// style returns the id of a format's style in the scratch workbook. It creates either if needed.
func (r *renderer) style(format numberFormat) (int, error) {
	if id, ok := r.styles[format]; ok {
		return id, nil
	}
	if len(r.styles) == maxFormats {
		return 0, errFormats
	}

	if r.scratch == nil {
		r.scratch = excelize.NewFile()
		if err := r.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &r.date1904}); err != nil {
			return 0, err
		}
	}

	style := excelize.Style{NumFmt: format.builtIn}
	if format.code != "" {
		style.CustomNumFmt = &format.code
	}
	id, err := r.scratch.NewStyle(&style)
	if err != nil {
		return 0, err
	}
	r.styles[format] = id
	return id, nil
}
