package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
)

var carryEvidence = tools.Define(tools.Tool[tools.ProductRef, edit.Change]{
	Name:        "carry_evidence",
	Description: "Offer the last version's accepted, unexpired evidence for review in the current version.",
	Class:       tools.Write,
	Audience:    tools.Members,
	OnlyAdds:    true,
	Run:         carry,
	Card:        edit.Card,
	Forms:       []tools.Form{{Name: "carry_evidence", Build: carryForm}},
	Questions:   carryQuestions,
})

func carry(c *tools.Context, in tools.ProductRef) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	items, err := evidenceToCarry(c, f)
	if err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, f)
	if err := e.EnsureOpen(); err != nil {
		return edit.Change{}, err
	}
	for _, item := range items {
		item.CarriedFrom = item.ID
		item.Submitted = c.Act("")
		item.Review = rules.ReviewPending
		item.Reviewed = rules.Act{}
		item.Trusted = false
		if err := e.Submit(&item, edit.Carried); err != nil {
			return edit.Change{}, err
		}
	}
	return e.Finish()
}

// evidenceToCarry refuses if there is none.
func evidenceToCarry(c *tools.Context, f rules.Facts) ([]rules.Evidence, error) {
	items, err := readiness.CarriableEvidence(c, f)
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, rules.Evidence.IsBeside) // accepting it would replace the version's own
	if len(items) == 0 {
		const format = "The last version has no unexpired evidence that %s lacks."
		return nil, tools.Refuse(tools.Conflict, format, tools.ProductVersionOf(f).Title())
	}
	return items, nil
}
