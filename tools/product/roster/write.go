package roster

import (
	"io"
	"slices"

	"prodsec/tools/sheet"
)

// Write writes rows as CSV from which [Read] gives the same rows, provided that
// each has an id or a name and its text is trimmed and on one line. A row with
// nothing else may read as a heading. An owner is written with one identifier: the
// e-mail address, or else the Slack id.
func Write(w io.Writer, questions []string, rows []Row) error {
	header := slices.Concat(exportFields, questions)
	labels := labelNames(rows)
	for _, name := range labels {
		header = append(header, labelPrefix+name)
	}
	records := [][]string{header}
	for _, row := range rows {
		records = append(records, row.record(questions, labels))
	}
	return sheet.Write(w, records)
}

// record returns the row's cells in the order of an export.
func (r *Row) record(questions, labels []string) []string {
	cells := make([]string, 0, len(exportFields)+len(questions)+len(labels))
	for _, field := range exportFields {
		if field == fieldOwners {
			cells = append(cells, escape(field, formatOwners(r.Owners)))
		} else {
			cells = append(cells, escape(field, *r.text(field)))
		}
	}
	for _, q := range questions {
		cells = append(cells, string(r.Answers[q]))
	}
	for _, name := range labels {
		label, _ := r.Labels.Named(name)
		cells = append(cells, escape(labelPrefix+name, label.Value))
	}
	return cells
}
