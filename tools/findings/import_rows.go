package findings

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/rules/secret"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/sheet"
)

const maxSheetRows = 5000

var sheetFields = []sheet.Field{
	{
		Name:      "title",
		Key:       true,
		Aliases:   []string{"finding title", "finding name", "issue title", "vulnerability name"},
		Fallbacks: []string{"finding", "issue", "vulnerability", "name"},
	},
	{Name: "severity", Aliases: []string{"risk rating", "risk level"}, Fallbacks: []string{"risk", "rating"}},
	{Name: "cvss", Aliases: []string{"cvss score"}},
	{Name: "details", Aliases: []string{"description"}, Fallbacks: []string{"summary", "observation"}},
	{Name: "remediation", Aliases: []string{"recommendation", "recommendations"}, Fallbacks: []string{"fix"}},
	{Name: "location", Aliases: []string{"affected asset"}, Fallbacks: []string{"url", "endpoint", "path", "asset"}},
	{Name: "rule", Aliases: []string{"category"}, Fallbacks: []string{"cwe"}},
}

// sheetRows are the findings in a spreadsheet, and what was left out of them.
type sheetRows struct {
	findings []rules.TestFinding
	report   tools.ImportReport
}

// readRows takes every row or none. A fault names its row and never quotes a cell, which may hold a secret.
func readRows(table sheet.Table) (sheetRows, error) {
	if len(table.Rows) > maxSheetRows {
		const format = "That spreadsheet has %d rows; the limit is %d. Split it."
		return sheetRows{}, tools.BadArgument("file_id", format, len(table.Rows), maxSheetRows)
	}

	var (
		findings                 []rules.TestFinding
		faults, skipped, tooLong tools.ShortList
	)
	for _, row := range table.Rows {
		if row.Banner {
			skipped.Add(fmt.Sprintf("row %d is a heading", row.Line))
			continue
		}
		reader := rowReader{table: table, row: row, tooLong: &tooLong}
		f := reader.finding()
		switch {
		case row.Overflow:
			faults.Add(fmt.Sprintf("row %d has more cells than the header", row.Line))
		case f.Title == "":
			faults.Add(fmt.Sprintf("row %d has no title", row.Line))
		case f.Severity == rules.Unrated:
			faults.Add(fmt.Sprintf("row %d needs a severity: critical, high, medium, low or info", row.Line))
		default:
			findings = append(findings, f)
		}
	}

	if lines := faults.Lines(); len(lines) > 0 {
		return sheetRows{}, tools.BadArgument("file_id", "I added nothing, because of these rows:").With(lines...)
	}
	if len(findings) == 0 {
		return sheetRows{}, tools.BadArgument("file_id", "That spreadsheet has no finding under its header.")
	}
	report := tools.ImportReport{
		UnusedColumns: tools.FirstLines(tools.Convert(table.Unused, maskSecrets)),
		Unclear:       []string{},
		Skipped:       skipped.Lines(),
		TooLong:       tooLong.Lines(),
	}
	return sheetRows{findings: findings, report: report}, nil
}

type rowReader struct {
	table   sheet.Table
	row     sheet.Row
	tooLong *tools.ShortList
}

func (r rowReader) finding() rules.TestFinding {
	details := r.table.Cell(r.row, "details")
	if remediation := r.table.Cell(r.row, "remediation"); remediation != "" {
		details = strings.TrimSpace(details + "\n\nTo fix it: " + remediation)
	}
	return rules.TestFinding{
		Title:    r.line("title", tools.MaxLine),
		Path:     r.line("location", maxLocation),
		Rule:     r.line("rule", tools.MaxLine),
		Details:  r.clean("details", details, maxDetails),
		Severity: r.severity(),
	}
}

func (r rowReader) line(field string, limit int) string {
	return r.clean(field, tools.OneLine(r.table.Cell(r.row, field)), limit)
}

// clean masks secrets before it cuts the text, since half of a key no longer looks like one.
func (r rowReader) clean(field, text string, limit int) string {
	text = maskSecrets(strings.Map(keepVisible, text))
	if utf8.RuneCountInString(text) > limit {
		r.tooLong.Add(fmt.Sprintf("row %d: its %s was cut to %s characters", r.row.Line, field, card.Number(limit)))
	}
	return tools.Shorten(text, limit)
}

// keepVisible drops the characters that control a terminal or the direction of text.
func keepVisible(r rune) rune {
	if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
		return r
	}
	return -1
}

// severity falls back on the CVSS column only if the row has no severity at all.
func (r rowReader) severity() rules.Severity {
	if cell := r.table.Cell(r.row, "severity"); cell != "" {
		return severityInWords(cell)
	}
	score, err := strconv.ParseFloat(strings.ReplaceAll(r.table.Cell(r.row, "cvss"), ",", "."), 64)
	if err != nil || math.IsNaN(score) || score > 10 {
		return rules.Unrated
	}
	return rules.SeverityOfScore(score)
}

// severityInWords reads a cell such as "High", "1 - Critical" or "High (8.1)". Of "Medium/High" it takes the worse.
// A bare number is no severity: in some teams 1 is the worst, and in others the least.
func severityInWords(cell string) rules.Severity {
	worst := rules.Unrated
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(cell), isNoLetter) {
		severity := rules.SeverityOfWord(word)
		if word == "info" || word == "informational" {
			severity = rules.Info
		}
		if worst == rules.Unrated || severity.Rank() > worst.Rank() {
			worst = severity
		}
	}
	return worst
}

// maskSecrets hides what the gate would refuse as a secret in an argument.
func maskSecrets(text string) string {
	if spans := secret.Find(text); len(spans) > 0 {
		return secret.Mask(text, spans)
	}
	if !secret.In(text) {
		return text
	}
	words := strings.Fields(text)
	for i, word := range words {
		if secret.IsLoose(word) {
			words[i] = secret.Masked
		}
	}
	return strings.Join(words, " ")
}
