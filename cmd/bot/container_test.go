package main

import (
	"fmt"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// The journey goes from Slack to a sign-off, with serve as a process of its own and no sync beforehand.
func TestAnImageAndAServiceAreSignedOffOnlyOnceTheirFindingsAreDealtWith(t *testing.T) {
	t.Parallel()
	feeds := scatest.Feeds(t, nil, LoggerFlaw, ParserFlaw)
	scatest.Write(t, feeds, "Rocky Linux/all.zip", scatest.Zip(t,
		scatest.Erratum("RLSA-2027:0001", "Critical", "Rocky Linux:9", "kelp", "1:2.0-1.el9", "CVE-2027-0101"),
		scatest.Erratum("RLSA-2027:0002", "Critical", "Rocky Linux:9", "kernel", "0:6.0-1.el9", "CVE-2027-0102"),
	))
	image := sbomOf("planner:6.0",
		"pkg:rpm/rocky/kelp-libs@1.0-1.el9?distro=rocky-9.4&epoch=1&upstream=kelp-1.0-1.el9.src.rpm",
		"pkg:rpm/rocky/kernel-headers@5.0-1.el9?distro=rocky-9.4&upstream=kernel-5.0-1.el9.src.rpm",
	)
	service := sbomOf("planner-api", "pkg:npm/logger@2.14.1", "pkg:npm/parser@1.0.0")
	const blocking = 2 // kelp-libs in the image, and logger in the service

	h := NewHarness(t, Roles+fmt.Sprintf("advisories: {from: %q}\n", feeds)).OnRealClock()
	h.MustRun("init", "--demo")
	h.RequireSBOMOfPlanner()
	h.Start("prodsec")
	h.WaitConnected()

	for name, content := range map[string]string{"image.json": image, "service.json": service} {
		h.DirectMessage(Bob, "SBOM for PROD-010", h.Upload(name, content))
		h.Expect("You submitted SBOM")
	}
	h.WaitFor("the advisories to be fetched", func() bool {
		list := Decode[sca.List](t, h.Call("list_vulnerabilities", `{"product_id": "PROD-010"}`))
		return !list.Stale && list.Counts.Blocking == blocking
	})

	desk := h.Slash(Reviewer, "/prodsec", "review PROD-010", "image.json", "service.json")
	h.ClickNear(Reviewer, desk, "image.json", "Accept")
	h.ClickNear(Reviewer, h.Expect("You accepted SBOM"), "service.json", "Accept")
	h.Expect("You accepted SBOM")
	h.Slash(Member, "/readiness", "PROD-010", "sign-off is blocked", fmt.Sprint(blocking, " blocking vulnerabilities"))

	WantText(t, "the decisions", triageAll(h, blocking), "CVE-2027-0101", "CVE-2027-0001")
	h.Click(Reviewer, h.Slash(Reviewer, "/prodsec", "review PROD-010"), "Sign off")
	h.Expect("SIGNED OFF")
	h.MustRun("audit", "verify")
}

// sbomOf returns an SBOM that names its subject.
func sbomOf(subject string, purls ...string) string {
	metadata := fmt.Sprintf(`{"metadata": {"component": {"name": %q}},`, subject)
	return strings.Replace(scatest.SBOM(purls...), "{", metadata, 1)
}

// triageAll decides PROD-010's blocking findings one by one, and returns the text of the replies.
// Before each decision, it checks that a sign-off is still refused.
func triageAll(h *Harness, blocking int) string {
	h.TB.Helper()
	h.Click(Reviewer, h.Slash(Reviewer, "/readiness", "PROD-010"), "Show them")
	replies := ""
	for left := blocking; left > 0; left-- {
		findings := h.Expect("Blocking sign-off")
		h.MustFail("call", "sign_off_assessment", `{"product_id": "PROD-010"}`)

		h.Click(Reviewer, findings, "Triage")
		h.SubmitForm(Reviewer, " in ", Fields{"Decision": "Not affected", "Reason": "That code is never run"})
		triaged := h.Expect("Triaged", fmt.Sprint(left-1, " still blocking"))
		replies += triaged.Content()
		if left > 1 {
			h.Click(Reviewer, triaged, "Back to the findings")
		}
	}
	return replies
}
