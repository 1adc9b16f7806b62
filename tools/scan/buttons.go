package scan

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// FindingsButton lists a product's findings. only, if set, says which.
func FindingsButton(label, product, only string) card.Action {
	arguments := card.Args{"product_id": product}
	if only != "" {
		arguments["only"] = only
	}
	return card.Button(label, "list_vulnerabilities", arguments)
}

// FindingsRef names a signed-off assessment too, whose findings stand after the product has moved on.
func FindingsRef(s tools.ProductVersion) string {
	if s.Status == rules.StatusComplete {
		return s.AssessmentID
	}
	return tools.RefOf(s)
}

// SignedVersion names the version that customers run, on a card about a later one.
func SignedVersion(s tools.ProductVersion) string {
	return card.Clip(s.Title(), 80) + ", the last signed off"
}
