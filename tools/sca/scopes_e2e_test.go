package sca_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/sca/scatest"
)

func TestScopesAndAThinScanInSlack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScopesAndAThinScanInSlack)
}

func testScopesAndAThinScanInSlack(t *testing.T) {
	h := NewPlannerSample(t)
	h.AddPlannerSBOM("backend", "pkg:npm/logger@2.14.1")
	h.AddPlannerSBOM("firmware", "pkg:npm/left-pad@1.0.0", "", "")
	h.AcceptEvidence("EVD-022", "EVD-023")
	h.Serve()

	verdict := h.Slash(Bob, "/readiness", "PROD-010", "SBOM EVD-023: only 1 of its 3 components", "1 blocking")
	h.Click(Bob, verdict, "Submit")
	fixed := h.AddFile(slacktest.File{Name: "fixed.json", Content: []byte(scatest.SBOM("pkg:npm/logger@2.17.1"))})
	h.SubmitForm(Bob, "So far: backend, firmware", Fields{"File": fixed.ID, "Scope": "backend"})
	h.Expect("You submitted SBOM (EVD-024)")

	const effect = "1 blocking finding would go: CVE-2027-0001 in logger 2.14.1"
	desk := h.Slash(Reviewer, "/prodsec", "review PROD-010", "replaces EVD-022", effect)
	h.Click(Reviewer, desk, "Accept")
	h.Expect("You accepted SBOM (EVD-024)")

	h.Click(Bob, h.Slash(Bob, "/readiness", "PROD-010", "request a waiver"), "Request a waiver")
	h.SubmitForm(Bob, "Last day", Fields{
		"Requirement": "SBOM",
		"Reason":      "The vendor gives no versions",
		"Last day":    h.DaysAhead(30),
	})
	h.Expect("You requested a waiver for SBOM")

	h.Click(Reviewer, h.Slash(Reviewer, "/prodsec", "review PROD-010", "The vendor gives no versions"), "Grant")
	const thin = "2 of 4 SBOM components were not assessed"
	h.Click(Reviewer, h.Expect("You granted", thin), "Sign off")
	h.Expect("SIGNED OFF", "rests on a waiver for SBOM", thin)

	page := h.Bundle("PROD-010")["report.html"]
	WantText(t, "the report", page, thin, "EVD-023 (firmware)", "A sufficient scan")
	h.MustRun("audit", "verify")
}

func TestAScopeIsRetiredInSlack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAScopeIsRetiredInSlack)
}

func testAScopeIsRetiredInSlack(t *testing.T) {
	h := NewPlannerSample(t)
	h.AddPlannerSBOM("old-agent", "pkg:npm/logger@2.14.1")
	h.AddPlannerSBOM("backend", "pkg:npm/logger@2.17.1")
	h.AcceptEvidence("EVD-022", "EVD-023")
	h.Serve()
	h.Click(Reviewer, h.Slash(Reviewer, "/prodsec", "review PROD-010", "old-agent"), "Retire the scope")
	h.SubmitForm(Reviewer, "1 blocking finding would go", Fields{"Reason": "No longer shipped"})
	h.Expect("You retired the scope of SBOM (EVD-022)", "Sign off")
}

func TestScanSaysIfTooLittleWasAssessed(t *testing.T) {
	t.Parallel()
	h := NewPlannerSample(t)
	type outcome struct {
		status int
		warns  bool
	}
	scan := func(purls ...string) outcome {
		h.WriteFile("bom.json", scatest.SBOM(purls...))
		status, out, _ := h.Run("sbom", "scan", "bom.json")
		return outcome{status: status, warns: strings.Contains(out, "not enough for a sign-off")}
	}

	Want(t, "most", scan("pkg:npm/a@1.0.0", "pkg:npm/b@1.0.0", ""), outcome{status: cli.ExitOK})
	Want(t, "half", scan("pkg:npm/a@1.0.0", ""), outcome{status: cli.ExitOK, warns: true})
	Want(t, "none", scan(""), outcome{status: cli.ExitError})

	h.WriteFile("policy.yaml", "include: [default]\nfindings: {require_scan: 0}")
	Want(t, "half, where the policy does not mind", scan("pkg:npm/a@1.0.0", ""), outcome{status: cli.ExitOK})
}
