package report_test

import (
	"fmt"
	"slices"
	"testing"

	"prodsec/tools"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func TestBlockerListCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Member, "list_blockers", `{}`)
	f.GoldenCall(Member, "list_blockers", `{"waiting_on": "team", "offset": 2, "limit": 2}`, "second_page")
	Empty(t).GoldenCall(Member, "list_blockers", `{}`, "empty")
}

func TestPortfolioCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-007", "version": "3"}`)
	for _, by := range []string{"state", "owner", "service", "missing_evidence"} {
		f.GoldenCall(Member, "summarize_portfolio", `{"group_by": "`+by+`"}`, by)
	}
	f.GoldenCall(Member, "summarize_portfolio", `{"offset": 2, "limit": 2}`, "second_page")
	Empty(t).GoldenCall(Member, "summarize_portfolio", `{}`, "empty")
}

func TestSnoozeCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	owner := Person("carmen", tools.Member)
	f.GoldenForm(owner, tools.FormRequest{Form: "snooze", About: []string{"ASM-002"}}, "owner")
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "snooze", About: []string{"ASM-001", "ASM-002"}}, "digest")

	const snooze = `{"assessment_id": "ASM-002", "about": "threat_model", "until": "2027-01-09", "reason": "On leave"}`
	f.GoldenProposal(owner, "snooze_blocker", snooze)
	f.GoldenCall(owner, "snooze_blocker", snooze)
}

func TestDigestSettingCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "channel": "CSYNC"}`)
	f.GoldenCall(Alice, "set_digest", `{"channel": "CSYNC", "on": false}`, "declined")
	f.GoldenCall(Alice, "set_digest", `{"channel": "CSYNC", "on": true}`, "own_products")
	f.GoldenCall(Reviewer, "set_digest", `{"channel": "CSEC", "on": true}`, "portfolio")
	f.GoldenCall(Reviewer, "set_digest", `{"channel": "CSEC", "on": false}`, "off")
}

func TestDigestCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	golden := func(name string, d report.Digest) { f.Golden(name, report.DigestCard(f.Layout(), d)) }
	survey := f.Do(Member, "survey_blockers", `{}`).(report.Survey)

	first := report.Digest{Unassessed: survey.Unassessed, Basis: survey.Basis}
	for _, b := range survey.Blockers {
		first.Blockers = append(first.Blockers, report.DigestBlocker{PortfolioBlocker: b})
	}
	golden("digest", first)

	later := first
	later.Blockers = slices.Clone(first.Blockers[:3])
	later.Blockers[2].New = true
	later.Snoozed = 2
	later.PolicyWas = "0123abcd"
	later.AuditHead = "42:4567ef"
	for i := range 7 {
		gone := report.ClearedBlocker{
			AssessmentID: fmt.Sprint("ASM-10", i),
			Title:        fmt.Sprint("Product ", i),
			Text:         "SBOM: missing",
		}
		later.Cleared = append(later.Cleared, gone)
	}
	golden("digest.changes", later)

	golden("digest.only_unassessed", report.Digest{Unassessed: survey.Unassessed, Basis: survey.Basis})
	golden("digest.only_snoozed", report.Digest{Snoozed: 1, Basis: survey.Basis})
	golden("digest.empty", report.Digest{Basis: survey.Basis})
}
