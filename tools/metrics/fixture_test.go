package metrics_test

import (
	"fmt"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/metrics"
	. "prodsec/tools/toolstest"
)

// policyFormat asks every product for a diagram, and for nothing else. It takes the days to fix a low finding.
const policyFormat = `
base_evidence: [diagram]
scoping_rules:
  - {id: WEB, description: It has a web interface, condition: {field: has_web_interface, equals: 1}, services: [SAST]}
evidence_types: [{name: diagram, title: Diagram}]
findings: {fix_within_days: {low: %d}}
`

// A team is a security team with an empty database, in New York. The clock starts on Monday 4 January at 03:00.
type team struct {
	*Fixture
	tb testing.TB
}

func newTeam(tb testing.TB) team {
	tb.Helper()
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		tb.Fatal(err)
	}
	t := team{Fixture: Empty(tb), tb: tb}
	t.Settings.Zone = zone
	t.adopt(10)
	return t
}

func (t team) adopt(daysToFix int) {
	t.tb.Helper()
	t.Configure(tools.Settings{Policy: Policy(t.tb, fmt.Sprintf(policyFormat, daysToFix)), Zone: t.Settings.Zone})
	t.Do(Admin, "adopt_policy", `{}`)
}

// goTo takes a time such as "2027-01-31 23:59:59", in the team's zone.
func (t team) goTo(local string) {
	t.tb.Helper()
	moment, err := time.ParseInLocation(time.DateTime, local, t.Settings.Zone)
	if err != nil {
		t.tb.Fatal(err)
	}
	t.Advance(moment.Sub(t.Now()))
}

func (t team) do(who tools.Caller, tool, format string, args ...any) {
	t.tb.Helper()
	t.Do(who, tool, fmt.Sprintf(format, args...))
}

// register adds a product of Alice's.
func (t team) register(name, tier string) {
	t.tb.Helper()
	const format = `{"name": %q, "version": "1", "owners": ["alice@example.com"], "labels": {"Tier": %q},
		"answers": {"has_web_interface": false}}`
	t.do(Reviewer, "save_product", format, name, tier)
}

const diagramFormat = `{"product_id": %q, "evidence_type": "diagram", "url": "https://example.com/%d"}`

// submit sends a diagram, and returns its id.
func (t team) submit(product string) string {
	t.tb.Helper()
	t.do(Alice, "submit_evidence", diagramFormat, product, t.Now().Unix())
	evidence := t.facts(product).Assessment.Evidence
	return evidence[len(evidence)-1].ID
}

func (t team) accept(evidenceID string) {
	t.tb.Helper()
	t.do(Reviewer, "review_evidence", `{"evidence_id": %q, "decision": "accept"}`, evidenceID)
}

func (t team) signOff(product string) {
	t.tb.Helper()
	t.do(Reviewer, "sign_off_assessment", `{"assessment_id": %q}`, product)
}

func (t team) facts(product string) rules.Facts {
	t.tb.Helper()
	return read(t, func(tx *store.Tx) (rules.Facts, error) { return tx.Product(product) })
}

func read[T any](t team, load func(*store.Tx) (T, error)) T {
	t.tb.Helper()
	value, err := store.ReadValue(t.tb.Context(), t.DB, load)
	if err != nil {
		t.tb.Fatal(err)
	}
	return value
}

func (t team) report(in metrics.Request) metrics.Report {
	t.tb.Helper()
	return t.Do(Reviewer, "get_report", asJSON(in)).(metrics.Report)
}

func asJSON(value any) string { return string(card.NewRequest("", value).Arguments) }
