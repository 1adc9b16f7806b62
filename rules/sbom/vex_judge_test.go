package sbom_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

func outcomeOf(t *testing.T, target sbom.Target, vex string, f rules.Finding) rules.Outcome {
	t.Helper()
	index := sbom.IndexStatements(mustReadVEX(t, vex))
	s, _ := target.Judge(index.About(f), f)
	return s.Outcome
}

func fixedIn(product string) string {
	return vexHead + `{"vulnerability": "CVE-1", "status": "fixed", "products": [` + product + `]}]}`
}

func targetWith(t *testing.T, sboms ...string) sbom.Target {
	t.Helper()
	target := sbom.Target{Name: "Shop", Version: "4.2"}
	for _, text := range sboms {
		target.Subjects = append(target.Subjects, mustRead(t, text).Subject)
	}
	return target
}

const lib = `{"purl": "pkg:npm/lib@1.0.0"}`

func TestStatementAppliesToTheImageWithItsDigest(t *testing.T) {
	digest := "sha256:" + imageSum
	cdxAbout := func(component string) string { return cdxOf(`"component": `+component, lib) }
	spdxAbout := func(root string) string {
		return `{"spdxVersion": "SPDX-2.3", "packages": [{"SPDXID": "r", "name": "shop", ` + root + `}],
			"documentDescribes": ["r"]}`
	}
	sboms := []string{
		cdxAbout(`{"name": "shop", "version": "` + digest + `"}`),
		cdxAbout(`{"name": "hub.example.com/shop@` + digest + `"}`),
		cdxAbout(`{"name": "shop:4.2", "purl": "pkg:oci/shop@sha256%3A` + imageSum + `?arch=amd64"}`),
		cdxAbout(`{"name": "shop", "hashes": [{"alg": "SHA-256", "content": "` + strings.ToUpper(imageSum) + `"}]}`),
		cdxAbout(`{"name": "shop.tar", "properties": [
			{"name": "aquasecurity:trivy:ImageID", "value": "` + digest + `"},
			{"name": "aquasecurity:trivy:DiffID", "value": "sha256:` + otherSum + `"}]}`),
		cdxAbout(`{"name": "shop"}, "properties": [{"name": "oci:image:RepoDigest", "value": "shop@` + digest + `"}]`),
		spdxAbout(`"versionInfo": "4.2", "checksums": [{"algorithm": "SHA256", "checksumValue": "` + imageSum + `"}]`),
		spdxAbout(`"annotations": [{"comment": "RepoDigest: shop@` + digest + `"}]`),
		spdxAbout(`"externalRefs": [
			{"referenceType": "purl", "referenceLocator": "pkg:docker/shop@4.2?digest=` + digest + `"}]`),
		dsse(inToto("x", cdxOf("", lib))),
	}

	// SUM is replaced with a digest.
	const csafTree = `"full_product_names": [
		{"product_id": "p", "product_identification_helper": {"purl": "pkg:oci/shop@sha256:SUM"}}]`
	vexFiles := []string{
		fixedIn(`"pkg:oci/shop@sha256%3ASUM"`),
		fixedIn(`{"@id": "pkg:oci/shop@sha256:SUM?tag=4.2", "subcomponents": [{"@id": "pkg:npm/lib"}]}`),
		fixedIn(`"mirror.example.com/store@sha256:SUM"`),
		fixedIn(`{"@id": "pkg:oci/shop", "hashes": {"sha-256": "SUM"}}`),
		dsse(inToto("x", fixedIn(""))),
		`{"bomFormat": "CycloneDX", "vulnerabilities": [{"id": "CVE-1", "analysis": {"state": "resolved"},
			"affects": [{"ref": "pkg:oci/shop@sha256%3ASUM"}]}]}`,
		csaf(csafTree, `"product_status": {"fixed": ["p"]}`),
	}

	for _, text := range sboms {
		target := targetWith(t, text)
		for _, vex := range vexFiles {
			own := strings.ReplaceAll(vex, "SUM", imageSum)
			if got := outcomeOf(t, target, own, finding); got != rules.Fixed {
				t.Errorf("%s\n%s\nits own digest: got %q", text, vex, got)
			}

			other := strings.ReplaceAll(vex, "SUM", otherSum)
			if other == vex { // only its envelope has the digest
				continue
			}
			if got := outcomeOf(t, target, other, finding); got != "" {
				t.Errorf("%s\n%s\nanother digest: got %q", text, vex, got)
			}
		}
	}
}

