package assessment_test

import (
	"encoding/json"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/card/cardtest"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

// productReads has, for each read about one product, the argument that names the product.
var productReads = map[string]string{
	"check_assessment_readiness": "product_id",
	"get_product_info":           "product_id",
	"get_assessment":             "assessment_id",
	"get_assessment_status":      "assessment_id",
	"get_blockers":               "assessment_id",
	"get_evidence_status":        "assessment_id",
}

func readOf(tool, product, version string) card.Request {
	return card.NewRequest(tool, card.Args{productReads[tool]: product, "version": version})
}

// standingOf makes a read that must succeed, and returns its card and what its JSON says of the version.
func standingOf(t *testing.T, f *Fixture, who tools.Caller, request card.Request) (readiness.Standing, card.Card) {
	t.Helper()
	call, refusal := f.Try(who, request.Tool, string(request.Arguments))
	if refusal != nil {
		t.Fatalf("%s %s: %v", request.Tool, request.Arguments, refusal)
	}
	var standing readiness.Standing
	if err := json.Unmarshal(call.JSON(), &standing); err != nil {
		t.Fatal(err)
	}
	return standing, call.Card(f.Layout())
}

// threeVersions gives Status Beacon 2.3, which is signed off, then 3, which has no assessment, and then 3.1.
func threeVersions(t *testing.T) *Fixture {
	f := Sample(t)
	for _, version := range []string{"3", "3.1"} {
		f.Advance(rules.Day)
		f.Do(Admin, "save_product", `{"product_id": "PROD-007", "version": "`+version+`"}`)
	}
	return f
}

func TestEachReadTakesAVersion(t *testing.T) {
	t.Parallel()
	f := threeVersions(t)
	for typed, want := range map[string]string{
		"": "3.1", "3.1": "3.1", "V3.1.0": "3.1", "current": "3.1",
		"3": "3", "3.0": "3", "v3": "3", "Previous": "3",
		"2.3": "2.3", "version 2.3": "2.3",
	} {
		for tool := range productReads {
			got, drawn := standingOf(t, f, Member, readOf(tool, "Status Beacon", typed))
			what := tool + " of version " + typed
			Same(t, what, got.Version, want)
			Same(t, what+" is signed off", got.Stage == rules.StageSignedOff, want == "2.3")
			Same(t, what+" has a sign-off", got.SignOff != nil, want == "2.3")
			Same(t, what+" warns", strings.Contains(drawn.Title, "not current"), want != "3.1")
		}
	}
}

func TestAnUnknownVersionIsRefused(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for typed, want := range map[string]string{
		"5":        "CloudSync Pro has no version 5. Its current version is 4.2.",
		"4":        "CloudSync Pro has no version 4. Its current version is 4.2.",
		"4.20":     "CloudSync Pro has no version 4.20. Its current version is 4.2.",
		"previous": "CloudSync Pro has no previous version. Its current version is 4.2.",
	} {
		for tool := range productReads {
			call, refusal := f.Try(Member, tool, string(readOf(tool, "PROD-001", typed).Arguments))
			if refusal == nil {
				t.Fatalf("%s answered for version %s", tool, typed)
			}
			Same(t, "the code", refusal.Code, tools.NotFound)
			Same(t, "the message", refusal.Message, want)

			button := cardtest.Buttons(call.Card(f.Layout()))[0]
			offered, _ := standingOf(t, f, Member, button.Intent.Calls[0])
			Same(t, "the version that is offered", offered.Version, "4.2")
		}
	}
}

func TestAnEarlierVersionDoesNotBorrowTheCurrentVerdict(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Settings.Policy = Policy(t, `
scoping_rules:
  - {id: AI-1, condition: {field: has_ai_ml, equals: 1}, evidence: [threat_model]}`)
	f.Configure(f.Settings)
	f.Do(Alice, "save_product", `{"name": "Helper", "version": "9", "answers": {"has_ai_ml": true}}`)
	f.Do(Alice, "save_product", `{"product_id": "Helper", "version": "10", "answers": {"has_ai_ml": false}}`)

	Same(t, "the current verdict", f.Readiness("Helper").Verdict, readiness.Ready)
	earlier, _ := standingOf(t, f, Member, readOf("check_assessment_readiness", "Helper", "previous"))
	Same(t, "the earlier verdict", earlier.Title()+" "+earlier.Verdict, "Helper 9 NOT READY")
}

func TestAVersionThatIsSignedOffLateIsNotAnnouncedAsCurrent(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	assessmentID := f.Readiness("PROD-010").AssessmentID
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "version": "7"}`)
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "`+assessmentID+`"}`)

	_, drawn := standingOf(t, f, Member, readOf("check_assessment_readiness", "PROD-010", "previous"))
	Same(t, "the title", drawn.Title, "READY · Route Planner 6.0 · signed off · not current")
}

// A form that is opened for a product writes to its current version, so an earlier version's card must open none.
func TestButtonsKeepTheVersion(t *testing.T) {
	t.Parallel()
	f := threeVersions(t)
	for _, version := range []string{"2.3", "3"} {
		for tool := range productReads {
			_, drawn := standingOf(t, f, Admin, readOf(tool, "PROD-007", version))
			for _, button := range cardtest.Buttons(drawn) {
				what := tool + " of " + version + ", " + button.Label
				if len(button.Intent.Calls) == 0 {
					t.Errorf("%s opens a form about %v", what, button.Intent.About)
					continue
				}
				request := button.Intent.Calls[0]
				if productReads[request.Tool] == "" {
					continue
				}
				want := version
				if button.Label == "Current version" {
					want = "3.1"
				}
				got, _ := standingOf(t, f, Admin, request)
				Same(t, what, got.Version, want)
			}
		}
	}
}

func TestCardsOfEarlierVersions(t *testing.T) {
	t.Parallel()
	f := threeVersions(t)
	const tool = "check_assessment_readiness"
	f.GoldenCall(Member, tool, `{"product_id": "PROD-007", "version": "2.3"}`, "earlier_signed")
	f.GoldenCall(Member, tool, `{"product_id": "PROD-007", "version": "3"}`, "earlier_unassessed")
}
