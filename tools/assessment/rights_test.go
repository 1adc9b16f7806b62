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
	"prodsec/tools/assessment"
	. "prodsec/tools/assessment/assessmenttest"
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
	nextVersion := func(f *Fixture) { f.Do(Admin, assessment.SaveProduct, `{`+product+`, "version": "8"}`) }
	rows := map[string]struct {
		arguments, granted string
		prepare            func(*Fixture)
	}{
		assessment.CheckReadiness:     {arguments: product, granted: members},
		assessment.GetProduct:         {arguments: product, granted: members},
		assessment.ListProducts:       {granted: members},
		assessment.ListAssessments:    {granted: members},
		assessment.ListBlockers:       {granted: members},
		assessment.SummarizePortfolio: {granted: members},
		assessment.GetWorklist:        {granted: members},
		assessment.GetAssessment:      {arguments: assessed, granted: members},
		assessment.GetStatus:          {arguments: assessed, granted: members},
		assessment.GetEvidenceStatus:  {arguments: assessed, granted: members},
		assessment.GetBlockers:        {arguments: assessed, granted: members},
		assessment.GetHistory:         {arguments: product, granted: viaTheCall},

		assessment.SaveProduct:      {arguments: product + `, "type": "Other"`, granted: insiders},
		assessment.CreateAssessment: {arguments: product, granted: insiders, prepare: nextVersion},
		assessment.SubmitEvidence:   {arguments: product + `, "evidence_type": "sbom", "text": "x"`, granted: insiders},
		assessment.CarryEvidence:    {arguments: product, granted: insiders, prepare: nextVersion},
		assessment.RequestWaiver:    {arguments: product + `, "requirement": "DAST", "reason": "x", "expires": "2027-02-01"`, granted: insiders},
		assessment.SnoozeBlocker:    {arguments: assessed + `, "about": "threat_model", "until": "2027-01-09"`, granted: insiders},
		assessment.UpdateStatus:     {arguments: assessed + `, "status": "cancelled"`, granted: reviewers},
		assessment.UpdateService:    {arguments: product + `, "service": "DAST", "status": "running"`, granted: reviewers},
		assessment.HandBackService: {arguments: product + `, "service": "DAST", "reason": "x"`, granted: insiders, prepare: func(f *Fixture) {
			f.Do(Admin, assessment.UpdateService, `{`+product+`, "service": "DAST", "status": "failed"}`)
		}},
		assessment.ReassignOwner: {arguments: `"from": "carmen@example.com", "to": "bob@example.com"`, granted: admins},

		assessment.ReviewEvidence: {arguments: `"evidence_id": "EVD-008", "decision": "accept"`, granted: approvers},
		assessment.AcceptCarried: {arguments: `"assessment_id": "PROD-003"`, granted: approvers, prepare: func(f *Fixture) {
			nextVersion(f)
			f.Do(Admin, assessment.CarryEvidence, `{`+product+`}`)
		}},
		assessment.DecideWaiver:  {arguments: `"waiver_id": "WVR-002", "decision": "grant"`, granted: approvers, prepare: handTo("farid")},
		assessment.SignOff:       {arguments: `"assessment_id": "PROD-010"`, granted: approvers, prepare: handTo("imani")},
		assessment.RevokeSignOff: {arguments: `"assessment_id": "PROD-007", "reason": "x"`, granted: approvers, prepare: handTo("grace")},

		assessment.SurveyBlockers: {granted: screens},
		assessment.PlaceEvidence:  {granted: screens},
		assessment.FindMentions:   {arguments: `"words": ["payflow"]`, granted: screens},
		assessment.GetNews:        {arguments: `"batch": "x", "party": "team"`, granted: screens},
		assessment.GetAudience:    {arguments: `"batch": "x", "party": "team"`, granted: admins},
		assessment.GetFile:        {arguments: `"evidence_id": "EVD-008"`, granted: insiders},
		assessment.GetFormData:    {arguments: `"about": ["PROD-003"]`, granted: insiders},
		assessment.SetDigest: {arguments: `"channel": "CPAY", "on": false`, granted: insiders, prepare: func(f *Fixture) {
			f.Do(Admin, assessment.SaveProduct, `{`+product+`, "channel": "CPAY"}`)
		}},
		assessment.ImportProducts: {arguments: `"path": ` + strconv.Quote(sheet), granted: admins},
		assessment.ExportProducts: {granted: reviewers},
		assessment.LoadSample:     {granted: admins},
	}

	asAdmin := Admin
	asAdmin.Operator = "root"
	callers := map[string]tools.Caller{
		"nobody": {}, "guest": Person("carmen", tools.Outsider), "member": Member, "stranger": Bob, "owner": Person("carmen", tools.Member),
		"reviewer": Reviewer, "owning-reviewer": Person("carmen", tools.Reviewer), "admin": Admin, "as-admin": asAdmin, "model": Admin.Within(tools.Read),
	}
	for _, spec := range Empty(t).Gate.Specs() {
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
					if f = Empty(t); spec.Name != assessment.LoadSample {
						f.Do(Admin, assessment.LoadSample, `{}`)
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
		id := f.Do(Admin, assessment.ListProducts, `{"query": "`+owner+`@"}`).(assessment.ProductList).Products[0].ProductID
		for _, name := range []string{"carmen", owner} {
			f.Do(Admin, assessment.SaveProduct, `{"product_id": "`+id+`", "owners": ["`+name+`@example.com"]}`)
		}
	}
}
