package intake_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/evidence"
	"prodsec/tools/intake"
	. "prodsec/tools/toolstest"
)

const (
	aiPolicy = `
findings: {require_scan: 0}
scoping_rules:
  - {id: AI-1, condition: {field: has_ai_ml, equals: 1}, services: [AI Security Assessment]}
`
	helper     = `{"product_id": "Helper"}`
	dismissAI  = `{"product_id": "Helper", "field": "has_ai_ml", "reason": "Torch only multiplies matrices"}`
	signHelper = `{"assessment_id": "Helper"}`
)

// newHelper has a product of Alice's that says no to AI, and lacks nothing for a sign-off.
func newHelper(t *testing.T) *Fixture {
	t.Helper()
	f := Empty(t)
	usePolicy(t, f, aiPolicy)
	f.Do(Alice, "save_product", `{"name": "Helper", "version": "1", "target_date": "2027-06-01",
		"answers": {"has_ai_ml": false, "has_mobile_app": false}}`)
	return f
}

func usePolicy(t *testing.T, f *Fixture, text string) {
	t.Helper()
	f.Settings.Policy = Policy(t, text)
	f.Configure(f.Settings)
}

func sbomOf(purls ...string) string {
	entries := tools.Convert(purls, func(purl string) string { return `{"purl": "pkg:` + purl + `"}` })
	return `{"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [` + strings.Join(entries, ",") + `]}`
}

