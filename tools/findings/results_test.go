package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sarif/sariftest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/findings"
	. "prodsec/tools/toolstest"
)

// A resultsFixture uploads reports to PROD-003, which Carmen owns.
type resultsFixture struct {
	*Fixture
	t *testing.T
}

var (
	checkoutOwner    = Person("carmen", tools.Member)
	checkoutPipeline = Pipeline("PROD-003")

	flawA = sariftest.Result{Rule: "a", Line: 1, Code: "a(x)"}
	flawB = sariftest.Result{Rule: "b", Line: 2, Code: "b(x)"}
	flawC = sariftest.Result{Rule: "c", Line: 3, Code: "c(x)"}
)

func newResultsFixture(t *testing.T) resultsFixture {
	t.Helper()
	t.Parallel()
	return resultsFixture{Sample(t), t}
}

// try uploads to SAST. more is further arguments, which win.
func (f resultsFixture) try(who tools.Caller, report string, more ...string) tools.Call {
	f.t.Helper()
	arguments := append([]string{`"product_id": "PROD-003"`, `"file_id": "FILE_ID"`}, more...)
	if !strings.Contains(strings.Join(more, ""), `"service"`) {
		arguments = append(arguments, `"service": "sast"`)
	}
	return f.TryFile(who, "add_results", "{"+strings.Join(arguments, ", ")+"}", "scan.sarif", report)
}

func (f resultsFixture) upload(who tools.Caller, report string, more ...string) findings.Upload {
	f.t.Helper()
	upload, err := tools.Value[findings.Upload](f.try(who, report, more...))
	if err != nil {
		f.t.Fatal(err)
	}
	return upload
}

func (f resultsFixture) wantCounts(upload findings.Upload, want findings.Counts) {
	f.t.Helper()
	Same(f.t, "counts", upload.Counts, want)
}

func readStore[T any](f resultsFixture, read func(*store.Tx) (T, error)) T {
	f.t.Helper()
	value, err := store.ReadValue(f.t.Context(), f.DB, read)
	if err != nil {
		f.t.Fatal(err)
	}
	return value
}

func (f resultsFixture) facts() rules.Facts {
	return readStore(f, func(tx *store.Tx) (rules.Facts, error) { return tx.Product("PROD-003") })
}

func (f resultsFixture) stored() []rules.TestFinding {
	filter := store.InVersion(f.facts())
	return readStore(f, func(tx *store.Tx) ([]rules.TestFinding, error) { return tx.TestFindings(filter) })
}

func (f resultsFixture) wantStates(want string) {
	f.t.Helper()
	states := tools.Convert(f.stored(), func(found rules.TestFinding) string { return string(found.State) })
	Same(f.t, "states", strings.Join(states, " "), want)
}

// decide decides on the nth finding.
func (f resultsFixture) decide(n int, decision string) {
	f.t.Helper()
	arguments := fmt.Sprintf(`{"finding_id": %q, "decision": %q, "reason": "Checked"`, f.stored()[n].ID(), decision)
	if decision == "accepted" {
		arguments += `, "until": "2027-01-10"`
	}
	f.Do(Reviewer, "decide_finding", arguments+"}")
}

func TestRunsCloseAndReopen(t *testing.T) {
	f := newResultsFixture(t)
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(flawA, flawB)), findings.Counts{New: 2, Open: 2})
	f.wantCounts(
		f.upload(Reviewer, sariftest.Report(flawB, flawC)),
		findings.Counts{New: 1, Fixed: 1, Unchanged: 1, Open: 2},
	)
	f.wantStates("fixed open open")
	back := f.upload(checkoutOwner, sariftest.Report(flawA, flawB, flawC))
	f.wantCounts(back, findings.Counts{Reopened: 1, Unchanged: 2, Open: 3})
	f.wantStates("open open open")
}

func TestRunsThatCloseNothing(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	f.upload(checkoutOwner, sariftest.Report())
	f.upload(Person("carmen", tools.Reviewer), sariftest.Report())
	f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("scan", sariftest.Failed)))
	f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("scan", ""), sariftest.Run("scan", sariftest.Failed)))
	f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("scan", "", flawA), sariftest.Run("scan", "")))
	f.upload(checkoutPipeline, sariftest.Report(), `"partial": true`)
	f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("other", "")))
	f.upload(checkoutPipeline, sariftest.Report(), `"scope": "web"`)
	f.upload(checkoutPipeline, sariftest.Report(), `"service": "DAST"`)
	f.wantStates("open")

	failed := f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("scan", sariftest.Failed, flawB)))
	f.wantCounts(failed, findings.Counts{New: 1, Missing: 1, Open: 2})
}

