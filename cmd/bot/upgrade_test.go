package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/tools/readiness"
	"prodsec/tools/record"
)

// upgradedOffice has the database that the release with schema 6 wrote. Its sign-offs rest on what today's
// defaults refuse. Under the built-in policy: PROD-007 on a link, PROD-001 on an SBOM of which nothing was
// assessed, and PROD-010 on an unrated finding with a fix. Under a policy with no findings key: PROD-005, PROD-006
// and PROD-003, in the same order. Under require_scan: PROD-004, on one component of three.
func upgradedOffice(t *testing.T) *office {
	t.Helper()
	o := newOffice(t, roles+"advisories: {from: feeds}\n")
	o.restorePacked("store/testdata/schema-6.db.gz")
	return o
}

// restorePacked restores a gzipped database, whose path is from the root of the project.
func (o *office) restorePacked(path string) {
	o.tb.Helper()
	packed, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		o.tb.Fatal(err)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		o.tb.Fatal(err)
	}
	content, err := io.ReadAll(unpacker)
	if err != nil {
		o.tb.Fatal(err)
	}
	o.write("earlier.db", string(content))
	o.must("restore", "earlier.db")
}

// called makes a call on the command line, and decodes its result.
func called[T any](o *office, tool, arguments string) T {
	o.tb.Helper()
	var result T
	if err := json.Unmarshal([]byte(o.must("call", tool, arguments)), &result); err != nil {
		o.tb.Fatal(err)
	}
	return result
}

func (o *office) readinessOf(product string) readiness.Report {
	o.tb.Helper()
	return called[readiness.Report](o, "check_assessment_readiness", `{"product_id": "`+product+`"}`)
}

func TestEarlierSignOffsReplayUnderTheRulesThatTheyFroze(t *testing.T) {
	t.Parallel()
	o := upgradedOffice(t)
	if out := o.must("audit", "verify"); !strings.Contains(out, "7 sign-offs") {
		t.Error(out)
	}
	for id, blocker := range map[string]string{
		"ASM-006": "not submitted as a file", "ASM-004": "not submitted as a file",
		"ASM-001": "none of its components", "ASM-005": "none of its components",
		"ASM-009": "1 blocking vulnerability", "ASM-002": "1 blocking vulnerability",
		"ASM-003": "1 of its 3 components",
	} {
		r := o.readinessOf(id)
		if r.SignOff == nil || r.SignOff.Holds || len(r.Blockers) != 1 || !strings.Contains(r.Blockers[0], blocker) {
			t.Errorf("%s under today's policy: %+v, %q", id, r.SignOff, r.Blockers)
		}
	}
	if digest := o.must("digest"); strings.Contains(digest, "SBOM") && strings.Contains(digest, "Status Beacon") {
		t.Errorf("an earlier sign-off's thin scan is in the digest:\n%s", digest)
	}
}

func TestEarlierBundleStillVerifies(t *testing.T) {
	t.Parallel()
	o := upgradedOffice(t)
	earlier, err := zip.OpenReader(filepath.Join(root, "store/testdata/schema-6-bundle.zip"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = earlier.Close() })
	now := o.bundle("ASM-009")
	for _, file := range earlier.File {
		content, err := fs.ReadFile(earlier, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		switch file.Name {
		case "report.html":
		case "record.json":
			var r record.Record
			if err := json.Unmarshal(content, &r); err != nil {
				t.Fatal(err)
			}
			o.must("audit", "verify", "--head", r.AuditHead)
		default:
			want(t, file.Name, now[file.Name], string(content))
		}
	}
}

func TestOldDefaultsArePointedOut(t *testing.T) {
	t.Parallel()
	o := upgradedOffice(t)
	o.write("policy.yaml", o.must("policy", "show", "default"))
	if _, out, _ := o.run("policy", "check"); strings.Contains(out, "warning") {
		t.Errorf("today's defaults:\n%s", out)
	}

	for path, text := range o.bundle("ASM-009") {
		if strings.HasPrefix(path, "policies/") {
			o.write("policy.yaml", text) // as init wrote it
		}
	}
	_, diagnosis, _ := o.run("doctor")
	for _, out := range []string{o.must("policy", "check"), diagnosis} {
		if !hasAll(strings.Join(strings.Fields(out), " "), "line 75: block has the old default", "line 77: require_scan has the old default") {
			t.Error(out)
		}
	}
	if kept := o.readinessOf("ASM-009").SignOff; !kept.Holds || len(kept.ChangedSince) > 0 {
		t.Errorf("the same file has come to mean something else: %+v", kept)
	}
}

func TestASignOffAfterAnUpgradeNeedsNoSync(t *testing.T) {
	t.Parallel()
	o := upgradedOffice(t)
	o.write("policy.yaml", strings.Replace(o.must("policy", "show", "default"), "require_scan: 1", "require_scan: 0", 1))
	o.must("call", "revoke_sign_off", `{"assessment_id": "ASM-003", "reason": "To be given again"}`)
	o.must("call", "sign_off_assessment", `{"assessment_id": "ASM-003"}`)
	o.must("audit", "verify")
}
