package sbom_test

import (
	"fmt"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

func csaf(tree, vulnerability string) string {
	return `{"vulnerabilities": [{"cve": "CVE-1", ` + vulnerability + `}], "product_tree": {` + tree + `},
		"document": {"csaf_version": "2.0", "tracking": {"current_release_date": "2027-01-02T00:00:00Z"}}}`
}

func TestCSAFOfAVendor(t *testing.T) {
	const tree = `"branches": [{"category": "vendor", "name": "Acme", "branches": [
		{"category": "product_name", "name": "Big App", "branches": [
			{"category": "product_version", "name": "4.2",
				"product": {"product_id": "now", "name": "Acme Big App 4.2"}},
			{"category": "product_version", "name": "4.1",
				"product": {"product_id": "old", "name": "Acme Big App 4.1"}},
			{"category": "product_version_range", "name": "vers:generic/<4",
				"product": {"product_id": "range", "name": "Big App"}}]},
		{"category": "product_name", "name": "Big App", "product": {"product_id": "third", "name": "Acme Big App 3"}},
		{"category": "product_family", "name": "Big App", "product": {"product_id": "all", "name": "Acme Big App"}}]}],
	"full_product_names": [
		{"product_id": "lib", "name": "lib", "product_identification_helper": {"purl": "pkg:npm/lib@1.0.0"}},
		{"product_id": "zip", "name": "zip", "product_identification_helper": {"purls": ["pkg:npm/zip@1.0.0"]}}],
	"product_groups": [{"group_id": "group", "product_ids": ["now", "old"]}],
	"product_paths": [
		{"full_product_name": {"product_id": "path"},
			"beginning_product_reference": "lib", "subpaths": [{"next_product_reference": "now"}]}],
	"relationships": [
		{"full_product_name": {"product_id": "now:lib"},
			"product_reference": "lib", "relates_to_product_reference": "now"},
		{"full_product_name": {"product_id": "now:zip"},
			"product_reference": "zip", "relates_to_product_reference": "now"},
		{"full_product_name": {"product_id": "old:lib"},
			"product_reference": "lib", "relates_to_product_reference": "old"}]`
	const notAffected = `"product_status": {"known_not_affected": ["now"]}`

	for _, c := range []struct {
		vulnerability string
		want          rules.Outcome
	}{
		{`"product_status": {"fixed": ["now"], "known_affected": ["old"]}`, rules.Fixed},
		{`"product_status": {"fixed": ["all"], "under_investigation": ["now"]}`, rules.Affected},
		{`"product_status": {"first_fixed": ["all"]}`, rules.Fixed},
		{`"product_status": {"fixed": ["lib"]}`, rules.Fixed},
		{`"product_status": {"fixed": ["now:lib"]}`, rules.Fixed},
		{`"product_status": {"fixed": ["path"]}`, rules.Fixed},
		{`"product_status": {"fixed": ["old", "range", "third", "zip", "old:lib", "now:zip", "unknown"]}`, ""},

		{notAffected, rules.Affected},
		{notAffected + `, "flags": [{"label": "component_not_present", "group_ids": ["group"]}]`, rules.NotAffected},
		{notAffected + `, "flags": [{"label": "component_not_present", "product_ids": ["old"]}]`, rules.Affected},
		{
			notAffected + `, "threats": [{"category": "impact", "details": "Removed before shipping"}]`,
			rules.NotAffected,
		},
		{notAffected + `, "threats": [{"category": "impact", "details": "Moderate"}]`, rules.Affected},
		{notAffected + `, "threats": [{"category": "exploit_status", "details": "None known"}]`, rules.Affected},
	} {
		if got := outcomeOf(t, target, csaf(tree, c.vulnerability), finding); got != c.want {
			t.Errorf("%s: got %q, want %q", c.vulnerability, got, c.want)
		}
	}
}

func TestCSAFOfADistribution(t *testing.T) {
	const (
		rhel9   = "cpe:/o:redhat:enterprise_linux:9::baseos"
		sles15  = "cpe:/o:suse:sles:15"
		module  = "cpe:/o:suse:sle-module-basesystem:15:sp5"
		tar     = "pkg:rpm/redhat/tar"
		suseTar = "pkg:rpm/suse/tar@"

		onRHEL = "pkg:rpm/redhat/tar@2:1.34-6.el9?distro=rhel-9.4"
		onAlma = "pkg:rpm/almalinux/tar@1.34-6.el9?distro=almalinux-9"
		onSLES = "pkg:rpm/sles/tar@1.34-150000.3.1?distro=sles-15.5"
		onLeap = "pkg:rpm/opensuse/tar@1-1?distro=opensuse-leap-15.6"
	)
	const tree = `"branches": [{"category": "vendor", "name": "Publisher", "branches": [
		{"category": "product_name", "name": "OS",
			"product": {"product_id": "os", "name": "OS", "product_identification_helper": {"cpe": %q}}},
		{"category": "product_version", "name": "tar",
			"product": {"product_id": "tar", "name": "tar", "product_identification_helper": {"purl": %q}}}]}],
	"relationships": [
		{"full_product_name": {"product_id": "os:tar"},
			"product_reference": "tar", "relates_to_product_reference": "os"}]`

	for _, c := range []struct {
		cpe, purl, status, shipped string
		want                       rules.Outcome
	}{
		{rhel9, tar + "?arch=src", "known_not_affected", onRHEL, rules.NotAffected},
		{rhel9, tar + "?arch=src", "known_affected", onRHEL, rules.Affected},
		{rhel9, "", "known_not_affected", onRHEL, rules.NotAffected},
		{rhel9, tar + "?arch=src", "known_not_affected", onAlma, ""},
		{rhel9, tar + "?rpmmod=tar:1", "known_not_affected", onRHEL, ""},
		{"cpe:/o:redhat:enterprise_linux:8", tar + "?arch=src", "known_not_affected", onRHEL, ""},
		{"cpe:/a:redhat:openshift:4", tar, "known_not_affected", onRHEL, ""},
		{rhel9, tar + "@1.34-6.el9?epoch=2", "fixed", onRHEL, rules.Fixed},
		{rhel9, tar + "@1.34-7.el9?epoch=2", "fixed", onRHEL, ""},
		{rhel9, tar, "fixed", onRHEL, ""},
		{"cpe:/o:redhat:rhel_eus:9.4::baseos", tar + "@1.34-6.el9", "fixed", onRHEL, rules.Fixed},
		{sles15 + ":sp5", suseTar + "?upstream=tar.src.rpm", "known_not_affected", onSLES, rules.NotAffected},
		{sles15 + ":sp4", suseTar, "known_not_affected", onSLES, ""},
		{module, suseTar + "1.34-150000.3.1", "recommended", onSLES, rules.Fixed},
		{"cpe:/o:opensuse:leap:15.6", suseTar, "known_not_affected", onLeap, rules.NotAffected},
	} {
		status := fmt.Sprintf(`"product_status": {%q: ["os:tar", "unrelated"], "last_affected": ["os"]}`, c.status)
		vex := csaf(fmt.Sprintf(tree, c.cpe, c.purl), status)
		f := rules.Finding{Package: sbom.NewComponent(c.shipped, "", "").Package, IDs: []string{"CVE-1"}}
		if got := outcomeOf(t, target, vex, f); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
