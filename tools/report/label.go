package report

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/task"
)

// narrowTo completes the survey of the products that have a label.
func (s *Survey) narrowTo(c *tools.Context, label string) error {
	labels, err := portfolio.CurrentLabels(c, label)
	if err != nil {
		return err
	}
	s.Labeled, err = c.LabeledAt(labels, c.Now)
	if err != nil {
		return err
	}
	s.Scope.Label = labels.String()
	s.Overdue = slices.DeleteFunc(s.Overdue, func(o task.Overdue) bool { return !s.Labeled[o.ProductID] })
	s.AuditHead = ""
	return nil
}

// UnknownLabelCard stands in for the digest of a label that no product has.
func UnknownLabelCard(label string) card.Card {
	return card.Notice(card.Warning, "There is no digest for "+label+", because no product has that label. "+
		"A reviewer can choose another with /prodsec digest on NAME=VALUE, or stop this with /prodsec digest off.")
}
