package scan

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// FindingsButton returns a button that lists a product's findings. only is list_vulnerabilities' filter, or "".
func FindingsButton(label, product, only string) card.Action {
	arguments := card.Args{"product_id": product}
	if only != "" {
		arguments["only"] = only
	}
	return card.Button(label, "list_vulnerabilities", arguments)
}

// FindingsRef returns the product_id for a [FindingsButton]. For a signed-off version it is the assessment's id,
// because its findings still count after the product has begun another version.
func FindingsRef(v tools.ProductVersion) string {
	if v.Status == rules.StatusComplete {
		return v.AssessmentID
	}
	return tools.RefOf(v)
}

// SignedVersion names a version that customers run, on a card about a later one.
func SignedVersion(v tools.ProductVersion) string {
	return card.Clip(v.Title(), 80) + ", which is live"
}
