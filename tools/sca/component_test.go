package sca_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/sca"
	. "prodsec/tools/toolstest"
)

func TestFindComponent(t *testing.T) {
	t.Parallel()
	const maven = "pkg:maven/org.log/"
	f := start(t) // it needs no advisories
	f.accept(f.submit("PROD-001", maven+"log-core@2.14.1", maven+"log-api@2.14.1"))
	f.review(f.submit("PROD-001", maven+"log-core@2.17.1"), "reject")
	f.submit("PROD-002", maven+"log-core@2.0-beta9", maven+"log-core@2.17.1", maven+"log-secret@1")
	f.accept(f.submit("PROD-003", maven+"log-core@2.1"))
	f.submit("PROD-003", maven+"log-core@2.17.1.redhat-00002")
	f.submit("PROD-010", maven+"log-core")
	f.Do(Admin, "save_product", `{"product_id": "PROD-002", "version": "3"}`)

	const (
		below  = `"name": "log-core", "below_version": "2.17.1"`
		first  = "PROD-001 4.2 accepted 2.14.1"
		second = "PROD-002 2.0 submitted 2.0-beta9"
		third  = "PROD-010 submitted unsure"
	)
	everything := sca.Coverage{Searched: 6, WithoutSBOM: 4} // the sample has SBOMs of its own
	own := sca.Coverage{Searched: 1, OwnOnly: true}
	cases := []struct {
		who   tools.Caller
		query string
		want  searchSummary
	}{
		{
			who:   Reviewer,
			query: below,
			want:  searchSummary{Matches: []string{first, second, third}, Total: 3, NotBelow: 1, Coverage: everything},
		},
		{
			who:   Reviewer,
			query: below + `, "offset": 1, "limit": 1`,
			want:  searchSummary{Matches: []string{second}, Total: 3, NotBelow: 1, Coverage: everything},
		},
		{
			who:   Reviewer,
			query: `"name": "pkg:maven/other/log-core"`,
			want:  searchSummary{Coverage: everything},
		},
		{
			who:   Reviewer,
			query: below + `, "product_id": "PROD-004"`,
			want:  searchSummary{Coverage: sca.Coverage{WithoutSBOM: 1, Only: "FieldKit Mobile"}},
		},
		{
			who:   Alice,
			query: below,
			want:  searchSummary{Matches: []string{first}, Total: 1, Coverage: own},
		},
		{
			who:   Alice,
			query: `"name": "log"`,
			want:  searchSummary{Coverage: own, Similar: "log-api log-core"},
		},
	}
	for _, c := range cases {
		result := f.Do(c.who, "find_component", "{"+c.query+"}").(sca.ComponentSearch)
		Same(t, c.query, summarizeSearch(result), c.want)
	}
	f.Refused(tools.Invalid, Reviewer, "find_component", `{"name": "log-core", "below_version": "latest"}`)
}

type searchSummary struct {
	Matches         []string
	Total, NotBelow int
	Coverage        sca.Coverage
	Similar         string
}

func summarizeSearch(r sca.ComponentSearch) searchSummary {
	summary := searchSummary{
		Total:    r.Total,
		NotBelow: r.NotBelow,
		Coverage: r.Coverage,
		Similar:  strings.Join(r.Similar, " "),
	}
	for _, m := range r.Matches {
		match := fmt.Sprint(m.ProductID, " ", m.SBOM.Version, " ", m.SBOM.Review, " ", m.Components[0].Version)
		if m.Components[0].Unsure {
			match = fmt.Sprint(m.ProductID, " ", m.SBOM.Review, " unsure")
		}
		summary.Matches = append(summary.Matches, match)
	}
	return summary
}
