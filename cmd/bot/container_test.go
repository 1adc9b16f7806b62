package main

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// A shipment is two SBOMs of one product, with what blocks in each.
type shipment struct {
	feeds                  string
	image, service         []byte
	inImage, inService     int
	imageFlaw, serviceFlaw string
}

func TestAnImageAndAServiceAreSignedOffOnlyOnceTheirFindingsAreDealtWith(t *testing.T) {
	t.Parallel()
	feeds := scatest.Feeds(t, nil, loggerFlaw, parserFlaw)
	scatest.Write(t, feeds, "Rocky Linux/all.zip", scatest.Zip(t,
		scatest.Erratum("RLSA-2027:0001", "Critical", "Rocky Linux:9", "kelp", "1:2.0-1.el9", "CVE-2027-0101"),
		scatest.Erratum("RLSA-2027:0002", "Critical", "Rocky Linux:9", "kernel", "0:6.0-1.el9", "CVE-2027-0102"),
	))
	about := func(subject string, purls ...string) []byte {
		metadata := fmt.Sprintf(`{"metadata": {"component": {"name": %q}},`, subject)
		return []byte(strings.Replace(scatest.SBOM(purls...), "{", metadata, 1))
	}
	signOffShipment(t, "prodsec", shipment{
		feeds: feeds,
		image: about("planner:6.0",
			"pkg:rpm/rocky/kelp-libs@1.0-1.el9?distro=rocky-9.4&epoch=1&upstream=kelp-1.0-1.el9.src.rpm",
			"pkg:rpm/rocky/kernel-headers@5.0-1.el9?distro=rocky-9.4&upstream=kernel-5.0-1.el9.src.rpm"),
		service: about("planner-api", "pkg:npm/logger@2.14.1", "pkg:npm/parser@1.0.0"),
		inImage: 1, imageFlaw: "CVE-2027-0101",
		inService: 1, serviceFlaw: "CVE-2027-0001",
	})
}

// signOffShipment takes both SBOMs from Slack to a sign-off, with serve as a process of its own and no sync beforehand.
func signOffShipment(t *testing.T, binary string, s shipment) {
	o := newOffice(t, roles+fmt.Sprintf("advisories: {from: %q}\n", s.feeds)).onRealClock()
	o.preparePlanner()
	o.start(binary)
	o.WaitConnected()
	for name, content := range map[string][]byte{"image.json": s.image, "service.json": s.service} {
		o.DirectMessage(bob, "SBOM for PROD-010", slacktest.WithFiles(o.AddFile(slacktest.File{Name: name, Content: content})))
		o.hears("You submitted SBOM")
	}
	blocking := s.inImage + s.inService
	o.waitFor("the advisories to be fetched", func() bool {
		list := called[sca.List](o, "list_vulnerabilities", `{"product_id": "PROD-010"}`)
		return !list.Stale && list.Counts.Blocking == blocking
	})
	o.ClickNear(reviewer, o.card(reviewer, "/prodsec", "review PROD-010", "image.json", "service.json"), "image.json", "Accept")
	o.ClickNear(reviewer, o.hears("You accepted SBOM"), "service.json", "Accept")
	o.hears("You accepted SBOM")
	o.card(member, "/readiness", "PROD-010", "sign-off is blocked", fmt.Sprint(blocking, " blocking vulnerabilities"))

	o.Click(reviewer, o.card(reviewer, "/readiness", "PROD-010"), "Show them")
	findings := o.hears("Blocking sign-off")
	decided := ""
	for left := blocking; left > 0; left-- {
		if status, _, _ := o.run("call", "sign_off_assessment", `{"product_id": "PROD-010"}`); status == cli.ExitOK {
			t.Fatalf("it was signed off with %d blocking", left)
		}
		o.Click(reviewer, findings, "Triage")
		o.submit(reviewer, " in ", fields{"Decision": "Not affected", "Reason": "That code is never run"})
		triaged := o.hears("Triaged", fmt.Sprint(left-1, " still blocking"))
		decided += triaged.Content()
		if left > 1 {
			o.Click(reviewer, triaged, "Back to the findings")
			findings = o.hears("Blocking sign-off")
		}
	}
	if !hasAll(decided, s.imageFlaw, s.serviceFlaw) {
		t.Error("decided:", decided)
	}
	o.Click(reviewer, o.card(reviewer, "/prodsec", "review PROD-010"), "Sign off")
	o.hears("SIGNED OFF")
	o.must("audit", "verify")
}

func TestAnErratumNamesItsExploitedCVE(t *testing.T) {
	t.Parallel()
	cves := []string{"CVE-2027-0101", "CVE-2027-0102", "CVE-2027-0103", "CVE-2027-0104"}
	feeds := scatest.Feeds(t, cves[3:], loggerFlaw)
	scatest.Write(t, feeds, "AlmaLinux/all.zip", scatest.Zip(t, scatest.Erratum("ALSA-2027:1", "Low", "AlmaLinux:9", "kelp", "2-1.el9", cves...)))
	o := newOffice(t, fmt.Sprintf("advisories: {from: %q}\n", feeds))
	o.must("init", "--demo")
	o.write("bom.json", scatest.SBOM("pkg:rpm/alma/kelp@1-1.el9"))
	if out := o.must("sbom", "add", "PROD-002", "bom.json"); !hasAll(out, "known to be exploited", "Covers CVE-2027-0104", "and 1 more") {
		t.Error(out)
	}

	_, _, stderr := o.run("call", "triage_vulnerability", `{"product_id": "PROD-002", "id": "CVE-2027-0104", "decision": "fixed", "reason": "x"}`)
	if !strings.Contains(stderr, "ALSA-2027:1") {
		t.Error("a decision on one of its CVEs:", stderr)
	}
}