func TestOnlyATrustedRunLowersASeverity(t *testing.T) {
	f := newResultsFixture(t)
	lowered := flawA
	lowered.Level = "note"
	for _, step := range []struct {
		who    tools.Caller
		result sariftest.Result
		want   rules.Severity
	}{
		{checkoutOwner, lowered, rules.Low},
		{checkoutOwner, flawA, rules.High},
		{checkoutOwner, lowered, rules.High},
		{checkoutPipeline, lowered, rules.Low},
	} {
		f.upload(step.who, sariftest.Report(step.result))
		Same(t, "severity", f.stored()[0].Severity, step.want)
	}
}

func TestDecisionsSurviveRunsAndVersions(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA, flawB))
	f.decide(0, "false_positive")
	f.decide(1, "accepted")
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report()), findings.Counts{})
	f.Do(checkoutOwner, "save_product", `{"product_id": "PROD-003", "version": "8.0"}`)
	moved := flawA
	moved.Line = 40
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(moved, flawB)), findings.Counts{Unchanged: 2})
	f.wantStates("false_positive accepted")

	f.Advance(10 * rules.Day)
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(moved, flawB)), findings.Counts{Unchanged: 2, Open: 1})
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(moved)), findings.Counts{Unchanged: 1, Fixed: 1})
}

func TestATrustedRunIsTheRetest(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA, flawB))
	for _, found := range f.stored() {
		f.Do(checkoutOwner, "report_fixed", fmt.Sprintf(`{"finding_id": %q}`, found.ID()))
	}
	f.upload(checkoutOwner, sariftest.Report(flawB))
	f.wantStates("reported_fixed reported_fixed")
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(flawB)), findings.Counts{Fixed: 1, Reopened: 1, Open: 1})
	f.wantStates("fixed open")
}

func TestASuppressionIsProposedOnce(t *testing.T) {
	f := newResultsFixture(t)
	suppressed := flawA
	suppressed.More = `"suppressions": [{"kind": "inSource", "status": "accepted", "justification": "Only in tests"}]`
	f.wantCounts(
		f.upload(checkoutPipeline, sariftest.Report(suppressed)),
		findings.Counts{New: 1, Proposed: 1, Open: 1},
	)
	Same(t, "justification", f.stored()[0].Justification, "Only in tests")
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(suppressed)), findings.Counts{Unchanged: 1, Open: 1})

	f.upload(checkoutPipeline, sariftest.Report(flawA))
	Same(t, "once withdrawn", f.stored()[0].Suppression, "")
	f.upload(checkoutPipeline, sariftest.Report(suppressed))
	f.decide(0, "open")
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(suppressed)), findings.Counts{Unchanged: 1, Open: 1})
}

func TestAnUnchangedUploadLeavesNoHistory(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	before := f.facts().Product.Revision
	moved := flawA
	moved.Line = 9
	for _, report := range []string{sariftest.Report(flawA), sariftest.Report(moved)} {
		f.upload(checkoutPipeline, report)
		Same(t, "revision", f.facts().Product.Revision, before)
	}
	Same(t, "line", f.stored()[0].Line, 9)
}

func TestWhichRunsCompleteAService(t *testing.T) {
	f := newResultsFixture(t)
	wantStatus := func(service string, want rules.ServiceStatus) {
		t.Helper()
		Same(t, service, f.facts().Assessment.Service(service).Status, want)
	}
	mark := func(service, status string) {
		const format = `{"product_id": "PROD-003", "service": %q, "status": %q, "reason": "By hand"}`
		f.Do(Reviewer, "update_service_status", fmt.Sprintf(format, service, status))
	}
	for _, service := range []string{"SAST", "Penetration Testing"} {
		mark(service, "running")
	}
	mark("DAST", "failed")
	mark("SCA", "blocked")

	f.upload(checkoutOwner, sariftest.Report())
	f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("scan", ""), sariftest.Run("other", sariftest.Failed)))
	wantStatus("SAST", rules.ServiceRunning)
	for _, service := range []string{"SAST", "Penetration Testing", "DAST", "SCA"} {
		f.upload(checkoutPipeline, sariftest.Report(flawA), fmt.Sprintf(`"service": %q`, service))
	}
	wantStatus("SAST", rules.ServiceComplete)
	wantStatus("Penetration Testing", rules.ServiceRunning)
	wantStatus("DAST", rules.ServiceFailed)
	wantStatus("SCA", rules.ServiceBlocked)
}

