package assessment_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"prodsec/store"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
	"prodsec/tools/product"
)

// TestRights tries every tool as every kind of caller. A grant means that the
// call succeeds, and a refusal that it is forbidden and audited as such.
func TestRights(t *testing.T) {
	const (
		product    = `"product_id": "PROD-003"`
		assessed   = `"assessment_id": "ASM-002"`
		members    = "member stranger owner reviewer owning-reviewer admin as-admin model"
		insiders   = "owner reviewer owning-reviewer admin as-admin"
		reviewers  = "reviewer owning-reviewer admin as-admin"
		approvers  = "reviewer admin"
		admins     = "admin as-admin"
		screens    = "member stranger " + insiders
		viaTheCall = insiders + " model"
	)
	sheet := filepath.Join(t.TempDir(), "products.csv")
	if err := os.WriteFile(sheet, []byte("Name\nNew\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	nextVersion := func(f *Fixture) { f.Do(Admin, "save_product", `{`+product+`, "version": "8"}`) }
	rows := map[string]struct {
		arguments, granted string
		prepare            func(*Fixture)
	}{
		"check_assessment_readiness": {arguments: product, granted: members},
		"get_product_info":           {arguments: product, granted: members},
		"list_products":              {granted: members},
		"list_assessments":           {granted: members},
		"list_blockers":              {granted: members},
		"summarize_portfolio":        {granted: members},
		"get_worklist":               {granted: members},
		"get_assessment":             {arguments: assessed, granted: members},
		"get_assessment_status":      {arguments: assessed, granted: members},
		"get_evidence_status":        {arguments: assessed, granted: members},
		"get_blockers":               {arguments: assessed, granted: members},
		"get_history":                {arguments: product, granted: viaTheCall},

		"save_product":             {arguments: product + `, "type": "Other"`, granted: insiders},
		"create_assessment":        {arguments: product, granted: insiders, prepare: nextVersion},
		"submit_evidence":          {arguments: product + `, "evidence_type": "sbom", "text": "x"`, granted: insiders},
		"carry_evidence":           {arguments: product, granted: insiders, prepare: nextVersion},
		"request_waiver":           {arguments: product + `, "requirement": "DAST", "reason": "x", "expires": "2027-02-01"`, granted: insiders},
		"snooze_blocker":           {arguments: assessed + `, "about": "threat_model", "until": "2027-01-09"`, granted: insiders},
		"update_assessment_status": {arguments: assessed + `, "status": "cancelled"`, granted: reviewers},
		"update_service_status":    {arguments: product + `, "service": "DAST", "status": "running"`, granted: reviewers},
		"hand_back_service": {arguments: product + `, "service": "DAST", "reason": "x"`, granted: insiders, prepare: func(f *Fixture) {
			f.Do(Admin, "update_service_status", `{`+product+`, "service": "DAST", "status": "failed"}`)
		}},
		"reassign_owner": {arguments: `"from": "carmen@example.com", "to": "bob@example.com"`, granted: admins},

		"review_evidence": {arguments: `"evidence_id": "EVD-008", "decision": "accept"`, granted: approvers},
		"accept_carried_evidence": {arguments: `"assessment_id": "PROD-003"`, granted: approvers, prepare: func(f *Fixture) {
			nextVersion(f)
			f.Do(Admin, "carry_evidence", `{`+product+`}`)
		}},
		"decide_waiver":       {arguments: `"waiver_id": "WVR-002", "decision": "grant"`, granted: approvers, prepare: handTo("farid")},
		"sign_off_assessment": {arguments: `"assessment_id": "PROD-010"`, granted: approvers, prepare: handTo("imani")},
		"revoke_sign_off":     {arguments: `"assessment_id": "PROD-007", "reason": "x"`, granted: approvers, prepare: handTo("grace")},

		"survey_blockers":   {granted: screens},
		"place_evidence":    {granted: screens},
		"find_mentions":     {arguments: `"words": ["payflow"]`, granted: screens},
		"get_news":          {arguments: `"batch": "x", "party": "team"`, granted: screens},
		"get_news_audience": {arguments: `"batch": "x", "party": "team"`, granted: admins},
		"get_evidence_file": {arguments: `"evidence_id": "EVD-008"`, granted: insiders},
		"get_form_data":     {arguments: `"form": "edit", "about": ["PROD-003"]`, granted: insiders},
		"set_digest": {arguments: `"channel": "CPAY", "on": false`, granted: insiders, prepare: func(f *Fixture) {
			f.Do(Admin, "save_product", `{`+product+`, "channel": "CPAY"}`)
		}},
		"import_products": {arguments: `"path": ` + strconv.Quote(sheet), granted: admins},
		"export_products": {granted: reviewers},
		"load_sample":     {granted: admins},
		"get_status":      {granted: admins},
		"list_tokens":     {granted: admins},
		"create_token":    {arguments: `"person": "bob@example.com"`, granted: admins},
		"revoke_token":    {arguments: `"token_id": "TOK-001"`, granted: admins, prepare: func(f *Fixture) { f.Do(Admin, "create_token", `{"person": "bob@example.com"}`) }},
	}

	asAdmin := Admin
	asAdmin.Operator = "root"
	callers := map[string]tools.Caller{
		"nobody": {}, "guest": Person("carmen", tools.Outsider), "member": Member, "stranger": Bob, "owner": Person("carmen", tools.Member),
		"reviewer": Reviewer, "owning-reviewer": Person("carmen", tools.Reviewer), "admin": Admin, "as-admin": asAdmin, "model": Admin.Within(tools.Read),
	}
	var subjectTools []tools.Definition
	for _, spec := range Empty(t).Gate.Definitions() {
		if _, ok := rows[spec.Name]; ok {
subjectTools = append(subjectTools, spec)
}
}
	for _, spec := range subjectTools {
		row, ok := rows[spec.Name]
		if !ok {
			t.Errorf("%s has no row", spec.Name)
			continue
		}
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			var f *Fixture
			for name, who := range callers {
				if f == nil {
					if f = Empty(t); spec.Name != "load_sample" {
						f.Do(Admin, "load_sample", `{}`)
					}
					if row.prepare != nil {
						row.prepare(f)
					}
				}
				_, refusal := f.Try(who, spec.Name, "{"+row.arguments+"}")
				log, granted := f.Audit(), slices.Contains(strings.Fields(row.granted), name)
				switch last := log[len(log)-1]; {
				case granted && refusal != nil:
					t.Errorf("%s was refused: %v", name, refusal)
				case !granted && (refusal == nil || refusal.Code != tools.Forbidden || last.Outcome != store.OutcomeRefused):
					t.Errorf("%s got %v, audited as %s", name, refusal, last.Outcome)
				}
				if refusal == nil && spec.Writes() {
					f = nil
				}
			}
		})
	}
}

// handTo gives Carmen a sample owner's product and takes it back, which leaves her with a stake in it.
func handTo(owner string) func(*Fixture) {
	return func(f *Fixture) {
		id := f.Do(Admin, "list_products", `{"query": "`+owner+`@"}`).(product.List).Products[0].ProductID
		for _, name := range []string{"carmen", owner} {
			f.Do(Admin, "save_product", `{"product_id": "`+id+`", "owners": ["`+name+`@example.com"]}`)
		}
	}
}
