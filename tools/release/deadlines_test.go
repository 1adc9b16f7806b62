package release_test

import (
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools/release"
	. "prodsec/tools/toolstest"
)

// warningsOver runs the periodic check once a day, and returns the warnings that the owner hears, by day from 1.
func (f fixture) warningsOver(days int) map[int]string {
	f.t.Helper()
	heard := map[int]string{}
	for day := 1; day <= days; day++ {
		f.Advance(rules.Day)
		if err := release.CheckDeadlines(f.t.Context(), f.DB, f.Gate); err != nil {
			f.t.Fatal(err)
		}
		for _, product := range f.news(imani, rules.Team).Products {
			for _, e := range product.Events {
				if warning, ok := strings.CutPrefix(e.Summary, "warned that in Route Planner 6.0, "); ok {
					heard[day] += warning
				}
			}
		}
	}
	return heard
}

func TestOwnersAreWarnedOnceBeforeFindingsFallDue(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.scan(map[string]string{"weak-hash": "warning", "injection": "error"})
	f.Advance(2 * rules.Day)
	f.scan(map[string]string{"weak-hash": "warning", "injection": "error", "weak-random": "warning"})
	f.Advance(78 * rules.Day)
	Same(t, "heard", f.warningsOver(20), map[int]string{
		4: "2 test findings will fall due within two weeks. The first date is the end of 4 Apr 2027",
	})
}

func TestOwnersAreWarnedOnceBeforeEachAcceptanceEnds(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.sync(routerFlaw)
	f.Do(Reviewer, "triage_vulnerability", `{
		"product_id": "PROD-010", "id": "CVE-2027-0009", "decision": "accepted", "reason": "x", "until": "2027-01-14"}`)
	Same(t, "heard", f.warningsOver(5), map[int]string{
		4: "1 acceptance of a risk will end within two weeks. The first date is the end of 14 Jan 2027",
	})

	f.scan(map[string]string{"injection": "error"})
	f.Do(Reviewer, "decide_finding",
		`{"finding_id": "FND-001", "decision": "accepted", "reason": "x", "until": "2027-01-18"}`)
	Same(t, "heard of one that came after that warning", f.warningsOver(15), map[int]string{
		3: "1 acceptance of a risk will end within two weeks. The first date is the end of 18 Jan 2027",
	})
}
