package sbom_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules/sbom"
)

// Each row has a release as records write it, a vulnerable version, a fixed version, and the package URLs
// with which SBOMs give that release.
func TestEveryDistributionIsMatchedInItsOwnRelease(t *testing.T) {
	releases := []struct {
		ecosystem, old, fixed string
		purls                 []string
	}{
		{"Debian:9", "1.0-1", "1.0-1+deb9u1", []string{
			"deb/debian?distro=stretch",
			"deb/debian?distro=debian-9.13",
			"deb?distro=debian-9",
		}},
		{"Debian:12", "1.0-1~rc", "1.0-1", []string{
			"deb/debian?distro=12",
			"deb/debian?distro=debian-bookworm/sid",
			"dpkg/debian?distro=Debian-12",
			"deb/debian?os_distro=bookworm&os_name=debian&os_version=12",
			"deb/debian?distro=debian-12&distro_name=bookworm",
		}},
		{"Ubuntu:24.04:LTS", "1.0-1", "1.0-1ubuntu0.1", []string{
			"deb/ubuntu?distro=noble",
			"deb/debian?distro=ubuntu-24.04",
			"deb/ubuntu?os_distro=noble&os_name=ubuntu&os_version=24.04",
		}},
		{"Ubuntu:25.10", "1.0-1", "1.0-2", []string{"deb/ubuntu?distro=questing"}},
		{"Ubuntu:Pro:18.04:LTS", "1.0-1", "1.0-1+esm1", []string{
			"deb/ubuntu?distro=ubuntu-18.04",
			"deb/ubuntu?distro=bionic",
		}},
		{"Ubuntu:Pro:FIPS-updates:22.04:LTS", "1.0-1+Fips1", "1.0-1+Fips2", []string{"deb/ubuntu?distro=ubuntu-22.04"}},
		{"Echo", "1.0-1", "1.0-1+e1", []string{"deb/echo?distro=echo-1"}},
		{"Alpine:v3.20", "1.0-r9", "1.0-r10", []string{
			"apk/alpine?distro=3.20.1",
			"alpine?distro=alpine-3.20.0",
			"alpine?distro=3.20.0",
			"apk/alpine?os_name=alpine&os_version=3.20",
			"apk/alpine?distro=alpine-3.20.0_alpha20240329",
		}},
		{"Wolfi", "1.0-r9", "1.0-r10", []string{
			"apk/wolfi?",
			"apk/wolfi?distro=20230201",
			"alpine?distro=wolfi-20230201",
		}},
		{"Chainguard", "1.0-r0", "1.0-r1", []string{"apk/chainguard?", "apk/wolfi?distro=chainguard-20230214"}},
		{"MinimOS", "1.0-r0", "1.0-r1", []string{"apk/minimos?distro=minimos-20241031"}},
		{"CleanStart", "1.0-r0", "1.0-r1", []string{"apk/clnstrt?distro=3.20.3", "apk/cleanstart?"}},
		{"Alpaquita:stream", "1.0-r0", "1.0-r1", []string{
			"apk/alpaquita?distro=stream",
			"apk/alpaquita?distro=alpaquita-stream",
		}},
		{"Alpaquita:23", "1.0-r0", "1.0-r1", []string{"apk/alpaquita?distro=alpaquita-23"}},
		{"BellSoft Hardened Containers:25", "1.0-r0", "1.0-r1", []string{"apk/bellsoft-hardened-containers?distro=25"}},
		{"AlmaLinux:9", "1.0-1.el9", "1.0-1.el9_2", []string{
			"rpm/alma?distro=alma-9.2",
			"rpm/almalinux?",
			"rpm/almalinux?distro=el9",
		}},
		{"Rocky Linux:8", "1.0-1.el8", "1.0-2.el8", []string{
			"rpm/rocky?distro=rocky-8.5",
			"rpm/rocky-linux?distro=rocky-linux-8-4-legacy",
		}},
		{"Red Hat:enterprise_linux:8::appstream", "1.0-1.el8", "1.0-2.el8", []string{
			"rpm/redhat?distro=rhel-8.10",
			"rpm/rhel?distro=rhel-8.6",
			"rpm?distro=redhat-8.2",
			"rpm/redhat?repository_id=x",
			"rpm/redhatlinux?os_name=redhatlinux&os_version=8",
		}},
		{"Red Hat:enterprise_linux:10.1", "1.0-1.el10", "1.0-2.el10_1", []string{"rpm/redhat?distro=rhel-10.0"}},
		{"Red Hat:rhel_els:7", "1.0-1.el7", "1.0-1.el7_9.1", []string{"rpm/redhat?distro=redhat-7.9"}},
		{"SUSE:Linux Enterprise Module for Python 3 15 SP6", "1.0-1.9", "1.0-1.10", []string{
			"rpm/sles?distro=sles-15.6",
			"rpm/suse?distro=sles-15-sp6",
			"rpm/suse?distro=suse%20linux%20enterprise%20server-15.6",
		}},
		{"SUSE:Linux Enterprise Server 12 SP5-LTSS", "1.0-1.1", "1.0-2.1", []string{"rpm/suse?distro=sles-12.5"}},
		{"SUSE:Linux Enterprise Server 16.0", "1.0-1.1", "1.0-2.1", []string{"rpm/sles?distro=sles-16.0"}},
		{"SUSE:Linux Enterprise Micro 5.5", "1.0-1.1", "1.0-2.1", []string{
			"rpm/suse?distro=slem-5.5",
			"rpm/sle-micro?distro=sle-micro-5.5",
		}},
		{"SUSE:Linux Micro 6.0", "1.0-1.1", "1.0-2.1", []string{"rpm/sl-micro?distro=sl-micro-6.0"}},
		{"openSUSE:Leap 15.5", "1.0-1.1", "1.0-2.1", []string{
			"rpm/opensuse?distro=opensuse-leap-15.5",
			"rpm/opensuse.leap?distro=opensuse.leap-15.5",
		}},
		{"openSUSE:Leap Micro 5.5", "1.0-1.1", "1.0-2.1", []string{"rpm/opensuse?distro=opensuse-leap-micro-5.5"}},
		{"openSUSE:Tumbleweed", "1.0-1.1", "1.0-2.1", []string{"rpm/opensuse?distro=opensuse-tumbleweed-20261201"}},
		{"Mageia:9", "1.0-1.mga9", "1.0-1.1.mga9", []string{"rpm/mageia?distro=mageia-9", "rpm/mageia?distro=mageia"}},
		{"openEuler:22.03-LTS-SP3", "1.0-1.oe2203sp3", "1.0-2.oe2203sp3", []string{
			"rpm/openEuler?distro=openEuler-22.03",
		}},
		{"openEuler:24.03-LTS", "1.0-1.oe2403", "1.0-2.oe2403", []string{"rpm/openeuler?distro=openEuler-24.03-LTS"}},
		{"Azure Linux:3", "1.0-1.azl3", "1.0-2", []string{"rpm/azurelinux?distro=azurelinux-3.0"}},
		{"Azure Linux:2", "1.0-1.cm2", "1.0-2", []string{
			"rpm/cbl-mariner?distro=cbl-mariner-2.0",
			"rpm/mariner?distro=mariner-2.0",
		}},
		{"TuxCare:CentOS:7", "1.0-1.el7.tuxcare.els1", "1.0-1.el7.tuxcare.els2", []string{
			"rpm/centos?distro=centos-7.9.2009",
		}},
		{"TuxCare:Ubuntu:20.04", "1.0-1+tuxcare.els1", "1.0-1+tuxcare.els2", []string{"deb/ubuntu?distro=focal"}},
	}

	var records []string
	for i, r := range releases {
		records = append(records, osv(fmt.Sprint("A-", i), "", fix(r.ecosystem, "kelp", r.fixed)))
	}
	for _, other := range []string{
		"Red Hat:rhel_eus:8.6::baseos", "Red Hat:enterprise_linux_eus:10.0", "Red Hat:openshift:4.12::el8",
		"Ubuntu:Pro:FIPS:18.04:LTS", "Ubuntu:Pro:24.04:LTS:Realtime:Kernel", "Ubuntu:24.04:LTS:for:NVIDIA:BlueField",
		"SUSE:Linux Enterprise Server 15 SP5", "SUSE:Manager Server 4.3", "openSUSE:Leap 15.6", "Echo:PyPI",
	} {
		records = append(records, osv("OTHER", "", fix(other, "kelp", "")))
	}

	for i, r := range releases {
		for _, spelling := range r.purls {
			path, qualifiers, _ := strings.Cut(spelling, "?")
			at := func(version string) string {
				purl := path + "/kelp@" + version + "?" + qualifiers
				return bom("", strings.TrimSuffix(purl, "?"))
			}
			checkScans(t, records, []scanCase{
				{at(r.old), fmt.Sprintf("kelp A-%d unrated", i)},
				{at(r.fixed), ""},
			})
		}
	}
}

func TestADistributionWithoutAdvisoriesIsNamed(t *testing.T) {
	for purl, want := range map[string]string{
		"rpm/amzn/a@1-1.amzn2?distro=amzn-2":                           "Amazon Linux",
		"rpm/amazon/a@1-1.amzn1?distro=amazon-AMI%20release%202018.03": "Amazon Linux",
		"rpm/redhat/a@1-1.el7?distro=centos-7":                         "CentOS",
		"rpm/ol/a@1-1.el8?distro=ol-8.5":                               "Oracle Linux",
		"deb/debian/a@1-1?distro=kali-2026.1":                          "kali",
		"deb/ubuntu/a@1-1":                                             "Ubuntu of unknown release",
		"deb/debian/a@1-1?distro=nameless":                             "nameless",
		"rpm/a@1-1.el9":                                                "rpm",
		"rpm/openeuler/a@1-1.oe1?distro=openeuler-20.03":               "openEuler of unknown release",
	} {
		if c := sbom.NewComponent("pkg:"+purl, "", ""); c.Ecosystem != want || c.Gap != sbom.NoAdvisories {
			t.Errorf("%s: %+v", purl, c)
		}
	}
}
