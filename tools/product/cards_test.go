package product_test

import (
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestProductCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(
		Alice,
		"save_product",
		`{"product_id": "PROD-001", "test_url": "https://test.example.com", "channel": "#sync"}`,
	)
	f.GoldenCall(Member, "get_product_info", `{"product_id": "PROD-001"}`)
	f.GoldenCall(Alice, "get_product_info", `{"product_id": "PROD-001"}`, "owner")

	f.Do(Member, "save_product", `{"name": "Atlas", "channel": "C012AB3CD"}`)
	f.GoldenCall(Member, "get_product_info", `{"product_id": "Atlas"}`, "new")
}

func TestListCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Member, "list_products", `{}`)
	f.GoldenCall(Member, "list_products", `{"query": "prod", "offset": 2, "limit": 2}`, "page")
	f.GoldenCall(Member, "list_products", `{"query": "kraken"}`, "empty")
}

func TestHistoryCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Reviewer, "get_history", `{"product_id": "PROD-003"}`)
	f.GoldenCall(Reviewer, "get_history", `{"product_id": "PROD-003", "offset": 2, "limit": 2}`, "page")
}

func TestSaveCards(t *testing.T) {
	t.Parallel()
	changes := []struct{ variant, arguments string }{
		{"new", `{"name": "Atlas", "version": "1", "target_date": "2027-03-01"}`},
		{"details", `{"product_id": "PROD-002", "name": "Edge Hub", "type": "none", "test_url": "test.example.com"}`},
		{"owners", `{"product_id": "PROD-002", "owners": ["alice@example.com"]}`},
		{"version", `{"product_id": "PROD-003", "version": "8"}`},
		{"answers", `{"product_id": "PROD-002", "answers": {"has_ai_ml": true}}`},
	}
	f := Sample(t)
	for _, change := range changes {
		f.GoldenProposal(Admin, "save_product", change.arguments, change.variant)
		f.GoldenCall(Admin, "save_product", change.arguments, change.variant)
	}
	f.GoldenCall(Admin, "save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`, "eased")
	f.GoldenCall(Admin, "save_product", `{"product_id": "PROD-002"}`, "unchanged")
}

func TestSaveForms(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Alice, "save_product", `{"name": "Atlas", "answers": {"has_rest_api": true}}`)
	f.GoldenForm(Member, tools.FormRequest{Form: "intake"})
	f.GoldenForm(Alice, tools.FormRequest{Form: "edit", About: []string{"PROD-001"}})
	f.GoldenForm(Admin, tools.FormRequest{Form: "edit", About: []string{"Atlas"}}, "admin")
	f.GoldenForm(Alice, tools.FormRequest{Form: "answers", About: []string{"Atlas"}})
	f.GoldenForm(Alice, tools.FormRequest{Form: "version", About: []string{"PROD-001"}})
}

func TestFormWithNumbersAndChoices(t *testing.T) {
	t.Parallel()
	const questions = `
questions:
  - {field: users, text: "How many users?", type: number}
  - {field: regions, text: "How many regions?", type: number}
  - {field: data_class, text: "Which data?", choices: [public, personal_data]}
`
	f := Empty(t)
	f.Settings.Policy = Policy(t, string(config.DefaultPolicy)+questions)
	f.Configure(f.Settings)
	f.Do(Alice, "save_product", `{"name": "Atlas", "answers": {"users": 40, "data_class": "public"}}`)
	f.GoldenForm(Alice, tools.FormRequest{Form: "version", About: []string{"Atlas"}}, "types")
}

func TestReassignCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const arguments = `{"from": "carmen@example.com", "to": "bob@example.com"}`
	f.GoldenForm(Admin, tools.FormRequest{Form: "handover"})
	f.GoldenProposal(Admin, "reassign_owner", arguments)
	f.GoldenCall(Admin, "reassign_owner", arguments)
}

func TestImportCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	sheet := "Name,Env,Has REST API,Budget,Channel\n" +
		"cloudsync-pro,GCP,,10,\n" +
		"Atlas,AWS,we are looking into it,20," + strings.Repeat("x", 100) + "\n" +
		"Ledger Core,,,,\n" +
		"Total,,,30,\n"
	f.GoldenCall(Admin, "import_products", importOf(t, sheet, true), "dry_run")
	f.GoldenCall(Admin, "import_products", importOf(t, sheet, false))
}
