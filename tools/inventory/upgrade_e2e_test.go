package inventory_test

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools"
)

func TestAnUpgradedPortfolioIsListedAndFoundByName(t *testing.T) {
	t.Parallel()
	h := NewRestored(t, ProjectPath(t, "store/testdata/schema-29.db.gz"))
	WantText(t, "verify", h.MustRun("audit", "verify"), "1 sign-off", "12 files")

	for filter, total := range map[string]int{
		`{}`:                                10,
		`{"stage": "retired"}`:              1,
		`{"label": "Tier=1"}`:               1,
		`{"assignee": "riley@example.com"}`: 1,
		`{"stage": "signed_off"}`:           1,
	} {
		Want(t, filter, Decode[tools.Paged](t, h.Call("list_products", filter)).Total, total)
	}
	WantText(t, "a renamed product", h.Ask("is harbour ledger ready?"), "PROD-005")
	WantText(t, "a mistyped name", h.MustFail("readiness", "Tide Tabels"), "Tide Tables")
	WantText(t, "the question", h.Call("list_comments", `{"product_id": "PROD-002"}`), "Which gateway")
}
