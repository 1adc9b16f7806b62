package route_test

import (
	"strings"
	"testing"

	"prodsec/agent/route"
	"prodsec/tools/toolstest"
)

// newLabelAsker has labels whose values are also ordinary words, packages and parts of products' names.
func newLabelAsker(t *testing.T) asker {
	t.Helper()
	a := newAsker(t)
	for _, arguments := range []string{
		`{"product_id": "PROD-001", "labels": {"Tier": "1", "Business unit": "Payments", "Stack": "Django"}}`,
		`{"product_id": "PROD-002", "labels": {"Tier": "2", "Business unit": "Retail", "Status": "Open"}}`,
		`{"product_id": "PROD-003", "labels": {"Data class": "Restricted", "PCI": "Yes", "Team": "Atlas"}}`,
		`{"name": "Payments Hub", "labels": {"Criticality": "Criticality A"}}`,
		`{"name": "Atlas", "labels": {"Business unit": "IT"}}`,
		`{"name": "Retail Banking in the Cloud"}`,
		`{"name": "Tier 1 Support"}`,
	} {
		a.Do(toolstest.Admin, "save_product", arguments)
	}
	return a
}

func TestLabelsFilterQuestions(t *testing.T) {
	a := newLabelAsker(t)
	const payments = "Business unit=Payments"
	for thread, want := range map[string]string{
		"tier 1 products that are not ready":          "list_products{label:Tier=1,readiness:NOT READY}",
		"which tier-2 apps are blocked?":              "list_products{blocked:true,label:Tier=2}",
		"how many tier 1 products are there?":         "list_products{label:Tier=1}",
		"products labelled tier=2":                    "list_products{label:Tier=2}",
		"products with data class: restricted":        "list_products{label:Data class=Restricted}",
		"which products are not tier 1?":              "list_products{label:Tier=1,not:[label]}",
		"Payments products":                           "list_products{label:" + payments + "}",
		"Atlas products":                              "list_products{label:Team=Atlas}",
		"list the products in Retail":                 "list_products{label:Business unit=Retail}",
		"portfolio for IT":                            "summarize_portfolio{label:Business unit=IT}",
		"products without PCI":                        "list_products{label:PCI=Yes,not:[label]}",
		"PCI products":                                "list_products{label:PCI=Yes}",
		"criticality A products":                      "list_products{label:Criticality=Criticality A}",
		"blockers in the Payments business unit":      "list_blockers{label:" + payments + "}",
		"blockers for tier 2":                         "list_blockers{label:Tier=2}",
		"assessments in the retail business unit":     "list_assessments{label:Business unit=Retail}",
		"portfolio summary for tier 1":                "summarize_portfolio{label:Tier=1}",
		"tier 1 and tier 2 products":                  "list_products{label:Tier=1} list_products{label:Tier=2}",
		"tier 2 products in the Retail business unit": "list_products{label:Tier=2; Business unit=Retail}",
		"tier 1 products / and tier 2?":               "list_products{label:Tier=2}",
		"tier 1 products / what about Restricted?":    "list_products{label:Tier=1; Data class=Restricted}",
		"Payments products / only tier 1":             "list_products{label:" + payments + "; Tier=1}",

		// The tool says that no product has these.
		"tier 9 products":                       "list_products{label:Tier=9}",
		"blockers in the Zephyr business unit":  "list_blockers{label:Business unit=Zephyr}",
		"blockers in the Gateway business unit": "list_blockers{label:Business unit=Gateway}",
		"products labelled colour=red":          "list_products{label:colour=red}",
	} {
		plan := a.ask(thread)
		if got := describe(plan.Calls...); got != want || plan.Outcome != route.Answered {
			t.Errorf("%s\n got %s (%s)\nwant %s", thread, got, plan.Asks, want)
		}
	}
}

func TestLabelsLeaveOtherNamesAlone(t *testing.T) {
	a := newLabelAsker(t)
	for text, want := range map[string]string{
		"is Payments Hub ready?":           "product_id:PROD-",
		"is payments ready?":               "product_id:PROD-",
		"is Atlas ready?":                  "product_id:PROD-",
		"is Tier 1 Support ready?":         "product_id:PROD-",
		"what is blocking Atlas?":          "assessment_id:PROD-",
		"what tier is Atlas?":              "get_product_info",
		"which business unit is Atlas in?": "get_product_info",
		"is Atlas tier 1?":                 "get_product_info",
		"what labels does Atlas have?":     "get_product_info",
		"who uses django?":                 "find_component",
		"which products use django?":       "find_component",
		"open assessments":                 "list_assessments",
	} {
		plan := a.ask(text)
		if got := describe(plan.Calls...); !strings.Contains(got, want) || strings.Contains(got, "label:") {
			t.Errorf("%s\n got %s (%s)\nwant %s", text, got, plan.Asks, want)
		}
	}
}

func TestALabelThatCannotBeAppliedIsNotDropped(t *testing.T) {
	a := newLabelAsker(t)
	for _, text := range []string{
		"Zephyr products that are not ready",
		"region emea products",
		"tier 1 products that are not in the Retail business unit",
		"tier 1 or 2 products",
	} {
		if plan := a.ask(text); plan.Outcome == route.Answered {
			t.Errorf("%s was answered with %s", text, describe(plan.Calls...))
		}
	}
}

func TestALabelIsSetThroughTheForm(t *testing.T) {
	a := newLabelAsker(t)
	for text, want := range map[string]string{
		"label Atlas as tier 2":              "label_lines:Tier=2",
		"change Atlas from tier 1 to tier 2": "label_lines:Tier=2",
		"remove the tier 1 label from Atlas": "label_lines:Tier=,",
		"change the tier of Atlas":           "product_id:PROD-",
		"edit the labels of Atlas":           "product_id:PROD-",
	} {
		plan := a.ask(text)
		if plan.Outcome != route.Change || plan.Choices[0].Form != "edit" {
			t.Errorf("%s offers %+v (%s)", text, plan.Choices, plan.Asks)
		} else if got := describe(plan.Choices[0].Request); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
