package sca_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/portfolio"
	"prodsec/tools/queue"
	"prodsec/tools/report"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

const oldRouter = "pkg:npm/router@1.0.0"

var routerFlaw = scatest.Advisory("CVE-2027-0009", "router", "2.0.0", scatest.Critical)

// movedOn has signed off the planner's 6.0 with a router that is not yet known to be flawed, and begun 7.
func movedOn(t *testing.T) fixture {
	f := withRequiredSBOM(t)
	f.accepted(f.build("app@6", oldRouter))
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "version": "7"}`)
	return f
}

func (f fixture) shippers(query string) string {
	f.t.Helper()
	r := f.Do(Reviewer, "find_component", query).(sca.ComponentSearch)
	return fmt.Sprint(r.Products, tools.Convert(r.Matches, func(m sca.ComponentMatch) string {
		return fmt.Sprint(m.Version, " ", m.SignedOff, " ", m.Components[0].Version)
	}))
}

func TestTheLastSignedOffVersionIsSearched(t *testing.T) {
	f := movedOn(t)
	f.accepted(f.build("app@7", "pkg:npm/router@2.0.0"))
	for query, want := range map[string]string{
		`{"name": "router"}`:                           "1 [7 false 2.0.0 6.0 true 1.0.0]",
		`{"name": "router", "below_version": "2.0.0"}`: "1 [6.0 true 1.0.0]",
	} {
		if got := f.shippers(query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}

	f.Do(Admin, "carry_evidence", `{"product_id": "PROD-010"}`)
	f.Do(Reviewer, "accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
	for _, service := range []string{"SCA", "SBOM Review", "API Security Testing"} {
		f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-010", "status": "complete", "service": "`+service+`"}`)
	}
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	if got := f.shippers(`{"name": "router"}`); got != "1 [7 true 2.0.0]" {
		t.Error("once the next is signed off:", got)
	}
	f.sync(nil, critical, routerFlaw)
	if alerts := f.alerts(planner); len(alerts) > 0 {
		t.Error(alerts)
	}
}

func TestANewFindingInTheLastSignedOffVersion(t *testing.T) {
	f := movedOn(t)
	f.accepted(f.build("app@7", "pkg:npm/router@2.0.0"))
	f.sync(nil, critical, routerFlaw)
	if alerts := f.alerts(planner); len(alerts) != 1 || !strings.Contains(alerts[0], "Route Planner 6.0: CVE-2027-0009") {
		t.Error(alerts)
	}
	v := f.Do(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0009"}`).(sca.Vulnerability)
	if v.Total != 1 || v.Matches[0].Version != "6.0" || !v.Matches[0].SignedOff || !v.Matches[0].Findings[0].Blocking {
		t.Errorf("%+v", v.Matches)
	}
	if list := f.list(planner); list.Counts.Open != 0 || list.LastSignedOff == nil || list.LastSignedOff.Blocking != 1 {
		t.Errorf("%+v", list)
	}
	isListed := func() bool {
		all := f.Do(Member, "list_blockers", `{"limit": 100}`).(report.BlockerList).Blockers
		return slices.ContainsFunc(all, func(b report.PortfolioBlocker) bool { return b.Version == "6.0" && b.Text == one })
	}
	owned := f.Do(Person("imani", tools.Member), "get_worklist", `{}`).(queue.Worklist).Owned[0]
	if !isListed() || len(owned.LastSignedOff.Owes) != 1 {
		t.Errorf("nobody is asked to deal with it: %+v", owned)
	}

	decision := `{"product_id": "PROD-010", "id": "CVE-2027-0009", "decision": "not_affected", "reason": "x"}`
	if triaged := f.Do(Reviewer, "triage_vulnerability", decision).(sca.Triaged); triaged.Version != "6.0" || triaged.Blocking != 0 || isListed() {
		t.Errorf("%+v", triaged)
	}
}

func TestThePortfolioKeepsTheLastSignedOffVersion(t *testing.T) {
	f := movedOn(t)
	f.sync(nil, critical, routerFlaw)
	p := f.Do(Member, "summarize_portfolio", `{}`).(portfolio.Summary)
	signed := p.Groups[slices.IndexFunc(p.Groups, func(g portfolio.Group) bool { return g.Name == "signed off" })]
	if p.All.Products != 10 || p.All.SignedOff != 2 || signed.Products != 2 || signed.MovedOn != 1 || signed.Blockers != 1 {
		t.Errorf("%+v\n%+v", p.All, signed)
	}
	if list := f.list(planner); list.Version != "6.0" || list.Counts.Blocking != 1 {
		t.Errorf("with no SBOM of the next version yet: %+v", list)
	}
}
