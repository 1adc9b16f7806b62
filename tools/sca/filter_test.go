package sca_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/portfolio"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

// vulnerable returns the ids that the filter keeps among three products, and how many it leaves undecided.
func (f fixture) vulnerable(who tools.Caller, want bool) string {
	f.t.Helper()
	call, _ := f.Try(who, "list_products", fmt.Sprintf(`{"vulnerable": %t, "environment": "AWS"}`, want))
	Same(f.t, "private", call.Private(), true)
	list := call.Value.(product.List)
	ids := tools.Convert(list.Products, func(m portfolio.Match) string { return m.ProductID })
	return fmt.Sprintf("[%s] %d undecided", strings.Join(ids, " "), list.Undecided)
}

func TestTheVulnerableFilterTellsMembersOnlyWhatBlockersDo(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-001", parser) // high findings, which do not block
	f.submit("PROD-006", newLogger)
	f.submit("PROD-010", oldLogger)

	Same(t, "a reviewer's vulnerable", f.vulnerable(Reviewer, true), "[PROD-001 PROD-010] 0 undecided")
	Same(t, "a reviewer's clean", f.vulnerable(Reviewer, false), "[PROD-006] 0 undecided")
	Same(t, "an owner's vulnerable", f.vulnerable(Alice, true), "[PROD-001 PROD-010] 1 undecided")
	Same(t, "a member's vulnerable", f.vulnerable(Member, true), "[PROD-010] 2 undecided")
	Same(t, "a member's clean", f.vulnerable(Member, false), "[] 2 undecided")
	f.GoldenCall(Alice, "list_products", `{"vulnerable": true, "environment": "AWS"}`, "vulnerable")
}

func TestWhatWasNotAssessedIsNotListedAsClean(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-010", newLogger)
	f.submit("PROD-006", newLogger, "pkg:pypi/requests@2.0.0") // there are no advisories for PyPI
	Same(t, "clean", f.vulnerable(Reviewer, false), "[PROD-010] 2 undecided")
}
