package findings_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/findings"
	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

func (p planner) tasks() []store.TaskKind {
	var kinds []store.TaskKind
	for offset := 0; ; {
		page := p.Do(Reviewer, "get_worklist", asJSON(queue.WorklistQuery{Offset: offset})).(queue.Worklist)
		for _, task := range page.Queue {
			if task.ProductID == plannerID {
				kinds = append(kinds, task.Kind)
			}
		}
		offset += len(page.Queue)
		if offset >= page.Total {
			return kinds
		}
	}
}

func TestFindingBlocksUntilAReviewerAgreesThatItIsFixed(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	id := p.add("Anyone can read any route", "critical")
	p.add("A verbose error page", "medium")
	p.wantBlockers("1 blocking test finding")
	Same(t, "readiness", p.Readiness(plannerID).Verdict, "READY")
	p.Refused(tools.Conflict, Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)

	p.Do(imani, "report_fixed", `{"finding_id": "fnd-1", "note": "In build 12"}`)
	p.wantBlockers("1 test finding awaits a retest")
	Same(t, "tasks", p.tasks(), []store.TaskKind{store.TaskRetest})
	Same(t, "open", p.list("").Total, 2)

	p.decide(id, "open", "")
	p.wantBlockers("1 blocking test finding")
	p.decide(id, "fixed", "")
	p.wantBlockers()
	Same(t, "the same again", p.decide(id, "fixed", "").Changed, 0)
	p.Refused(tools.Conflict, imani, "report_fixed", `{"finding_id": "FND-001"}`)
	p.Refused(tools.Conflict, Reviewer, "decide_finding", decisionOn(id, "false_positive", ""))
	Same(t, "tasks", p.tasks(), []store.TaskKind{store.TaskSignOff})
}

func TestFindingOfAnySeverityBlocksOnceItsLastDayHasEnded(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.add("A verbose error page", "medium")
	p.add("The server names itself", "info")
	dates := tools.Convert(p.list("").Findings, func(f findings.Finding) string { return f.Due })
	Same(t, "dates", dates, []string{"2027-04-04", ""})
	p.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)

	p.Advance(90*rules.Day + 16*time.Hour - time.Second)
	p.wantBlockers()
	p.Advance(time.Second)
	p.wantBlockers("1 overdue test finding")
	Same(t, "stage", p.Readiness(plannerID).Stage, rules.StageAtRisk)
	Same(t, "overdue", p.list(`, "overdue": true`).Total, 1)

	p.Do(imani, "report_fixed", `{"finding_id": "FND-001"}`)
	Same(t, "tasks after a sign-off", p.tasks(), []store.TaskKind{store.TaskRetest})
}

func TestAcceptanceExpires(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	id := p.add("No rate limit", "high")
	for _, until := range []string{"", `, "until": "2026-12-01"`, `, "until": "2030-01-01"`} {
		p.Refused(tools.Invalid, Reviewer, "decide_finding", decisionOn(id, "accepted", until))
	}
	p.decide(id, "accepted", `, "until": "2027-01-10"`)
	p.wantBlockers()
	Same(t, "open", p.list("").Total, 0)

	p.Advance(7 * rules.Day)
	p.wantBlockers("1 blocking test finding")
	p.wantState(id, "", "open")
	Same(t, "open", p.list("").Total, 1)
	Same(t, "accepted", p.list(`, "state": "accepted"`).Total, 0)
}

func TestNothingButADecisionClearsAFinding(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.add("No rate limit", "high")
	p.Do(Reviewer, "update_assessment_status", `{"assessment_id": "PROD-010", "status": "cancelled", "reason": "x"}`)
	p.Do(imani, "report_fixed", `{"finding_id": "FND-001"}`)
	p.Do(imani, "save_product", `{"product_id": "PROD-010", "version": "7.0"}`)
	Same(t, "it blocks", slices.Contains(p.Readiness(plannerID).Blockers, "1 test finding awaits a retest"), true)

	// The new version has no assessment yet.
	p.Refused(tools.Forbidden, Person("imani", tools.Reviewer), "decide_finding", decisionOn("FND-001", "fixed", ""))
	p.decide("FND-001", "fixed", "")
	Same(t, "open", p.list("").Total, 0)
}

func TestFixIsForOneVersionAndAJudgementForAll(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	fixed, excused, inherited := p.add("One", "low"), p.add("Two", "low"), p.add("Three", "low")
	p.decide(inherited, "fixed", "")
	p.signOffAndStart("7.0")
	Same(t, "open in the new version", p.list("").Total, 2)

	p.decide(fixed, "fixed", "")
	p.wantState(fixed, "7.0", "fixed")
	p.wantState(fixed, "6.0", "open")
	Same(t, "elsewhere", p.list("").Elsewhere, []findings.OpenInVersion{{Version: "6.0", Open: 2}})
	Same(t, "in all products", p.Do(imani, "list_findings", `{}`).(findings.List).Total, 2)

	p.decide(excused, "false_positive", "")
	p.wantState(excused, "6.0", "false_positive")
	p.decide(excused, "open", "")
	p.wantState(excused, "6.0", "open")

	p.decide(inherited, "open", `, "version": "6.0"`)
	p.wantState(inherited, "7.0", "open")
	p.decide(fixed, "fixed", `, "version": "6.0"`)
	p.Advance(time.Hour)
	p.decide(excused, "fixed", `, "version": "6.0"`)
	p.wantState(excused, "7.0", "open")
}

