package roster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

// labelPrefix begins the field of a label, in a header or in --map, as in label:Tier.
const labelPrefix = "label:"

// A labelColumn is a column that gives a label.
type labelColumn struct {
	name, field string
}

// findLabelColumns returns the table's columns of labels. It refuses a name that is not valid, or that two have.
func findLabelColumns(t sheet.Table) ([]labelColumn, error) {
	var columns []labelColumn
	headers := map[string]string{} // by the key of the name
	for _, field := range slices.Sorted(maps.Keys(t.Columns)) {
		name, isLabel := strings.CutPrefix(field, labelPrefix)
		if !isLabel {
			continue
		}
		header := t.Columns[field].Header
		label, err := rules.NewLabel(name, "")
		if err != nil {
			return nil, fmt.Errorf("column %.60q: %w", header, err)
		}
		key := label.Key().Name
		if other, ok := headers[key]; ok {
			return nil, fmt.Errorf("columns %.60q and %.60q both give the label %s", other, header, label.Name)
		}
		headers[key] = header
		columns = append(columns, labelColumn{name: label.Name, field: field})
	}
	return columns, nil
}

// labels returns a row's labels. Their values have not been checked.
func (l layout) labels(r sheet.Row) rules.Labels {
	var labels rules.Labels
	for _, column := range l.labelColumns {
		if value := cellValue(column.field, l.Cell(r, column.field)); value != "" {
			labels = append(labels, rules.Label{Name: column.name, Value: value})
		}
	}
	return labels
}

// labelNames returns the name of each label that the rows have, in one spelling, sorted.
func labelNames(rows []Row) []string {
	var names rules.Labels
	seen := map[string]bool{}
	for _, row := range rows {
		for _, label := range row.Labels {
			if !seen[label.Name] {
				seen[label.Name] = true
				names = names.With(label)
			}
		}
	}
	sorted := make([]string, len(names))
	for i, label := range names {
		sorted[i] = label.Name
	}
	return sorted
}

// A Candidate is an unused column that could be a label.
type Candidate struct {
	Header string
	// Values has each of its values once, in the order of the rows.
	Values []string
}

// The limits of a column that sorts products into groups.
const (
	// fewValues may all be different, as they are in a short table. More must repeat.
	fewValues     = 12
	mostValues    = 500
	mostWordsEach = 5.0
)

// notAGroup matches a link, an address or a date.
var notAGroup = lazyregexp.New(`://|\S@\S|^\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}\b`)

// findCandidates returns the spare columns whose values are short, and few or repeated.
func (l layout) findCandidates() []Candidate {
	var candidates []Candidate
	for _, column := range l.Spare {
		if _, err := rules.NewLabel(column.Header, ""); err != nil {
			continue
		}
		if values := l.groupsIn(column); len(values) > 0 {
			candidates = append(candidates, Candidate{Header: column.Header, Values: values})
		}
	}
	return candidates
}

// groupsIn returns a column's different values, or nil if they do not look like the names of groups.
func (l layout) groupsIn(column sheet.Column) []string {
	var values []string
	seen := map[string]bool{}
	filled, words := 0, 0
	for _, r := range l.Rows {
		if column.Index >= len(r.Cells) || r.Banner {
			continue
		}
		value := cellValue("", r.Cells[column.Index])
		if value == "" {
			continue
		}
		filled++
		words += 1 + strings.Count(value, " ")
		folded := strings.ToLower(value)
		if seen[folded] {
			continue
		}
		if len(values) == mostValues || notAGroup.MatchString(value) {
			return nil
		}
		seen[folded] = true
		values = append(values, value)
	}

	isLong := func(value string) bool { return utf8.RuneCountInString(value) > rules.MaxLabelValue }
	isProse := float64(words) > mostWordsEach*float64(filled) || slices.ContainsFunc(values, isLong)
	if isProse || len(values) > max(fewValues, filled/2) {
		return nil
	}
	return values
}
