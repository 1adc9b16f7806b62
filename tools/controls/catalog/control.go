package catalog

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

const nistTitleHeader = "Control (or Control Enhancement) Name"

// fields are the columns of a spreadsheet, or the keys of an object, that describe a control.
var fields = []sheet.Field{
	{
		Name: "id",
		Key:  true,
		Aliases: []string{
			"control id", "control identifier", "control (or control enhancement) identifier",
			"control number", "control no", "control ref", "safeguard", "safeguard id", "cis safeguard",
		},
		Fallbacks: []string{"identifier", "ref", "reference"},
	},
	{Name: "framework", Aliases: []string{"standard", "catalog", "catalogue", "framework name"}},
	{Name: "title", Aliases: []string{"name", "control name", "control title", nistTitleHeader}},
	{
		Name: "description",
		Aliases: []string{
			"control description", "control text", "control statement", "text", "statement", "requirement",
		},
	},
	{Name: "status", Aliases: []string{"implementation status", "control status", "implementation", "state"}},
	{Name: "owner", Aliases: []string{"control owner", "responsible", "team"}},
	{
		Name:    "mappings",
		Aliases: []string{"mapping", "maps to", "mapped to", "mapped controls", "cross references", "crosswalk"},
	},
}

var (
	mappingSeparator = lazyregexp.New(`[,;|\n]`)
	decimalComma     = lazyregexp.New(`^\d+,\d+$`)
	placeholders     = []string{"", "-", "–", "—", "?", "n/a", "na", "tbd", "tbc", "none", "unknown"}
)

// parseControl reads the cells of a row or an object. It reports false if it has added a problem instead.
func (f *File) parseControl(place string, cell func(field string) string) (rules.Control, bool) {
	for _, field := range fields {
		text := cell(field.Name)
		if len(text) > maxCell {
			f.addProblem(place, "its %s is over 1 MB long", field.Name)
			return rules.Control{}, false
		}
		if text == sheet.Unsaved {
			f.addUnclear(place, "its %s is a formula with no saved value; %s", field.Name, sheet.UnsavedAdvice)
		}
	}

	status := cell("status")
	c := rules.Control{
		ID:          cellValue(cell("id")),
		Framework:   cellValue(cell("framework")),
		Title:       cellValue(cell("title")),
		Description: cellValue(cell("description")),
		Owner:       cellValue(cell("owner")),
		Mappings:    parseMappings(cell("mappings")),
		Status:      parseStatus(status),
	}
	if isNotApplicable(status) {
		c.Status = rules.NotAssessed
		f.addUnclear(place, "%.60s is %.60q, so it is taken as not assessed", c.ID, status)
	}

	switch {
	case rules.ControlKey(c.ID) == "":
		f.addProblem(place, "it has no id")
	case decimalComma.MatchString(c.ID):
		f.addProblem(place, "the id %.60q looks like a number with a decimal comma; "+
			"write it with a dot, in a column formatted as text", c.ID)
	case c.Status == "" && cellValue(status) != "":
		f.addProblem(place,
			"the status %.60q is none of implemented, partial, not implemented and not assessed", status)
	default:
		return c, true
	}
	return rules.Control{}, false
}

// cellValue returns a cell's clean text, or "" for a placeholder.
func cellValue(cell string) string {
	text := sheet.Clean(cell)
	if isBlank(text) {
		return ""
	}
	return text
}

func isBlank(text string) bool {
	return slices.Contains(placeholders, strings.ToLower(text)) || text == sheet.Unsaved
}

func parseMappings(cell string) []string {
	var ids []string
	for _, item := range mappingSeparator.Split(cell, -1) {
		if id := cellValue(item); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// parseStatus returns "" for text that is not a status, or that could be read in two ways.
func parseStatus(cell string) rules.ControlStatus {
	switch sheet.Fold(cell) {
	case "implemented", "fullyimplemented", "inplace", "yes", "true", "complete", "completed", "done", "met":
		return rules.Implemented
	case "partial", "partially", "partiallyimplemented", "partlyimplemented", "partiallymet", "inprogress":
		return rules.Partial
	case "notimplemented", "unimplemented", "notinplace", "no", "none", "false", "missing", "notmet",
		"notstarted", "planned", "gap":
		return rules.NotImplemented
	case "notassessed", "notyetassessed", "unassessed", "unknown":
		return rules.NotAssessed
	}
	return ""
}

func isNotApplicable(status string) bool {
	folded := sheet.Fold(status)
	return folded == "na" || folded == "notapplicable"
}
