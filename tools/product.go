package tools

import (
	"cmp"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools/card"
)

// A ProductVersion says which product, version and assessment a result is about. Results embed it.
type ProductVersion struct {
	ProductID    string         `json:"product_id"`
	ProductName  string         `json:"product_name"`
	Version      string         `json:"version"`
	Owners       []rules.Person `json:"owners"`
	AssessmentID string         `json:"assessment_id,omitempty"`
	Status       rules.Status   `json:"status,omitempty"`
	TargetDate   string         `json:"target_date,omitempty"`
	// Superseded is true when Version is no longer the product's current one.
	Superseded bool `json:"superseded,omitempty"`
	// Ended is true for a signed-off version that no longer runs anywhere, and so is not watched.
	Ended bool `json:"ended,omitempty"`
	// Assignee is the reviewer who has the assessment.
	Assignee rules.Person `json:"assignee,omitzero"`
	// ReviewDue is when the most urgent of security's tasks is due. It is zero while security has none to do.
	ReviewDue time.Time `json:"review_due,omitzero"`
	// Retired is true for a product that is out of service. MergedInto is the id of the one that took its place.
	Retired    bool   `json:"retired,omitempty"`
	MergedInto string `json:"merged_into,omitempty"`
}

// ProductVersionOf says what f is about.
func ProductVersionOf(f rules.Facts) ProductVersion {
	v := ProductVersion{
		ProductID:   f.Product.ID,
		ProductName: f.Product.Name,
		Version:     f.Version.Name,
		Owners:      OrEmpty(f.Product.Owners),
		Superseded:  f.Version.Name != f.Product.Version,
		Retired:     f.Product.IsRetired(),
		MergedInto:  f.Product.MergedInto,
	}
	if a := f.Assessment; a != nil {
		v.AssessmentID = a.ID
		v.Status = a.Status
		v.TargetDate = a.TargetDate
		v.Ended = a.IsEnded()
		v.Assignee = a.Assignee
		v.ReviewDue = a.Clock.Due
	}
	return v
}

// Title returns the product's name and version.
func (v ProductVersion) Title() string { return strings.TrimSpace(v.ProductName + " " + v.Version) }

// IsOverdue reports whether one of security's tasks in the assessment is overdue.
func (v ProductVersion) IsOverdue(now time.Time) bool {
	return !v.ReviewDue.IsZero() && !now.Before(v.ReviewDue)
}

// AboutProduct implements [ProductResult].
func (v ProductVersion) AboutProduct() string { return v.ProductID }

// AboutVersion implements [VersionResult].
func (v ProductVersion) AboutVersion() ProductVersion { return v }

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

// Basis says by which policy, and when, a result was computed.
type Basis struct {
	Policy string    `json:"policy"`
	AsOf   time.Time `json:"as_of"`
}

// BasisOf returns the basis of the running call.
func BasisOf(c *Context) Basis { return Basis{Policy: c.Policy.Digest, AsOf: c.Now} }

// Footer shows a result's basis at the end of its card.
func Footer(l card.Layout, b Basis) card.Text {
	return card.Text{card.Plain(card.Join("Policy "+b.Policy, l.DateTime(b.AsOf)))}
}
