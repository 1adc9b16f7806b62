package main

import (
	"strings"
	"testing"

	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// The release with schema 6 took this image of PROD-002's for clean: it looked Rocky Linux's
// kelp-libs up under its own name, and could not assess Red Hat's moss.
func TestAnEarlierReleasesSBOMIsReadAgain(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles+"advisories: {from: feeds}\n")
	o.restorePacked("cmd/bot/testdata/image-in-schema-6.db.gz")
	list := func() sca.List { return called[sca.List](o, "list_vulnerabilities", `{"product_id": "PROD-002"}`) }
	if before := list(); !before.Stale || len(before.Findings) > 0 {
		t.Errorf("before a sync, it should be as the release left it, and due to be matched: %+v", before.Report)
	}

	scatest.Write(t, o.dir, "feeds/Rocky Linux/all.zip", scatest.Zip(t,
		scatest.Erratum("RLSA-2027:0001", "Critical", "Rocky Linux:9", "kelp", "0:2.0-1.el9", "CVE-2027-0101")))
	scatest.Write(t, o.dir, "feeds/Red Hat/all.zip", scatest.Zip(t,
		scatest.Erratum("RHSA-2027:0002", "Low", "Red Hat:enterprise_linux:9::baseos", "moss", "0:2.0-1.el9", "CVE-2027-0102")))
	o.must("advisories", "sync")
	after := list()
	var found []string
	for _, f := range after.Findings {
		found = append(found, f.ID()+" in "+f.Name)
	}
	want(t, "findings", strings.Join(found, ", "), "CVE-2027-0101 in kelp-libs, CVE-2027-0102 in moss")
	if after.Stale || after.Counts.Blocking != 1 || len(after.Gaps) > 0 {
		t.Errorf("%+v", after.Report)
	}
	o.must("audit", "verify")
}
