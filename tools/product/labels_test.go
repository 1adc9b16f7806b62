package product_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/portfolio"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func labelsOf(f *Fixture, name string) map[string]string {
	return f.Do(Admin, "get_product_info", `{"product_id": "`+name+`"}`).(product.Product).Labels
}

func changeLabels(f *Fixture, id, argument string) []string {
	return f.Do(Admin, "save_product", `{"product_id": "`+id+`", `+argument+`}`).(edit.Change).Done
}

// labelled returns the sample, with labels on three of its products.
func labelled(t *testing.T) *Fixture {
	t.Helper()
	f := Sample(t)
	changeLabels(f, "PROD-001", `"labels": {"Tier": "1", "Business unit": "Payments"}`)
	changeLabels(f, "PROD-002", `"labels": {"tier": "1", "business_unit": "Retail Banking"}`)
	changeLabels(f, "PROD-003", `"labels": {"Tier": "2", "Business unit": "PAYMENTS", "Data": "PII; PCI"}`)
	return f
}

func TestLabelsAreSetAndRemovedOneByOne(t *testing.T) {
	t.Parallel()
	f := labelled(t)
	for _, step := range []struct{ argument, done string }{
		{`"labels": {" TIER ": "2", "Region": "EU  West"}`, "the labels Region=EU West; Tier=2 (was 1)"},
		{`"labels": {"region": "euwest", "Missing": ""}`, ""},
		{`"label_lines": "region =\n\nData = None; Risk=<5"`, "None; Risk=<5, and removed the label Region=EU West"},
		{`"labels": {"Risk": ">5"}`, "the label Risk=>5 (was <5)"},
	} {
		done := strings.Join(changeLabels(f, "PROD-001", step.argument), "")
		if !strings.HasSuffix(done, step.done) || (done == "") != (step.done == "") {
			t.Errorf("%s did %q, want %q", step.argument, done, step.done)
		}
	}
	want := map[string]string{"Business unit": "Payments", "Data": "None", "Risk": ">5", "Tier": "2"}
	Same(t, "labels", labelsOf(f, "PROD-001"), want)
}

func TestLabelsPastALimitChangeNothing(t *testing.T) {
	t.Parallel()
	f := labelled(t)
	before := labelsOf(f, "PROD-001")
	many := map[string]string{}
	for i := range rules.MaxLabels - len(before) + 1 {
		many[fmt.Sprint("name", i)] = "x"
	}
	for want, labels := range map[string]map[string]string{
		"at most 20 labels":   many,
		"more than 50":        {strings.Repeat("n", 51): "x"},
		"more than 100":       {"Tier": strings.Repeat("v", 101)},
		"needs a name":        {" ": "x"},
		"cannot have = or ;":  {"a=b": "x"},
		"a control character": {"Tier": "\x1b[31m"},
		"is given twice":      {"Tier": "3", "tier": "4"},
	} {
		arguments, err := json.Marshal(map[string]any{"product_id": "PROD-001", "labels": labels})
		noError(t, err)
		refusal := f.Refused(tools.Invalid, Admin, "save_product", string(arguments))
		if !strings.Contains(refusal.Message, want) {
			t.Errorf("got %q, want %q", refusal.Message, want)
		}
	}
	Same(t, "labels", labelsOf(f, "PROD-001"), before)
}

func TestALabelFiltersEveryList(t *testing.T) {
	t.Parallel()
	f := labelled(t)
	ids := func(arguments string) []string {
		list := f.Do(Admin, "list_products", arguments).(product.List)
		return tools.Convert(list.Products, func(m portfolio.Match) string { return m.ProductID })
	}
	for label, want := range map[string][]string{
		"TIER = 1":                       {"PROD-001", "PROD-002"},
		"businessunit=payments":          {"PROD-001", "PROD-003"},
		"Business Unit=retailbanking":    {"PROD-002"},
		"tier=1; business unit=Payments": {"PROD-001"},
		"data=pii; pci":                  {"PROD-003"},
		"data=pii; pci; tier=2":          {"PROD-003"},
	} {
		Same(t, label, ids(`{"label": "`+label+`"}`), want)
		rest := slices.DeleteFunc(ids(`{}`), func(id string) bool { return slices.Contains(want, id) })
		Same(t, "not "+label, ids(`{"label": "`+label+`", "not": ["label"]}`), rest)

		summary := f.Do(Admin, "summarize_portfolio", `{"label": "`+label+`"}`).(portfolio.Summary)
		Same(t, "products in the summary of "+label, summary.All.Products, len(want))
	}

	for _, tool := range []string{"list_products", "list_assessments", "list_blockers", "summarize_portfolio"} {
		f.Refused(tools.NotFound, Admin, tool, `{"label": "Tier=9"}`)
		f.Refused(tools.NotFound, Admin, tool, `{"label": "Tier=1; Colour=red", "not": ["label"]}`)
		f.Refused(tools.Invalid, Admin, tool, `{"label": "Tier"}`)
		result := string(f.GoldenCall(Admin, tool, `{"label": "tier=2"}`, "label").JSON())
		if strings.Contains(result, "PROD-001") || strings.Contains(result, "PROD-002") {
			t.Errorf("%s has a product of tier 1: %s", tool, result)
		}
	}
	f.GoldenCall(Admin, "list_products", `{"label": "tier=1", "not": ["label"]}`, "not_label")
	f.GoldenCall(Admin, "get_product_info", `{"product_id": "PROD-003"}`, "labels")
	f.GoldenProposal(Admin, "save_product", `{"product_id": "PROD-003", "labels": {"Tier": "1", "Data": ""}}`, "labels")
}

func TestWhatALabelCoveredDoesNotChange(t *testing.T) {
	t.Parallel()
	f := labelled(t)
	then := f.Now()
	f.Advance(time.Hour)
	changeLabels(f, "PROD-001", `"labels": {"Tier": ""}`)
	changeLabels(f, "PROD-003", `"labels": {"Tier": "1"}`)

	tier1 := func(moment time.Time) []string {
		ids, err := store.ReadValue(t.Context(), f.DB, func(tx *store.Tx) (map[string]bool, error) {
			return tx.LabeledAt(rules.Labels{{Name: "TIER", Value: "1"}}, moment)
		})
		noError(t, err)
		return slices.Sorted(maps.Keys(ids))
	}
	Same(t, "before any label", len(tier1(then.Add(-time.Second))), 0)
	Same(t, "then", tier1(then.Add(time.Minute)), []string{"PROD-001", "PROD-002"})
	Same(t, "now", tier1(f.Now()), []string{"PROD-002", "PROD-003"})
	f.Refused(tools.NotFound, Admin, "list_products", `{"label": "Tier=2"}`)
}
