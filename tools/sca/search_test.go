package sca_test

import (
	"fmt"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/sca"
	. "prodsec/tools/toolstest"
)

func TestFindComponent(t *testing.T) {
	f := start(t) // it needs no advisories
	f.review(f.submit("PROD-001", "pkg:maven/org.log/log-core@2.14.1", "pkg:maven/org.log/log-api@2.14.1"), "accept")
	f.review(f.submit("PROD-001", "pkg:maven/org.log/log-core@2.17.1"), "reject")
	f.submit("PROD-002", "pkg:maven/org.log/log-core@2.0-beta9", "pkg:maven/org.log/log-core@2.17.1", "pkg:maven/org.log/log-secret@1")
	f.review(f.submit("PROD-003", "pkg:maven/org.log/log-core@2.1"), "accept")
	f.submit("PROD-003", "pkg:maven/org.log/log-core@2.17.1.redhat-00002")
	f.submit("PROD-010", "pkg:maven/org.log/log-core")
	f.Do(Admin, "save_product", `{"product_id": "PROD-002", "version": "3"}`)
	const below = `"name": "log-core", "below_version": "2.17.1"`
	for _, c := range []struct {
		who         tools.Caller
		query, want string
	}{
		{Reviewer, below, "PROD-001 4.2 accepted 2.14.1; PROD-002 2.0 submitted 2.0-beta9; PROD-010 submitted unsure; of 3, 1 newer, {4 6 false } []"},
		{Reviewer, below + `, "offset": 1, "limit": 1`, "PROD-002 2.0 submitted 2.0-beta9; of 3, 1 newer, {4 6 false } []"},
		{Reviewer, `"name": "pkg:maven/other/log-core"`, "of 0, 0 newer, {4 6 false } []"},
		{Alice, below, "PROD-001 4.2 accepted 2.14.1; of 1, 0 newer, {1 0 true } []"},
		{Reviewer, below + `, "product_id": "PROD-005"`, "of 0, 0 newer, {0 1 false Ledger Core} []"},
		{Alice, `"name": "log"`, "of 0, 0 newer, {1 0 true } [log-api log-core]"},
	} {
		r, got := f.Do(c.who, "find_component", "{"+c.query+"}").(sca.ComponentSearch), ""
		for _, m := range r.Matches {
			if first := m.Components[0]; first.Unsure {
				got += fmt.Sprint(m.ProductID, " ", m.SBOM.Review, " unsure; ")
			} else {
				got += fmt.Sprint(m.ProductID, " ", m.SBOM.Version, " ", m.SBOM.Review, " ", first.Version, "; ")
			}
		}
		if got += fmt.Sprint("of ", r.Total, ", ", r.NotBelow, " newer, ", r.Coverage, r.Similar); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.query, got, c.want)
		}
	}
	f.Refused(tools.Invalid, Reviewer, "find_component", `{"name": "log-core", "below_version": "latest"}`)
}

func TestGetVulnerability(t *testing.T) {
	f := start(t)
	f.Refused(tools.Conflict, Reviewer, "get_vulnerability", `{"id": "CVE-2027-0001"}`)
	f.sync([]string{"CVE-2027-0001"}, critical)
	f.Refused(tools.NotFound, Reviewer, "get_vulnerability", `{"id": "CVE-2027-000"}`)
	f.review(f.submit("PROD-001", oldLogger), "accept")
	f.submit("PROD-001", newLogger)
	f.submit("PROD-002", oldLogger)
	f.submit("PROD-003", newLogger)
	for _, id := range []string{"cve-2027-0001", "GHSA-CVE-2027-0001"} {
		v := f.Do(Reviewer, "get_vulnerability", `{"id": "`+id+`"}`).(sca.Vulnerability)
		if v.Severity != rules.Critical || !v.Exploited || v.Packages[0].Fixed[0] != "2.17.1" || v.Total != 2 || !v.Matches[0].Findings[0].OnlyInEarlier || !v.Matches[1].Findings[0].Blocking {
			t.Errorf("%+v", v)
		}
	}
}