func TestFindingInTheLiveVersionAlsoHoldsUpTheNext(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.signOffAndStart("7.0")
	p.Do(Reviewer, "add_finding", `{
		"product_id": "PROD-010", "version": "6.0", "service": "DAST", "title": "Found live", "severity": "high"
	}`)
	p.wantState("FND-001", "6.0", "open")
	Same(t, "it blocks", slices.Contains(p.Readiness(plannerID).Blockers, "1 blocking test finding"), true)
}

func TestFindingsFollowAVersionThatIsGivenItsName(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Do(Admin, "save_product", `{"name": "Atlas", "owners": ["alice@example.com"]}`)
	f.Do(Reviewer, "add_finding", `{"product_id": "Atlas", "service": "DAST", "title": "One", "severity": "high"}`)
	path := filepath.Join(t.TempDir(), "products.csv")
	if err := os.WriteFile(path, []byte("name,version\nAtlas,1.0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.Do(Admin, "import_products", asJSON(tools.ImportRequest{Path: path}))

	detail := f.Do(Alice, "get_finding", `{"finding_id": "FND-001"}`).(findings.Detail)
	Same(t, "versions", []string{detail.Version, detail.History[0].Version}, []string{"1.0", "1.0"})
	Same(t, "it blocks", slices.Contains(f.Readiness("Atlas").Blockers, "1 blocking test finding"), true)
}

func TestGroupDecisionHoldsOnlyForWhatWasShown(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	others := hits(2, "eval", "error", "")
	p.scan(append(hits(3, "sql", "error", ""), others...)...)
	forGroup := func() string { return `, "group": true, "seen": "` + p.list("").Groups[0].Seen + `"` }
	shown := forGroup()
	p.Refused(tools.Invalid, Reviewer, "decide_finding", decisionOn("FND-001", "false_positive", `, "group": true`))

	p.scan(append(hits(4, "sql", "error", ""), others...)...)
	p.Refused(tools.Stale, Reviewer, "decide_finding", decisionOn("FND-001", "false_positive", shown))
	p.wantBlockers("6 blocking test findings")

	Same(t, "decided", p.decide("FND-001", "false_positive", forGroup()).Changed, 4)
	p.scan(append(hits(4, "sql", "error", ""), others...)...)
	p.wantBlockers("2 blocking test findings")

	seen := p.Do(Reviewer, "get_finding", `{"finding_id": "FND-004"}`).(findings.Detail).Seen
	p.Advance(time.Minute)
	p.Do(imani, "report_fixed", `{"finding_id": "FND-004"}`)
	p.Refused(tools.Stale, Reviewer, "decide_finding", decisionOn("FND-004", "fixed", `, "seen": "`+seen+`"`))
}

func TestSuppressionIsAProposalThatIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	results := hits(2, "sql", "error", suppressedAsTestCode)
	p.scan(results...)
	p.wantBlockers("2 blocking test findings")
	Same(t, "tasks", p.tasks(), []store.TaskKind{store.TaskSuppressions})

	p.decide("FND-001", "open", "")
	Same(t, "still proposed", p.list(`, "proposed": true`).Total, 1)
	p.decide("FND-002", "false_positive", "")
	p.scan(results...)
	p.wantBlockers("1 blocking test finding")
	Same(t, "tasks", p.tasks(), nil)
}

func TestOwnersDecisionMakesTheSignOffASelfApproval(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.Settings.AllowSelfApproval = true
	p.Configure(p.Settings)
	id := p.add("No rate limit", "high")
	p.Do(Person("imani", tools.Reviewer), "decide_finding", decisionOn(id, "false_positive", ""))
	p.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	Same(t, "self-approved", p.Readiness(plannerID).SignOff.SelfApproved, true)
}

func TestOthersLearnOnlyHowManyFindingsBlock(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.add("Anyone can read any route", "critical")
	Same(t, "another owner's list", p.Do(Bob, "list_findings", `{}`).(findings.List).Total, 0)
	p.Refused(tools.Forbidden, Bob, "list_findings", `{"like": "FND-001"}`)
	for tool, arguments := range map[string]string{
		"check_assessment_readiness": `{"product_id": "PROD-010", "why": true}`,
		"get_assessment":             `{"assessment_id": "PROD-010"}`,
		"get_blockers":               `{"assessment_id": "PROD-010"}`,
		"list_blockers":              `{"limit": 100}`,
		"survey_blockers":            `{}`,
	} {
		result := asJSON(p.Do(Member, tool, arguments))
		Same(t, tool+" has the count", strings.Contains(result, "1 blocking test finding"), true)
		Same(
			t,
			tool+" has the finding",
			strings.Contains(result, "any route") || strings.Contains(result, "FND-"),
			false,
		)
	}
}

func TestFiltersSelectAndAreChecked(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.scan(hits(3, "sql", "error", "")...)
	p.decide(p.add("One", "low"), "fixed", "")
	p.add("Two", "low")
	for filter, want := range map[string]int{
		``:                                      4,
		`, "state": "all"`:                      5,
		`, "state": "fixed"`:                    1,
		`, "severity": "low"`:                   1,
		`, "service": "sast"`:                   3,
		`, "overdue": true`:                     0,
		`, "service": "SAST", "state": "fixed"`: 0,
	} {
		Same(t, filter, p.list(filter).Total, want)
	}
	Same(t, "a page", p.list(`, "offset": 3, "limit": 2`).Findings[0].Title, "Two")
	p.Refused(tools.Invalid, Reviewer, "list_findings", `{"service": "SASST"}`)
	p.Refused(tools.Invalid, Reviewer, "get_finding", `{"finding_id": "CVE-2021-44228"}`)
	p.Refused(tools.NotFound, Reviewer, "get_finding", `{"finding_id": "FND-099"}`)
}
