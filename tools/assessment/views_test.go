package assessment_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools/assessment"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func TestEveryViewAgreesOnEveryOpenAssessment(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	kinds := map[rules.BlockerKind]bool{}
	for range 3 { // in the later rounds, services have stalled and waivers have lapsed
		survey := f.Do(Member, "survey_blockers", `{}`).(report.Survey)
		blockers := f.Do(Member, "list_blockers", `{}`).(report.BlockerList)
		Same(t, "total", blockers.Total, len(survey.Blockers))

		for _, a := range f.Do(Member, "list_assessments", `{}`).(assessment.List).Assessments {
			if !a.Status.Open() {
				continue
			}
			var surveyed []string
			for _, b := range survey.Blockers {
				if b.AssessmentID == a.AssessmentID {
					surveyed = append(surveyed, b.Text)
					kinds[b.Kind] = true
				}
			}
			checkViewsAgree(t, f, a.Summary, surveyed)
		}
		f.Advance(20 * rules.Day)
	}
	Same(t, "kinds of blocker in the sample", len(kinds), 11)
}

// checkViewsAgree compares the other views of an assessment with its readiness report.
func checkViewsAgree(t *testing.T, f *Fixture, a readiness.Summary, surveyed []string) {
	t.Helper()
	want := f.Readiness(a.ProductID)
	ref := `{"assessment_id": "` + a.AssessmentID + `"}`

	blockers := f.Do(Member, "get_blockers", ref).(assessment.Blockers)
	Same(t, "get_blockers", blockers.Blockers, want.BlockerDetails)
	status := f.Do(Member, "get_evidence_status", ref).(evidence.Status)
	Same(t, "get_evidence_status", status.EvidenceLists, want.EvidenceLists)

	slices.Sort(surveyed)
	Same(t, "digest of "+a.AssessmentID, surveyed, slices.Sorted(slices.Values(want.Blockers)))
}

func TestEmptyListsAreNotNull(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	check := func(tool, arguments string) {
		t.Helper()
		call, refusal := f.Try(Admin, tool, arguments)
		if refusal != nil {
			t.Fatalf("%s: %v", tool, refusal)
		}
		if result := string(call.JSON()); strings.Contains(result, "null") {
			t.Errorf("%s: %s", tool, result)
		}
	}

	for _, tool := range []string{"list_products", "list_assessments", "list_blockers"} {
		check(tool, `{}`)
	}
	check("save_product", `{"name": "Bare"}`)
	for _, tool := range []string{"get_assessment", "get_assessment_status", "get_evidence_status", "get_blockers"} {
		check(tool, `{"assessment_id": "Bare"}`)
	}
}