func TestARunForOneVersionLeavesAnotherAsItWas(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA, flawB))
	f.Do(checkoutOwner, "save_product", `{"product_id": "PROD-003", "version": "8.0"}`)
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(flawB)), findings.Counts{Fixed: 1, Unchanged: 1, Open: 1})

	earlier := f.upload(checkoutPipeline, sariftest.Report(flawA), `"version": "7.1"`)
	f.wantCounts(earlier, findings.Counts{Fixed: 1, Unchanged: 1, Open: 1})
	f.wantStates("fixed open")
}

func TestResultsCards(t *testing.T) {
	f := newResultsFixture(t)
	suppressed := flawC
	suppressed.More = `"suppressions": [{}]`
	show := func(variant string, call tools.Call) { f.Golden("add_results"+variant, call.Card(f.Layout())) }
	show("", f.try(checkoutPipeline, sariftest.Report(flawA, flawB, suppressed), `"scope": "API"`))
	show(
		".owner",
		f.try(
			checkoutOwner,
			sariftest.Log(sariftest.Run("scan", "", flawA), sariftest.Run("other", sariftest.Failed)),
			`"scope": "api"`,
		),
	)
	show(".empty", f.try(Reviewer, sariftest.Report(), `"scope": "api"`))
	show(".refused", f.try(Reviewer, `{"bomFormat": "CycloneDX"}`))
	f.GoldenForm(checkoutOwner, tools.FormRequest{Form: "results"})

	places := f.Do(checkoutOwner, "place_results", `{"clues": "scan.sarif"}`).(findings.ReportPlaces)
	f.Golden("place_results", findings.OfferReport("scan.sarif", "F1", "api", places))
}

func TestAFailedRunOrASuppressionLowersNothing(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	lowered := flawA
	lowered.Level = "note"
	f.upload(checkoutPipeline, sariftest.Log(sariftest.Run("scan", sariftest.Failed, lowered)))
	f.upload(checkoutPipeline, sariftest.Report(lowered), `"partial": true`)
	lowered.More = `"suppressions": [{"kind": "inSource"}]`
	f.upload(checkoutPipeline, sariftest.Report(lowered))
	Same(t, "severity", f.stored()[0].Severity, rules.High)
}

func TestAnAcceptanceEndsWhenTheRiskGrows(t *testing.T) {
	f := newResultsFixture(t)
	lowA, lowB := flawA, flawB
	lowA.Level, lowB.Level = "note", "note"
	f.upload(checkoutOwner, sariftest.Report(lowA, lowB))
	f.decide(0, "accepted")
	f.decide(1, "false_positive")
	f.upload(checkoutPipeline, sariftest.Report(flawA, flawB))
	f.wantStates("open false_positive")
}

func TestAnOwnersUploadCannotRewordAFindingOrRestartItsTime(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	before := f.stored()
	moved := flawA
	moved.Code = "other(x)"
	f.upload(checkoutOwner, sariftest.Report(moved))
	moved.Message = "Harmless."
	f.upload(checkoutOwner, sariftest.Report(moved))
	Same(t, "the finding", f.stored()[0], before[0])

	f.upload(checkoutPipeline, sariftest.Report(flawA))
	Same(t, "after a trusted run", f.stored()[0], before[0])
}

func TestADecisionIsForTheCodeThatWasShown(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	shown := f.Do(Reviewer, "list_findings", `{"product_id": "PROD-003"}`).(findings.List).Groups[0]
	other := flawA
	other.Code = "a(input)"
	f.upload(checkoutPipeline, sariftest.Report(other))

	decision := decisionOn(shown.First.FindingID, "false_positive", fmt.Sprintf(`, "seen": %q`, shown.Seen))
	_, refusal := f.Try(Reviewer, "decide_finding", decision)
	if refusal == nil || refusal.Code != tools.Stale {
		t.Errorf("got the refusal %v, want a stale one", refusal)
	}
	f.wantStates("open")
}
