package inventory

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// loadToDecide loads a product's current version, if the caller may decide what becomes of it.
// field is the argument that ref came in.
func loadToDecide(c *tools.Context, field, ref string) (rules.Facts, error) {
	named, err := c.Load(tools.Contribute, field, ref)
	if err != nil {
		return rules.Facts{}, err
	}
	f, err := c.Product(named.Product.ID) // ref may name an earlier assessment
	if err != nil {
		return rules.Facts{}, err
	}
	past, err := c.AssessmentsOf(f.Product.ID)
	if err != nil {
		return rules.Facts{}, err
	}
	var latest rules.Facts
	if len(past) > 0 {
		latest = past[len(past)-1]
	}

	hasStake, err := edit.New(c, f).CallerHasStake(latest)
	if err != nil {
		return rules.Facts{}, err
	}
	if hasStake && !c.AllowSelfApproval {
		const format = "You own %s, or did during its last assessment, so another reviewer must decide."
		return rules.Facts{}, tools.Refuse(tools.Forbidden, format, f.Product.Name)
	}
	return f, nil
}

// loadForForm is loadToDecide for the product that a form is about.
func loadForForm(c *tools.Context, in tools.FormRequest) (rules.Facts, error) {
	f, err := in.Load(c)
	if err != nil {
		return rules.Facts{}, err
	}
	return loadToDecide(c, "product_id", f.Product.ID)
}

// liveVersions names a product's live versions, oldest first.
func liveVersions(c *tools.Context, productID string) ([]string, error) {
	live, err := c.LiveVersions(productID)
	if err != nil {
		return nil, err
	}
	return tools.Convert(live, func(f rules.Facts) string { return tools.ProductVersionOf(f).Title() }), nil
}