func send(t *testing.T, f *Fixture, product, evidenceType, name, content string) evidence.Change {
	t.Helper()
	arguments := fmt.Sprintf(`{"product_id": %q, "evidence_type": %q, "file_id": "FILE_ID"}`, product, evidenceType)
	change, err := tools.Value[evidence.Change](f.TryFile(Admin, "submit_evidence", arguments, name, content))
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func sendSBOM(t *testing.T, f *Fixture, product string, purls ...string) evidence.Change {
	t.Helper()
	return send(t, f, product, "sbom", "bom.json", sbomOf(purls...))
}

func accept(f *Fixture, sent evidence.Change) {
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "`+sent.EvidenceID+`", "decision": "accept"}`)
}

func wantContradicted(t *testing.T, f *Fixture, want bool) {
	t.Helper()
	Same(t, "the blocker", f.Readiness("Helper").HasBlocker("has_ai_ml"), want)
	Same(t, "the contradiction", len(f.Do(Alice, "suggest_answers", helper).(intake.Answers).Contradictions) > 0, want)
}

func timesAsked(t *testing.T, f *Fixture) int {
	t.Helper()
	return strings.Count(asJSON(t, f.Do(Alice, "get_history", helper)), "asks whether")
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestContradictionBlocksOnlyTheSignOffUntilTheAnswerChanges(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sent := sendSBOM(t, f, "Helper", "pypi/torch@2.1", "npm/react-native@0.73.0")
	Same(t, "in the upload's result", sent.Report.HasBlocker("has_ai_ml"), true)
	accept(f, sent)

	report := f.Readiness("Helper")
	Same(t, "the verdict", report.Verdict, "READY")
	Same(t, "the blockers, since a mobile app would add nothing", len(report.Blockers), 1)
	f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", signHelper)

	f.Do(Alice, "save_product", `{"product_id": "Helper", "answers": {"has_ai_ml": true}}`)
	wantContradicted(t, f, false)
}

func TestDocumentContradictsOnceAcceptedAndUntilReplaced(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sent := send(t, f, "Helper", "threat_model", "model.md", "We use a large language model.")
	wantContradicted(t, f, false)
	accept(f, sent)
	wantContradicted(t, f, true)

	corrected := send(t, f, "Helper", "threat_model", "model.md", "We do not use a large language model.")
	wantContradicted(t, f, true)
	accept(f, corrected)
	wantContradicted(t, f, false)
}

func TestDevelopmentComponentsOfAStoredSBOMRaiseNothing(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	forTests := strings.Replace(sbomOf("pypi/torch@2.1", "pypi/six@1.16"), `2.1"`, `2.1", "scope": "optional"`, 1)
	send(t, f, "Helper", "sbom", "bom.json", forTests)
	wantContradicted(t, f, false)
}

func TestDismissalCarriesOverButCoversOnlyWhatWasSeen(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	accept(f, sendSBOM(t, f, "Helper", "pypi/torch@2.1"))
	accept(f, sendSBOM(t, f, "Helper", "pypi/torch@2.2"))
	Same(t, "times asked", timesAsked(t, f), 1)
	f.Do(Reviewer, "dismiss_contradiction", dismissAI)
	f.Refused(tools.Conflict, Reviewer, "dismiss_contradiction", dismissAI)
	f.Do(Reviewer, "sign_off_assessment", signHelper)

	frozen, err := store.ReadValue(t.Context(), f.DB, func(tx *store.Tx) (rules.Facts, error) {
		return tx.SignedFacts("ASM-001")
	})
	if err != nil {
		t.Fatal(err)
	}
	Same(
		t,
		"what was frozen",
		f.Settings.Policy.Contradictions(frozen)[0].Dismissed.Signals,
		[]string{"pkg:pypi/torch"},
	)

	f.Do(Alice, "save_product", `{"product_id": "Helper", "version": "2"}`)
	sendSBOM(t, f, "Helper", "pypi/torch@2.3")
	wantContradicted(t, f, false)
	sendSBOM(t, f, "Helper", "pypi/torch@2.3", "pypi/openai@1.0")
	wantContradicted(t, f, true)
	Same(t, "times asked", timesAsked(t, f), 2)
}

func TestDismissalIsRefusedOnceTheEvidenceHasChanged(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sendSBOM(t, f, "Helper", "pypi/torch@2.1")
	seen := f.Do(Reviewer, "suggest_answers", helper).(intake.Answers).Token
	sendSBOM(t, f, "Helper", "pypi/torch@2.1", "pypi/openai@1.0")
	f.Refused(
		tools.Stale,
		Reviewer,
		"dismiss_contradiction",
		strings.Replace(dismissAI, "{", `{"seen": "`+seen+`",`, 1),
	)
}

func TestDismissalIsRefusedOnceOtherSignalsAreFoundWithNoEvent(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sendSBOM(t, f, "Helper", "pypi/torch@2.1", "pypi/acme-brain@1.0")
	request := tools.FormRequest{Form: "dismiss_contradiction", About: []string{"Helper"}}
	shown := asJSON(t, f.Do(Reviewer, tools.BuildFormTool, asJSON(t, request)).(card.Form).Arguments)

	usePolicy(t, f, aiPolicy+"questions: [{field: has_ai_ml, signals: {packages: [acme-brain]}}]")
	followSignals(t, f)
	submitted := strings.Replace(shown, "{", `{"field": "has_ai_ml", "reason": "Only for arrays",`, 1)
	f.Refused(tools.Stale, Reviewer, "dismiss_contradiction", submitted)
}

func followSignals(t *testing.T, f *Fixture) {
	t.Helper()
	if err := intake.FollowSignals(t.Context(), f.DB, f.Gate); err != nil {
		t.Fatal(err)
	}
}

func TestTeamIsAskedWhenANewRuleMakesAContradiction(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sendSBOM(t, f, "Helper", "npm/react-native@0.73.0")
	followSignals(t, f)
	Same(t, "times asked", timesAsked(t, f), 0)

	usePolicy(t, f, aiPolicy+"  - {id: APP-1, condition: {field: has_mobile_app, equals: 1}, services: [DAST]}")
	followSignals(t, f)
	Same(t, "times asked", timesAsked(t, f), 1)
}

func TestEvidenceThatIsSetAsideContradictsNothing(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sent := sendSBOM(t, f, "Helper", "pypi/torch@2.1")
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "`+sent.EvidenceID+`", "decision": "reject", "reason": "Wrong"}`)
	wantContradicted(t, f, false)

	sent = send(t, f, "Helper", "threat_model", "model.md", "We use a large language model.")
	f.Do(Admin, "retract_evidence", `{"evidence_id": "`+sent.EvidenceID+`"}`)
	wantContradicted(t, f, false)

	accept(f, sendSBOM(t, f, "Helper", "pypi/torch@2.3"))
	accept(f, sendSBOM(t, f, "Helper", "pypi/six@1.16"))
	wantContradicted(t, f, false)
}

func TestDismissalCarriesToAPatchRelease(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	accept(f, sendSBOM(t, f, "Helper", "pypi/torch@2.1"))
	f.Do(Reviewer, "dismiss_contradiction", dismissAI)
	f.Do(Reviewer, "sign_off_assessment", signHelper)
	f.Do(Reviewer, "approve_patch_release", `{"product_id": "Helper", "version": "1.1"}`)
	Same(t, "the stage", f.Readiness("Helper").Stage, rules.StageSignedOff)
	Same(t, "times asked", timesAsked(t, f), 1)
}

func TestButtonHasRoomForEverySuggestion(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	var suggestions []clue.Suggestion
	for _, q := range clue.Unanswered(f.Settings.Policy, nil) {
		excerpt := rules.Excerpt{Quote: strings.Repeat("“R&D” <é> ", 40), Page: 12}
		cited := clue.Cite(strings.Repeat("設計", 50)+".pdf", rules.Clue{Excerpt: excerpt})
		suggestions = append(suggestions, clue.Suggest(q, cited))
	}
	value := asJSON(t, clue.FormButton("Register", "intake", card.Args{}, suggestions).Intent)
	Same(t, "it fits", len(value) <= 2000, true)
	Same(t, "pages", strings.Count(value, "page 12"), len(suggestions))
}

func TestComponentIsQuotedAsItsFileSpellsIt(t *testing.T) {
	t.Parallel()
	const name = "Scikit_Learn"
	f := newHelper(t)
	sendSBOM(t, f, "Helper", "pypi/"+name+"@1.4")
	Same(t, "stored", f.Do(Alice, "suggest_answers", helper).(intake.Answers).Contradictions[0].Quote, name)
	dropped := intake.Read(f.Settings.Policy, "bom.json", []byte(sbomOf("pypi/"+name+"@1.4")))
	Same(t, "dropped", dropped.Suggestions[0].Quote, name)
}

func TestTeamCannotTakeAContradictionAway(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	const submit = `{"product_id": "Helper", "evidence_type": "sbom", "file_id": "FILE_ID"}`
	f.TryFile(Alice, "submit_evidence", submit, "bom.json", sbomOf("pypi/torch@2.1"))
	f.Refused(tools.Conflict, Alice, "retract_evidence", `{"evidence_id": "EVD-001"}`)
	f.TryFile(Alice, "submit_evidence", submit, "bom.json", sbomOf("pypi/six@1.16"))
	wantContradicted(t, f, true)
}

func TestSignalsThatChangeAreFollowed(t *testing.T) {
	t.Parallel()
	const stricter = aiPolicy + "questions: [{field: has_ai_ml, signals: {packages: [acme-brain]}}]"
	f := newHelper(t)
	accept(f, sendSBOM(t, f, "Helper", "pypi/acme-brain@1.0"))

	usePolicy(t, f, stricter)
	f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", signHelper) // even before anything is read again
	followSignals(t, f)
	wantContradicted(t, f, true)
	Same(t, "times asked", timesAsked(t, f), 1)

	usePolicy(t, f, aiPolicy)
	followSignals(t, f)
	f.Do(Reviewer, "sign_off_assessment", signHelper)

	usePolicy(t, f, stricter)
	followSignals(t, f)
	sendSBOM(t, f, "Helper", "pypi/openai@1.0")
	wantContradicted(t, f, false)
	Same(t, "the stage", f.Readiness("Helper").Stage, rules.StageSignedOff)
}

func TestPatchReleaseCannotCarryAContradiction(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	accept(f, sendSBOM(t, f, "Helper", "pypi/six@1.16"))
	f.Do(Reviewer, "sign_off_assessment", signHelper)
	accept(f, sendSBOM(t, f, "Helper", "pypi/openai@1.0"))

	refusal := f.Refused(
		tools.Conflict,
		Reviewer,
		"approve_patch_release",
		`{"product_id": "Helper", "version": "1.1"}`,
	)
	if text := asJSON(t, refusal); !strings.Contains(text, "contradicted") || !strings.Contains(text, "patch release") {
		t.Errorf("got %s", text)
	}
}

func TestMembersSeeNoSource(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	sendSBOM(t, f, "Helper", "pypi/torch@2.1")
	accept(f, send(t, f, "Helper", "threat_model", "plan.md", "We use a neural network."))
	check := func() {
		for tool, arguments := range map[string]string{
			"check_assessment_readiness": helper, "get_assessment": signHelper,
			"get_blockers": signHelper, "list_blockers": `{}`,
		} {
			text := strings.ToLower(asJSON(t, f.Do(Member, tool, arguments)))
			if strings.Contains(text, "torch") || strings.Contains(text, "neural") {
				t.Errorf("%s shows a member %s", tool, text)
			}
		}
	}
	check()
	f.Do(Reviewer, "dismiss_contradiction", dismissAI)
	check()
}

func TestSuggestionNeverReplacesAnAnswer(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	request := tools.FormRequest{Form: "answers", About: []string{"Helper"}, Given: card.Given{
		"suggested.has_ai_ml": "a.md", "suggested.has_rest_api": "b.md",
	}}
	form := f.Do(Alice, tools.BuildFormTool, asJSON(t, request)).(card.Form)
	describe := func(field card.Field) string { return field.Name + "=" + field.Initial }
	Same(t, "the fields", tools.Convert(form.Fields, describe), []string{"answers.has_rest_api=yes"})
}

func TestCards(t *testing.T) {
	t.Parallel()
	f := newHelper(t)
	f.GoldenCall(Alice, "suggest_answers", helper, "empty")
	sendSBOM(t, f, "Helper", "pypi/torch@2.1", "pypi/openai@1.3", "pypi/fastapi@0.110")
	accept(f, send(t, f, "Helper", "threat_model", "model.md", "It has a web interface. An LLM writes\nthe summary."))

	f.GoldenCall(Alice, "suggest_answers", helper)
	f.GoldenCall(Member, "check_assessment_readiness", helper)
	f.GoldenCall(Reviewer, "get_assessment", signHelper)
	f.GoldenForm(Alice, tools.FormRequest{Form: "answers", About: []string{"Helper"}})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "dismiss_contradiction", About: []string{"Helper"}})
	f.GoldenCall(Reviewer, "dismiss_contradiction", dismissAI)
	f.GoldenCall(Reviewer, "suggest_answers", helper, "dismissed")

	reading := intake.Read(f.Settings.Policy, "design.md", []byte("It exposes a REST API. It has no mobile app."))
	offer, _ := intake.Offer(reading, intake.Places{NewProduct: true})
	f.Golden("offer", offer)
	call := f.TryFile(Member, "suggest_from_file", `{"file_id": "FILE_ID"}`, "hub.bin", "\x00\x01")
	f.Golden("suggest_from_file", call.Card(f.Layout()))
}
