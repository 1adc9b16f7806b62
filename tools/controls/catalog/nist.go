package catalog

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

// These name the frameworks of NIST's files, in every format.
const (
	sp80053       = "NIST 800-53"
	sp80053Prefix = "NIST-"
	csf           = "NIST CSF"
)

// FrameworkOf gives the framework of a catalog with this title.
func FrameworkOf(title string) string {
	switch {
	case strings.Contains(title, "800-53"):
		return sp80053
	case strings.Contains(title, "NIST Cybersecurity Framework"):
		return csf
	}
	return oneLine(title)
}

// nistFields are the columns that only NIST's spreadsheets of SP 800-53 have.
var nistFields = []sheet.Field{
	{Name: "withdrawn"},
	{Name: "privacy baseline"},
	{Name: "low baseline", Aliases: []string{"security control baseline low", "security baseline low"}},
	{Name: "moderate baseline", Aliases: []string{"security control baseline moderate", "security baseline moderate"}},
	{Name: "high baseline", Aliases: []string{"security control baseline high", "security baseline high"}},
}

var (
	sp80053ID = lazyregexp.New(`^([A-Z]{2})-0?(\d+)(?: ?\(0?(\d+)\))?$`)
	// withdrawal matches the note that replaces a withdrawn control's text.
	withdrawal = lazyregexp.New(`(?i)^\s*(\[?\s*withdrawn\b|\[\s*(incorporated into|moved to|\{))`)
)

// isSP80053 reports whether a table has the headers of NIST's catalog or baselines, and its ids.
func isSP80053(t sheet.Table) bool {
	_, hasBaseline := t.Columns["moderate baseline"]
	hasTitles := sheet.Fold(t.Columns["title"].Header) == sheet.Fold(nistTitleHeader)
	if !hasBaseline && !hasTitles {
		return false
	}
	return slices.ContainsFunc(t.Rows, func(r sheet.Row) bool { return sp80053ID.MatchString(t.Cell(r, "id")) })
}

// An sp80053Table gives the controls of NIST's spreadsheets the ids and titles that they have in OSCAL.
type sp80053Table struct {
	sheet.Table
	titles map[string]string // of the controls so far, by id
}

// isWithdrawn checks the column that the baselines have, and the text that the catalog has.
func (t sp80053Table) isWithdrawn(r sheet.Row) bool {
	return isMarked(t.Cell(r, "withdrawn")) || withdrawal.MatchString(t.Cell(r, "description"))
}

func isMarked(cell string) bool {
	switch strings.ToLower(cell) {
	case "no", "n", "false", "0":
		return false
	}
	return !isBlank(cell)
}

// adapt rewrites the control that was read from row r. It does not change one whose id is not NIST's.
func (t sp80053Table) adapt(c *rules.Control, r sheet.Row) {
	match := sp80053ID.FindStringSubmatch(c.ID)
	if match == nil {
		return
	}
	family, number, enhancement := match[1], match[2], match[3]

	parent := sp80053Prefix + family + "-" + number
	c.Title = strings.Replace(c.Title, " | ", ": ", 1)
	if enhancement == "" {
		c.ID = parent
		t.titles[parent] = c.Title
	} else {
		c.ID = parent + "(" + enhancement + ")"
		hasParentTitle := strings.Contains(t.Cell(r, "title"), "|")
		if !hasParentTitle && c.Title != "" && t.titles[parent] != "" {
			c.Title = t.titles[parent] + ": " + c.Title
		}
	}

	if c.Framework == "" {
		c.Framework = sp80053
	}
	if lines := cleanLines(t.Cell(r, "description")); len(lines) > 1 {
		c.Description = strings.Join(lines, "\n")
	}
}

// cleanLines returns the lines of a cell that are not empty.
func cleanLines(cell string) []string {
	var lines []string
	for line := range strings.Lines(cell) {
		if text := sheet.Clean(line); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}
