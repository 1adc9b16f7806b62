package edit

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// TargetField asks for the argument of [Edit.SetTarget].
var TargetField = card.Field{
	Name:     "target_date",
	Label:    "Target date",
	Kind:     card.DateField,
	Optional: true,
	Hint:     "When you would like to be signed off.",
}

// LoadOpen loads the product that a form is about. It refuses unless that has an open assessment.
func LoadOpen(c *tools.Context, in tools.FormRequest) (rules.Facts, error) {
	f, err := in.Load(c)
	if err != nil {
		return rules.Facts{}, err
	}
	if err := checkOpen(f); err != nil {
		return rules.Facts{}, err
	}
	return f, nil
}
