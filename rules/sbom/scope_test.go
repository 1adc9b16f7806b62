package sbom_test

import (
	"strings"
	"testing"

	"prodsec/rules/sbom"
)

func TestScopeLeavesOutWhatChangesWithEachBuild(t *testing.T) {
	hex := strings.Repeat("5e", 32)
	alpineByDigest := "pkg:oci/alpine@sha256%3A" + hex + "?repository_url=index.docker.io%2Flibrary%2Falpine"
	apiByDigest := "pkg:oci/api@sha256:" + hex + "?repository_url=hub.example.com:5000/team/api"
	named := func(version string, names ...string) sbom.Subject {
		return sbom.Subject{Names: names, Version: version}
	}
	for want, subjects := range map[string][]sbom.Subject{
		"alpine": {
			named("3.19", "alpine", "9f0c1b2a3d4e5f60"),
			named("sha256:"+hex, "alpine:3.19"),
			named("", "alpine:3.19 (alpine 3.19.1)"),
			named("", "alpine:edge", alpineByDigest),
			named("3.19", "docker.io/library/alpine"),
			named("3.19", "pkg:oci/alpine@sha256%3A"+hex+"?tag=3.19", "alpine", "alpine"),
			named("", "pkg:docker/library/alpine@3.19?platform=linux%2Famd64"),
			named("", "/tmp/tmp.Xk3Zq81LmP/alpine-3.19.tar", "7c9e6679-7425-40de-944b-e07fc1f90ae7"),
			named("sha256:"+hex, "out/alpine.tar.gz"),
		},
		"hub.example.com:5000/team/api": {
			named("", "hub.example.com:5000/team/api"),
			named("", "hub.example.com:5000/team/api:1.2.3"),
			named("", "hub.example.com:5000/team/api:main@sha256:"+hex),
			named("7", "api", "pkg:oci/api@sha256:"+hex+"?repository_url=hub.example.com:5000/team"),
			named("7", "team/api", "pkg:docker/team/api@7?repository_url=hub.example.com:5000"),
			named("", apiByDigest, "sbom-sha256:"+hex, "sha256:"+hex),
		},
		"billing": {
			named("1.2.3", "Billing", "billing@1.2.3"),
			named("1.2.3", "billing", "root-ref"),
			named("", "billing-1.2.3"),
			named("", "billing-3.2.11.Final-redhat-00001"),
			named("", "billing v2.0.0-rc.1"),
			named("", "billing-3fa9c01"),
			named("", "billing-2027-01-02T10:00:00Z"),
			named("2.0", "SBOM of billing 2.0", "billing"),
			named("1.0", "pkg:pypi/billing@1.0", "Python-billing", "billing"),
			named("", "/home/runner/work/billing/billing"),
			named("", `C:\agent\_work\17\billing`),
			named("", "./billing/"),
			named("", "billing-1.0-SNAPSHOT.jar"),
		},
		"@shop/web":       {named("1.0.0", "web", "pkg:npm/%40shop/web@1.0.0"), named("", "@shop/web@1.0.1")},
		"com.shop/api":    {named("1.0", "api", "pkg:maven/com.shop/api@1.0?type=jar")},
		"shop_worker":     {named("", "shop_1.4.0_worker.tar.gz")},
		"runtime-3.11":    {named("", "runtime-3.11:latest"), named("5", "runtime-3.11")},
		"worker-2":        {named("", "worker-2"), named("2", "worker-2")},
		"services/search": {named("", "services/search")},
		"web/dist":        {named("", "/builds/4711/web/dist")},
		"": {
			{},
			named("", "."),
			named("", "/"),
			named("", "/tmp/tmp.Xk3Zq81LmP"),
			named("", "/tmp/scan2894417301"),
			named("", "sha256:"+hex),
			named("", "sbom", "sbom"),
			named("", "SBOM-SPDX-7c9e6679-7425-40de-944b-e07fc1f90ae7"),
		},
	} {
		for _, subject := range subjects {
			if got := subject.Scope(); got != want {
				t.Errorf("%+v: got %q, want %q", subject, got, want)
			}
		}
	}
}
