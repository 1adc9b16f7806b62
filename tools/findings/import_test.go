package findings_test

import (
	"strings"
	"testing"

	"prodsec/tools/findings"
	. "prodsec/tools/toolstest"
)

const pentestSheet = `Penetration test of Route Planner

Ref,Finding,Risk rating,CVSS,Description,Recommendation,URL,Category,Status
1,Anyone can read any route,1 - Critical,,Change the id.,Check the owner.,/routes/7,Access control,Open
2,Stored XSS,Medium/High,,,,/notes,XSS,Open
3,Stored XSS,Medium/High,,,,/notes,XSS,Fixed
4,No HSTS,,3.1,,,,,
5,The server names itself,Informational,,,,,,
`

func TestSheetCanBeSentAgainAndClosesNothing(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	counts := func(content string) string { return p.importSheet(content).Value.(findings.SheetImport).String() }
	Same(t, "first", counts(pentestSheet), "5 created, 0 updated, 0 unchanged")
	var severities []string
	for _, f := range p.list("").Findings {
		severities = append(severities, string(f.Severity))
	}
	Same(t, "severities", strings.Join(severities, " "), "critical high high low info")

	p.decide("FND-001", "false_positive", "")
	Same(t, "again", counts(pentestSheet), "0 created, 0 updated, 5 unchanged")
	Same(t, "a shorter one", counts("title,severity\nNo HSTS,low\n"), "0 created, 0 updated, 1 unchanged")
	p.decide("FND-002", "fixed", "")
	Same(t, "what comes back", counts(pentestSheet), "0 created, 1 updated, 4 unchanged")
	p.wantBlockers("2 blocking test findings")
}

func TestFaultySheetAddsNothing(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	for content, want := range map[string]string{
		"title,severity\nOne,high\nTwo,3\n":                    "row 3 needs a severity",
		"title,severity\nOne,high\n,low\n":                     "row 3 has no title",
		"title,severity\n":                                     "no finding under its header",
		"colour,size\nred,2\n":                                 "no column is title",
		"title,severity\n" + strings.Repeat("One,low\n", 5001): "the limit is 5000",
	} {
		refusal := p.importSheet(content).Refusal
		if refusal == nil || !strings.Contains(refusal.Error(), want) {
			t.Errorf("got %v, want %q", refusal, want)
		}
	}
	Same(t, "findings", p.list("").Total, 0)
}

func TestFindingThatIsBackInTheLiveVersionIsBackInTheNext(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	const sheet = "title,severity\nStored XSS,high\n"
	p.importSheet(sheet)
	p.decide("FND-001", "fixed", "")
	p.signOffAndStart("7.0")

	inLive := strings.Replace(plannerSheet, "{", `{"version": "6.0", `, 1)
	p.TryFile(Reviewer, "import_findings", inLive, "pentest.csv", sheet)
	p.wantState("FND-001", "6.0", "open")
	p.wantState("FND-001", "7.0", "open")
}
