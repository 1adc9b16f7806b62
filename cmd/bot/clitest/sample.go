package clitest

import (
	"fmt"
	"testing"

	"prodsec/agent/modeltest"
	"prodsec/store/storetest"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/toolstest"
)

// HubVerdict is the title of the readiness card of the sample's PROD-002.
const HubVerdict = "NOT READY · IoT Gateway Hub 2.0"

// Two advisories, and an SBOM that they both match. The default policy blocks only on the logger's.
var (
	LoggerFlaw = scatest.Advisory("CVE-2027-0001", "logger", "2.17.1", scatest.Critical)
	ParserFlaw = scatest.Advisory("CVE-2027-0002", "parser", "3.0.0", scatest.High)
	FlawedSBOM = scatest.SBOM("pkg:npm/logger@2.14.1", "pkg:npm/parser@1.0.0", "pkg:github/%3C!channel%3E/action@v4")
)

// NewSample returns a harness with the sample data.
func NewSample(tb testing.TB, settings string) *Harness {
	tb.Helper()
	h := NewHarness(tb, settings)
	if storetest.OnPostgres() {
		h.Env["PRODSEC_DB"] = toolstest.Migrated.Address(tb)
	} else {
		toolstest.Migrated.CopyFile(tb, h.DBAddress())
	}
	h.MustRun("init", "--demo")
	return h
}

// ServeSample returns a harness that is serving the sample data.
func ServeSample(tb testing.TB, settings string) *Harness {
	tb.Helper()
	h := NewSample(tb, settings)
	h.Serve()
	return h
}

// NewSampleWithModel returns a harness with the sample data, [Roles], and a model that follows the steps.
func NewSampleWithModel(tb testing.TB, steps ...modeltest.Step) (*Harness, *modeltest.Server) {
	tb.Helper()
	h := NewSample(tb, Roles)
	return h, h.UseModel(steps...)
}

// NewSampleWithAdvisories returns a harness with the sample data, [Roles] and any more settings.
// It has loaded [LoggerFlaw] and [ParserFlaw], and has [FlawedSBOM] in the file bom.json.
func NewSampleWithAdvisories(tb testing.TB, settings string) *Harness {
	tb.Helper()
	h := NewSample(tb, Roles+settings)
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(tb, nil, LoggerFlaw, ParserFlaw))
	h.WriteFile("bom.json", FlawedSBOM)
	return h
}

// RequireSBOMOfPlanner gives the sample's Route Planner, PROD-010, to Bob. All that it then lacks is an SBOM.
func (h *Harness) RequireSBOMOfPlanner() {
	h.TB.Helper()
	h.Call("save_product", `{
		"product_id": "PROD-010", "owners": ["bob@example.com"], "answers": {"has_third_party_components": true}
	}`)
	h.CompleteServices("PROD-010", "SCA", "SBOM Review")
}

// NewPlannerSample is like [NewSample], after [Harness.RequireSBOMOfPlanner]. Its feeds have [LoggerFlaw].
func NewPlannerSample(tb testing.TB) *Harness {
	tb.Helper()
	feeds := scatest.Feeds(tb, nil, LoggerFlaw)
	h := NewSample(tb, Roles+fmt.Sprintf("advisories: {from: %q}\n", feeds))
	h.RequireSBOMOfPlanner()
	return h
}

// AddPlannerSBOM submits an SBOM for a scope of Route Planner, as Bob.
func (h *Harness) AddPlannerSBOM(scope string, purls ...string) {
	h.TB.Helper()
	h.WriteFile("bom.json", scatest.SBOM(purls...))
	h.MustRun("sbom", "add", "PROD-010", "bom.json", "--scope", scope, "--as", "bob@example.com")
}

// NewUpgraded returns a harness with the database that the release with schema 6 wrote.
// Its sign-offs rest on what today's defaults refuse:
//
//   - a link in place of an SBOM: PROD-007 and PROD-005;
//   - an SBOM of which nothing was assessed: PROD-001 and PROD-006;
//   - an unrated finding that has a fix: PROD-010 and PROD-003;
//   - an SBOM with one component of three assessed: PROD-004, which was signed under require_scan.
//
// The first of each pair was signed under the built-in policy, and the second under a policy with no findings key.
func NewUpgraded(tb testing.TB) *Harness {
	tb.Helper()
	return NewRestored(tb, ProjectPath(tb, "store/testdata/schema-6.db.gz"))
}

// NewRestored returns a harness that has restored a gzipped database. Its advisories come from the folder feeds.
func NewRestored(tb testing.TB, packed string) *Harness {
	tb.Helper()
	h := NewHarness(tb, Roles+"advisories: {from: feeds}\n")
	h.MustRun("restore", Gunzip(tb, packed))
	return h
}

// LetNoComponentsStand dismisses the contradiction of a product that has sent an SBOM, and has answered that it uses no
// third-party components.
func (h *Harness) LetNoComponentsStand(product string) {
	h.TB.Helper()
	h.Call("dismiss_contradiction",
		`{"product_id": "`+product+`", "field": "has_third_party_components", "reason": "They are our own"}`)
}
