package tools

import (
	"cmp"

	"prodsec/tools/card"
)

// RefOf returns the id that a button about v should carry.
// That is the assessment's while it is open, because the product may have moved on to another version.
func RefOf(v ProductVersion) string {
	if v.Status.Open() {
		return cmp.Or(v.AssessmentID, v.ProductID)
	}
	return v.ProductID
}

// FormButton returns a button that opens the named form about v.
func FormButton(label, form string, v ProductVersion) card.Action {
	return card.FormButton(label, form, RefOf(v))
}
