package sca_test

import (
	"fmt"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/evidence"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

func hubVulnerabilities(h *Harness) sca.List {
	h.TB.Helper()
	return Decode[sca.List](h.TB, h.Call("list_vulnerabilities", `{"product_id": "PROD-002"}`))
}

// The release with schema 6 took this image of PROD-002's for clean: it looked Rocky Linux's
// kelp-libs up under its own name, and could not assess Red Hat's moss.
func TestAnEarlierReleasesSBOMIsReadAgain(t *testing.T) {
	t.Parallel()
	h := NewRestored(t, "testdata/image-in-schema-6.db.gz")
	before := hubVulnerabilities(h)
	if !before.Stale || len(before.Findings) > 0 {
		t.Errorf("before a sync, it should be as the release left it, and due to be matched: %+v", before.Report)
	}

	kelp := scatest.Erratum("RLSA-2027:0001", "Critical", "Rocky Linux:9", "kelp", "0:2.0-1.el9", "CVE-2027-0101")
	scatest.Write(t, h.Dir, "feeds/Rocky Linux/all.zip", scatest.Zip(t, kelp))
	const baseOS = "Red Hat:enterprise_linux:9::baseos"
	moss := scatest.Erratum("RHSA-2027:0002", "Low", baseOS, "moss", "0:2.0-1.el9", "CVE-2027-0102")
	scatest.Write(t, h.Dir, "feeds/Red Hat/all.zip", scatest.Zip(t, moss))
	h.MustRun("advisories", "sync")

	after := hubVulnerabilities(h)
	var found []string
	for _, f := range after.Findings {
		found = append(found, f.ID()+" in "+f.Name)
	}
	Want(t, "findings", strings.Join(found, ", "), "CVE-2027-0101 in kelp-libs, CVE-2027-0102 in moss")
	if after.Stale || after.Counts.Blocking != 1 || len(after.Gaps) > 0 {
		t.Errorf("%+v", after.Report)
	}
	h.MustRun("audit", "verify")
}

// In the earlier database, PROD-002's hub-api superseded hub-firmware, and hub-console awaits review.
func TestEarlierSBOMsKeepTheirFindingsAndGainScopes(t *testing.T) {
	t.Parallel()
	h := NewUpgraded(t)
	findings := func() string {
		var all []string
		for _, f := range hubVulnerabilities(h).Findings {
			all = append(all, fmt.Sprint(f.Name, " ", f.Blocking, f.Scopes))
		}
		return strings.Join(all, "; ")
	}
	Want(t, "as before", findings(), "logger true [hub-api]; cache false [hub-api]; parser false [hub-api]")

	const metadata = `{"metadata": {"component": {"type": "application", "name": "hub-api", "version": "2.1"}},`
	h.WriteFile("bom.json", strings.Replace(scatest.SBOM("pkg:npm/logger@2.17.1"), "{", metadata, 1))
	added := h.MustRun("sbom", "add", "PROD-002", "bom.json", "--json")
	h.AcceptEvidence(Decode[evidence.Change](t, added).EvidenceID)
	Want(t, "after the next build", findings(), "")
}
