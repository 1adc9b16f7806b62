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

// withNextVersion signs off the planner's 6.0 with a router that is not yet known to be vulnerable, and begins 7.
func withNextVersion(t *testing.T) fixture {
	f := withRequiredSBOM(t)
	f.accept(f.submitBuild("app@6", oldRouter))
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "version": "7"}`)
	return f
}

// shippers returns the count of products, and each match as "VERSION SIGNED_OFF COMPONENT_VERSION".
func (f fixture) shippers(query string) string {
	f.t.Helper()
	r := f.Do(Reviewer, "find_component", query).(sca.ComponentSearch)
	var matches []string
	for _, m := range r.Matches {
		matches = append(matches, fmt.Sprint(m.Version, " ", m.SignedOff, " ", m.Components[0].Version))
	}
	return fmt.Sprint(r.Products, matches)
}

func TestTheLastSignedOffVersionIsSearched(t *testing.T) {
	t.Parallel()
	f := withNextVersion(t)
	f.accept(f.submitBuild("app@7", "pkg:npm/router@2.0.0"))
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
	f.completeServices("SCA", "SBOM Review", "API Security Testing")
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
	t.Parallel()
	f := withNextVersion(t)
	f.accept(f.submitBuild("app@7", "pkg:npm/router@2.0.0"))
	f.sync(nil, critical, routerFlaw)
	alerts := f.alerts(planner)
	if len(alerts) != 1 || !strings.Contains(alerts[0], "Route Planner 6.0: CVE-2027-0009") {
		t.Error(alerts)
	}

	v := f.Do(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0009"}`).(sca.Vulnerability)
	Same(t, "matches", v.Total, 1)
	if m := v.Matches[0]; m.Version != "6.0" || !m.SignedOff || !m.Findings[0].Blocking {
		t.Errorf("%+v", m)
	}
	list := f.list(planner)
	if list.Counts.Open != 0 || list.LastSignedOff == nil || list.LastSignedOff.Blocking != 1 {
		t.Errorf("%+v", list)
	}

	isListed := func() bool {
		all := f.Do(Member, "list_blockers", `{"limit": 100}`).(report.BlockerList).Blockers
		return slices.ContainsFunc(
			all,
			func(b report.PortfolioBlocker) bool { return b.Version == "6.0" && b.Text == oneBlocking },
		)
	}
	owned := f.Do(Person("imani", tools.Member), "get_worklist", `{}`).(queue.Worklist).Owned[0]
	if !isListed() || len(owned.LastSignedOff.Owes) != 1 {
		t.Errorf("nobody is asked to deal with it: %+v", owned)
	}

	decision := `{"product_id": "PROD-010", "id": "CVE-2027-0009", "decision": "not_affected", "reason": "x"}`
	triaged := f.Do(Reviewer, "triage_vulnerability", decision).(sca.Triaged)
	if triaged.Version != "6.0" || triaged.Blocking != 0 || isListed() {
		t.Errorf("%+v", triaged)
	}
}

func TestThePortfolioKeepsTheLastSignedOffVersion(t *testing.T) {
	t.Parallel()
	f := withNextVersion(t)
	f.sync(nil, critical, routerFlaw)
	p := f.Do(Member, "summarize_portfolio", `{}`).(portfolio.Summary)
	Same(t, "products", p.All.Products, 10)
	Same(t, "signed off", p.All.SignedOff, 2)

	i := slices.IndexFunc(p.Groups, func(g portfolio.Group) bool { return g.Name == "signed off" })
	if signed := p.Groups[i]; signed.Products != 2 || signed.MovedOn != 1 || signed.Blockers != 1 {
		t.Errorf("%+v", signed)
	}
	if list := f.list(planner); list.Version != "6.0" || list.Counts.Blocking != 1 {
		t.Errorf("with no SBOM of the next version yet: %+v", list)
	}
}
