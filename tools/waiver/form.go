package waiver

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// requestForm offers the requirements that are not met and can be waived. The topic, if any, is chosen already.
func requestForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	verdict := c.Policy.Evaluate(f, c.Now)
	var options []card.Option
	for _, name := range requirements(c, f) {
		isWaivable := checkWaivable(c, f, name) == nil
		if isWaivable && !isMet(f, verdict, name) {
			options = append(options, card.Option{Label: c.Policy.Title(name), Value: name})
		}
	}

	maxDays := c.Policy.MaxWaiver / rules.Day
	return card.Form{
		Title:     "Request a waiver",
		Submit:    "Request",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": in.About[0]},
		Fields: []card.Field{
			{Name: "requirement", Label: "Requirement", Kind: card.ChoiceField, Options: options, Initial: in.Topic},
			{
				Name:      "reason",
				Label:     "Reason",
				Kind:      card.TextField,
				MaxLength: 1000,
				Hint:      "Why it cannot be met now, and what limits the risk meanwhile.",
			},
			{
				Name:  "expires",
				Label: "Last day",
				Kind:  card.DateField,
				Hint:  fmt.Sprintf("At most %d days from now. The waiver stops counting after it.", maxDays),
			},
		},
	}, nil
}

// isMet reports whether a requirement is met without a waiver.
func isMet(f rules.Facts, verdict rules.Verdict, name string) bool {
	if a := f.Assessment; a != nil && a.Status.Open() && isDoneHere(a.Service(name)) {
		return true
	}
	if name == rules.SBOMType && verdict.ScanWaiver != nil {
		return false
	}
	blocks := slices.ContainsFunc(verdict.Blockers, func(b rules.Blocker) bool { return b.About == name })
	return slices.Contains(verdict.Provided, name) && !blocks
}

// isDoneHere is false for a carried test, which may have stopped counting.
func isDoneHere(s rules.Service) bool { return s.Status == rules.ServiceComplete && !s.IsCarried() }
