package sca_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	. "prodsec/tools/toolstest"
)

// submitAccepted submits a file, accepts it, and returns how many findings it decides.
func (f fixture) submitAccepted(kind, content string) int {
	f.t.Helper()
	change, err := f.trySubmit("PROD-001", kind, content)
	if err != nil {
		f.t.Fatal(err)
	}
	f.review(change.EvidenceID, "accept")
	if change.Decides == nil {
		return 0
	}
	return change.Decides.Total
}

// imageSBOM is the SBOM of a container image. Its digest is one character, repeated.
func imageSBOM(name, digit, purl string) string {
	const format = `{"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [{"purl": %q}],
		"metadata": {"component": {"type": "container", "name": %q, "version": "sha256:%s"}}}`
	return fmt.Sprintf(format, purl, name, strings.Repeat(digit, 64))
}

// imageVEX gives the status of the critical advisory in an image from [imageSBOM].
func imageVEX(digit, status, date string) string {
	const format = `{"@context": "https://openvex.dev/ns/v0.2.0", "timestamp": "%sT00:00:00Z", "statements": [
		{"vulnerability": "CVE-2027-0001", "status": %q, "products": ["pkg:oci/app@sha256%%3A%s"]}]}`
	return fmt.Sprintf(format, date, status, strings.Repeat(digit, 64))
}

func TestVEXDecidesOnlyForItsImageAndOnlyIfItIsNewer(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submitAccepted(rules.SBOMType, imageSBOM("app", "a", oldLogger))
	for _, step := range []struct {
		name, vex string
		decides   int
		blocks    string
	}{
		{"another image", imageVEX("b", "fixed", "2027-01-09"), 0, oneBlocking},
		{"affected", imageVEX("a", "affected", "2027-01-05"), 0, oneBlocking},
		{"fixed, but older", imageVEX("a", "fixed", "2027-01-04"), 0, oneBlocking},
		{"fixed since", imageVEX("a", "fixed", "2027-01-07"), 1, ""},
		{"affected, but older", imageVEX("a", "affected", "2027-01-06"), 0, ""},
		{"affected again", imageVEX("a", "affected", "2027-01-08"), 1, oneBlocking},
	} {
		decided := f.submitAccepted(rules.VEXType, step.vex)
		Same(t, step.name+": findings decided", decided, step.decides)
		f.checkFindings(step.name, "PROD-001", step.blocks)
	}
}

func TestVEXForOneScopeDoesNotClearAnother(t *testing.T) {
	t.Parallel()
	for other, blocks := range map[string]string{oldLogger: oneBlocking, newLogger: ""} {
		f := synced(t)
		f.submitAccepted(rules.SBOMType, imageSBOM("app", "a", oldLogger))
		f.submitAccepted(rules.SBOMType, imageSBOM("worker", "b", other))
		f.submitAccepted(rules.VEXType, imageVEX("a", "fixed", "2027-01-07"))
		f.checkFindings("the worker has "+other, "PROD-001", blocks)
	}
}

func TestVEXHoldsInTheScopeThatItNames(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	acceptVEX := func(product string) {
		t.Helper()
		const vex = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [
			{"vulnerability": {"name": "CVE-2027-0001"}, "products": [{"@id": %q}], "status": "fixed"}]}`
		change, err := f.trySubmit(planner, rules.VEXType, fmt.Sprintf(vex, product))
		if err != nil {
			t.Fatal(err)
		}
		f.accept(change.EvidenceID)
	}
	f.accept(f.submitBuild("backend@1", oldLogger))
	acceptVEX("backend")
	f.checkOutstanding("in its only scope")
	f.accept(f.submitBuild("worker@1", oldLogger))
	f.checkOutstanding("in a scope that comes later", oneBlocking)
	acceptVEX("worker")
	f.checkOutstanding("with a statement for each")
	f.accept(f.submitBuild("agent@1", oldLogger))
	acceptVEX("pkg:generic/route-planner")
	f.accept(f.submitBuild("console@1", oldLogger))
	f.checkOutstanding("after a statement on the whole product")
}

func TestVEXCountsOnlyWhileItIsAccepted(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.accept(f.submit("PROD-001", oldLogger, parser))
	const vex = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [
		{"vulnerability": {"name": "CVE-2027-0001"}, "products": [{"@id": "pkg:generic/cloudsync-pro"}],
			"status": "not_affected", "impact_statement": "Never loaded"},
		{"vulnerability": {"name": "CVE-2027-0002"}, "products": [{"@id": "pkg:generic/another"}], "status": "fixed"}]}`
	_, err := f.trySubmit("PROD-001", rules.SBOMType, vex)
	checkError(t, err, "as vex evidence")

	change, err := f.trySubmit("PROD-001", rules.VEXType, vex)
	if err != nil {
		t.Fatal(err)
	}
	Same(t, "findings that it would decide", change.Decides.Total, 1)
	Same(t, "blocking ones", change.Decides.Blocking, 1)
	f.checkFindings("submitted", "PROD-001", oneBlocking)

	accepted := f.review(change.EvidenceID, "accept")
	Same(t, "blockers once it is accepted", len(accepted.Report.Blockers), 0)
	list := f.list("PROD-001")
	Same(t, "open findings", list.Counts.Open, 2)
	decided := list.Findings[2].Triage.Decided
	Same(t, "reason", decided.Reason, "Never loaded")
	Same(t, "decided by the reviewer", decided.By.Is(Reviewer.Person), true)

	f.review(change.EvidenceID, "withdraw")
	f.checkFindings("withdrawn", "PROD-001", oneBlocking)
}