func TestStatementAboutOneImageLeavesAnotherOpen(t *testing.T) {
	api := cdxOf(`"component": {"name": "hub.example.com/team/api:7@sha256:`+imageSum+`"}`, lib)
	web := cdxOf(`"component": {"name": "web", "version": "sha256:`+otherSum+`"}`, lib)
	byDigest := `"pkg:oci/api@sha256:` + imageSum + `"`
	for _, c := range []struct {
		sboms    []string
		products string
		want     rules.Outcome
	}{
		{[]string{api, web}, byDigest, ""},
		{[]string{api + web}, byDigest, ""},
		{[]string{api, web}, byDigest + `, "pkg:oci/web"`, rules.Fixed},
		{[]string{api, web}, `"Shop"`, rules.Fixed},
		{[]string{cdxOf(`"component": {"name": "api"}`, lib)}, byDigest, ""},
		{[]string{api}, `"pkg:oci/api?tag=7&repository_url=hub.example.com/team/api"`, rules.Fixed},
		{[]string{api}, `"pkg:oci/api?tag=8"`, ""},
		{[]string{api}, `"pkg:oci/api?repository_url=hub.example.com/rival/api"`, ""},
	} {
		if got := outcomeOf(t, targetWith(t, c.sboms...), fixedIn(c.products), finding); got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.products, c.sboms, got, c.want)
		}
	}
}

func TestAnErratumIsClearedOnceAllItsCVEsAre(t *testing.T) {
	erratum := finding
	erratum.IDs = []string{"ALSA-1"}
	erratum.Upstream = []string{"CVE-1", "CVE-2"}
	for said, want := range map[string]rules.Outcome{
		"CVE-1=fixed":                 "",
		"CVE-1=fixed CVE-3=fixed":     "",
		"CVE-1=fixed CVE-2=fixed":     rules.Fixed,
		"CVE-1=fixed CVE-2=affected":  rules.Affected,
		"ALSA-1=fixed":                rules.Fixed,
		"ALSA-1=fixed CVE-2=affected": rules.Affected,
	} {
		var statements []string
		for one := range strings.FieldsSeq(said) {
			id, status, _ := strings.Cut(one, "=")
			statement := fmt.Sprintf(`{"vulnerability": %q, "status": %q, "products": ["Shop"]}`, id, status)
			statements = append(statements, statement)
		}

		vex := vexHead + strings.Join(statements, ",") + "]}"
		if got := outcomeOf(t, targetWith(t), vex, erratum); got != want {
			t.Errorf("%s: got %q, want %q", said, got, want)
		}
	}
}

func datedOpenVEX(status, date string) string {
	return `{"@context": "https://openvex.dev/ns", "statements": [{"vulnerability": "CVE-1", "products": ["Big App"],
		"status": "` + status + `", "timestamp": "` + date + `"}]}`
}

func datedCycloneDX(status, date string) string {
	return `{"bomFormat": "CycloneDX", "vulnerabilities": [{"id": "GHSA-1", "affects": [{"ref": "pkg:npm/lib"}],
		"analysis": {"state": "` + status + `", "lastUpdated": "` + date + `"}}]}`
}

func datedCSAF(status, date string) string {
	const tree = `"full_product_names": [{"product_id": "p", "name": "Big App 4.2"}]`
	text := csaf(tree, `"product_status": {"`+status+`": ["p"]}`)
	return strings.Replace(text, "2027-01-02T00:00:00Z", date, 1)
}

func datedSPDX3(status, date string) string {
	return `{"@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld", "@graph": [
		{"type": "security_Vex` + status + `VulnAssessmentRelationship",
			"from": "v", "to": ["p"], "security_assessedElement": "l", "security_publishedTime": "` + date + `"},
		{"type": "security_Vulnerability", "spdxId": "v", "externalIdentifier": [{"identifier": "CVE-1"}]},
		{"type": "software_Package", "spdxId": "l", "software_packageUrl": "pkg:npm/lib@1.0.0"},
		{"type": "software_Package", "spdxId": "p", "name": "Big App", "software_packageVersion": "4.2"}]}`
}

func TestNewerStatementCountsAndATieKeepsItOpen(t *testing.T) {
	formats := []struct {
		name string
		// write returns a file with one statement. fixed and affected are the format's words for its status.
		write           func(status, date string) string
		fixed, affected string
	}{
		{"OpenVEX", datedOpenVEX, "fixed", "affected"},
		{"CycloneDX", datedCycloneDX, "resolved", "in_triage"},
		{"CSAF", datedCSAF, "fixed", "known_affected"},
		{"SPDX 3", datedSPDX3, "Fixed", "Affected"},
	}
	const noon = "2027-03-01T12:00:00Z"
	for _, format := range formats {
		for _, c := range []struct {
			fixed, affected string
			want            rules.Outcome
		}{
			{"2027-03-02T00:00:00Z", noon, rules.Fixed},
			{"2027-03-01T13:00:00+02:00", noon, rules.Affected},
			{"2027-03-01T14:00:00+02:00", noon, rules.Affected},
			{"", noon, rules.Affected},
			{noon, "", rules.Affected},
			{noon, "soon", rules.Affected},
			{"", "", rules.Affected},
		} {
			fixed := format.write(format.fixed, c.fixed)
			affected := format.write(format.affected, c.affected)
			for _, text := range []string{fixed + affected, affected + fixed} {
				if got := outcomeOf(t, target, text, finding); got != c.want {
					t.Errorf("%s, %+v: got %q", format.name, c, got)
				}
			}
		}
	}
}
