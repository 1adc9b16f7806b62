package roster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/tools/sheet"
)

// product reads a row, except for its answers.
func (l layout) product(r sheet.Row) (Row, error) {
	if err := l.checkRow(r); err != nil {
		return Row{}, err
	}

	row := Row{Line: r.Line, Labels: l.labels(r)}
	for _, field := range exportFields {
		if text := row.text(field); text != nil {
			*text = cellValue(field, l.Cell(r, field))
		}
	}
	if row.ID == "" && row.Name == "" {
		return Row{}, errors.New("the row has neither a product name nor an id")
	}
	if decimalComma.MatchString(l.Cell(r, fieldVersion)) {
		return Row{}, fmt.Errorf("the version %q looks like a number with a decimal comma; "+
			"write it with a dot, in a column formatted as text", row.Version)
	}

	owners, err := l.owners(r)
	if err != nil {
		return Row{}, err
	}
	row.Owners = owners
	return row, nil
}

// answers returns a row's known answers, and the cells that hold text which is not an answer.
func (l layout) answers(r sheet.Row, questions []rules.Question) (known rules.Answers, unclear []Problem) {
	for _, q := range questions {
		cell := l.Cell(r, q.Field)
		answer, err := parseAnswer(q, cell)
		if err != nil {
			cause := fmt.Sprintf("%.60q under %q is %v, so it is taken as unknown",
				cellValue(q.Field, cell), l.Columns[q.Field].Header, err)
			unclear = append(unclear, Problem{r.Line, cause})
			continue
		}
		if answer == "" {
			continue
		}

		if known == nil {
			known = rules.Answers{}
		}
		known[q.Field] = answer
	}
	return known, unclear
}

var errNotYesOrNo = errors.New("neither yes nor no")

// parseAnswer returns the empty answer for a placeholder, unless that is one of the choices, as "none" may be.
// An error's text completes the sentence "the cell is ...".
func parseAnswer(q rules.Question, cell string) (rules.Answer, error) {
	text := cellValue(q.Field, cell)
	if q.Type == rules.YesOrNo {
		if text == "" {
			return "", nil
		}
		yes, ok := parseYesNo(text)
		if !ok {
			return "", errNotYesOrNo
		}
		return rules.YesNo(yes), nil
	}

	answer, err := q.Parse(cmp.Or(text, sheet.Clean(cell)))
	if err != nil && text != "" {
		return "", fmt.Errorf("not %w", err)
	}
	return answer, nil
}

// unsavedCells reports each cell in a used column that is a formula with no saved value.
func (l layout) unsavedCells(r sheet.Row) []Problem {
	if !slices.Contains(r.Cells, sheet.Unsaved) {
		return nil
	}

	var cells []Problem
	for _, field := range slices.Sorted(maps.Keys(l.Columns)) {
		if l.Cell(r, field) == sheet.Unsaved {
			cause := fmt.Sprintf("the cell under %q is a formula with no saved value, so it is taken as unknown; %s",
				l.Columns[field].Header, sheet.UnsavedAdvice)
			cells = append(cells, Problem{r.Line, cause})
		}
	}
	return cells
}
