package findings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sarif/sariftest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/findings"
	. "prodsec/tools/toolstest"
)

func (f resultsFixture) start(version string) {
	f.t.Helper()
	f.Advance(rules.Day)
	f.Do(Reviewer, "save_product", fmt.Sprintf(`{"product_id": "PROD-003", "version": %q}`, version))
}

func TestARunForAnEarlierVersionReachesALaterOne(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	f.upload(checkoutPipeline, sariftest.Report())
	f.start("8.0")
	f.upload(checkoutPipeline, sariftest.Report(flawB))
	f.wantStates("fixed open")

	f.upload(checkoutPipeline, sariftest.Report(flawA, flawB, flawC), `"version": "7.1"`)
	f.wantStates("open open open") // 8.0 had found b itself
	again := f.upload(checkoutPipeline, sariftest.Report(flawB, flawC))
	f.wantCounts(again, findings.Counts{Fixed: 1, Unchanged: 2, Open: 2})
}

func TestAReturnToAnOlderVersionLosesNoFinding(t *testing.T) {
	f := newResultsFixture(t)
	f.start("8.0")
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	f.start("7.1")
	f.wantStates("")
	f.start("9.0")
	f.wantStates("open")
}

func TestADecisionDoesNotReachOtherCodeInAnotherVersion(t *testing.T) {
	f := newResultsFixture(t)
	f.upload(checkoutPipeline, sariftest.Report(flawA))
	f.start("8.0")
	edited := flawA
	edited.Code = "a(input)"
	f.wantCounts(f.upload(checkoutPipeline, sariftest.Report(edited)), findings.Counts{Unchanged: 1, Open: 1})
	f.Do(Reviewer, "decide_finding", decisionOn(f.stored()[0].ID(), "false_positive", `, "version": "7.1"`))
	f.wantStates("open")
}

func TestSignOffCardShowsThatTheFewWorstFindingsWereClosed(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	const critical = `, "properties": {"security-severity": "9.8"}`
	low := hits(100, "style", "note", "")
	p.scan(slices.Concat(low, hits(3, "rce", "error", critical), hits(4, "sql", "error", ""))...)
	for left := 3; left >= 0; left-- {
		p.scan(slices.Concat(low, hits(left, "sql", "error", ""))...)
	}
	p.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-010"}`, "worst_closed")
}

func TestEndedVersionsArePrunedAndReadTheSame(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	f := resultsFixture{p.Fixture, t}
	versions := []string{"6.0", "7.0", "8.0", "9.0", "10.0", "11.0"}
	for i := range 5 {
		p.scan(slices.Concat(hits(20-i, "style", "note", ""), hits(i, "log", "note", ""))...)
		p.Advance(rules.Day)
		ended := readStore(f, func(tx *store.Tx) (rules.Facts, error) { return tx.Product(plannerID) })
		if ended.Assessment.Status.Open() {
			const format = `{"assessment_id": %q, "status": "cancelled", "reason": "Dropped"}`
			p.Do(Reviewer, "update_assessment_status", fmt.Sprintf(format, ended.Assessment.ID))
		}
		p.Do(imani, "save_product", fmt.Sprintf(`{"product_id": "PROD-010", "version": %q}`, versions[i+1]))
	}
	load := func(filter store.TestFindingFilter) []rules.TestFinding {
		return readStore(f, func(tx *store.Tx) ([]rules.TestFinding, error) { return tx.TestFindings(filter) })
	}
	states := func(version string) string {
		found := load(store.TestFindingFilter{ProductID: plannerID, Version: &version})
		state := func(f rules.TestFinding) string { return f.Version + f.ID() + string(f.State) }
		return strings.Join(tools.Convert(found, state), " ")
	}
	before := tools.Convert(versions, states)

	if err := p.DB.Prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	// The last two versions have 24 each. Each of the others keeps the one that the next has fixed.
	Same(t, "rows", len(load(store.TestFindingFilter{})), 2*24+4)
	Same(t, "states", tools.Convert(versions, states), before)
	p.wantState("FND-001", "6.0", "open")

	p.Do(Reviewer, "save_product", `{"product_id": "PROD-010", "version": "8.0"}`)
	backlogs := readStore(f, func(tx *store.Tx) (map[string]store.Backlog, error) { return tx.BacklogsAt(p.Now()) })
	unsettled := 0
	for _, tally := range backlogs[plannerID] {
		unsettled += tally.Count
	}
	Same(t, "the backlog, while 8.0 still borrows all but one of its findings", unsettled, 20)
	// Another product uses the name of a version that this one has left.
	p.Do(Reviewer, "save_product", `{"product_id": "PROD-003", "version": "10.0"}`)
	p.Do(Reviewer, "add_finding", `{"product_id": "PROD-003", "service": "SAST", "title": "Leak", "severity": "low"}`)
	listed := p.Do(Reviewer, "list_findings", `{"state": "all"}`).(findings.List)
	Same(t, "in all products", listed.Total, len(strings.Fields(before[2]))+1)
	p.scan()
	Same(t, "open in 8.0", strings.Count(states("8.0"), "open"), 0)
	Same(t, "earlier versions", tools.Convert(versions[:2], states), before[:2])
}
