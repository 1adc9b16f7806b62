package sca_test

import (
	"slices"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
	"prodsec/tools/sca/scatest"
)

const sampleFinding = "GHSA-demo-0000-0001"

func statsOf(h *Harness) store.Stats {
	h.TB.Helper()
	stats, err := store.ReadValue(h.TB.Context(), h.DB(), (*store.Tx).Stats)
	if err != nil {
		h.TB.Fatal(err)
	}
	return stats
}

func TestSampleHasSomethingForEachRead(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	for _, c := range []struct{ tool, arguments, want string }{
		{"list_vulnerabilities", `{"product_id": "PROD-005", "only": "blocking"}`, sampleFinding},
		{"get_vulnerability", `{"id": "ghsa-demo-0000-0002"}`, "PayFlow Checkout"},
		{"find_component", `{"name": "quillstream", "below_version": "2.4"}`, "Ledger Core"},
		{"get_sbom_summary", `{"product_id": "PROD-007"}`, "tinyferry"},
		{"list_documents", `{"only": "evidence"}`, "payflow-threat-model.md"},
		{"search_documents", `{"query": "what is a waiver"}`, "getting-a-review.md"},
		{"read_document", `{"name": "ledger-threat-model.md"}`, "bank statement"},
		{"scan_document", `{"name": "ledger-architecture.md"}`, "install.sh"},
	} {
		WantText(t, c.tool, h.Call(c.tool, c.arguments), c.want)
	}
}

func TestSampleAdvisoriesAssessNoRealPackage(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles+"advisories: {from: feeds}\n")
	stats := statsOf(h)
	Want(t, "feeds", len(stats.Feeds), 0)
	Want(t, "there has been no sync", stats.LastSync.IsZero(), true)
	WantText(t, "a real id", h.MustFail("call", "get_vulnerability", `{"id": "CVE-2027-0001"}`), "No advisories")
	WantNoText(t, "the sample's report", h.Call("get_sbom_summary", `{"product_id": "PROD-005"}`), "synced_at")

	// A real package may have the name of a fictional one, and an SBOM may mix the two.
	h.RequireSBOMOfPlanner()
	h.AddPlannerSBOM("app", "pkg:npm/quillstream@2.3.1", "pkg:npm/logger@2.14.1",
		"pkg:prodsec-sample/a@1.0.0", "pkg:prodsec-sample/b@1.0.0", "pkg:prodsec-sample/c@1.0.0")
	h.AcceptEvidence("EVD-022")
	const planner = `{"product_id": "PROD-010"}`
	WantText(t, "before a sync", h.Call("get_blockers", `{"assessment_id": "PROD-010"}`),
		"3 of its 5 components could be assessed, and a whole ecosystem in it has no advisories")
	WantNoText(t, "its findings", h.Call("list_vulnerabilities", planner), sampleFinding)

	const blockersOfLedger = `{"assessment_id": "PROD-005"}`
	type blockers struct {
		Blockers []struct{ Text, Since string }
	}
	before := Decode[blockers](t, h.Call("get_blockers", blockersOfLedger)).Blockers
	for range 2 { // the second sync deletes the loads that are not in force
		h.MustRun("advisories", "sync", "--force", "--from", scatest.Feeds(t, nil, LoggerFlaw))
	}

	findings := h.Call("list_vulnerabilities", planner)
	WantText(t, "after a sync", findings, "CVE-2027-0001")
	WantNoText(t, "after a sync", findings, sampleFinding)
	Want(t, "feeds after a sync", len(statsOf(h).Feeds), 3)
	Want(t, "faults after a sync", len(statsOf(h).FeedFaults), 0)

	after := Decode[blockers](t, h.Call("get_blockers", blockersOfLedger)).Blockers
	Want(t, "the sample's blockers are as they were", slices.Equal(before, after) && len(after) == 4, true)
	WantText(t, "the sample's advisory", h.Call("get_vulnerability", `{"id": "`+sampleFinding+`"}`), "Ledger Core")
	Want(t, "it verifies", h.Verify().OK, true)
}

func TestSamplePackagesAreNotAssessedWithoutTheSample(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "")
	h.MustRun("init")
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(t, nil, LoggerFlaw))
	h.WriteFile("bom.json", scatest.SBOM("pkg:prodsec-sample/quillstream@2.8.0"))
	status, out, _ := h.Run("sbom", "scan", "bom.json")
	Want(t, "the exit status", status, 2)
	WantText(t, "the scan", out, "NOT SCANNED")
}
