package sbom

import (
	"cmp"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"

	"github.com/package-url/packageurl-go"
)

// packagings maps a package URL's type to a distribution's package format.
var packagings = map[string]packaging{"deb": deb, "dpkg": deb, "apk": apk, "alpine": apk, "rpm": rpm}

// A distroPackage is what an entry says of a distribution's package beyond its component.
// It is kept until the whole file is read, since other entries may give what this one leaves out.
type distroPackage struct {
	packaging packaging
	release   osRelease
	// sourcesListed is set if the generator lists source packages as separate components.
	sourcesListed bool
}

// setDistroPackage reads a package URL as Syft, Trivy, cdxgen, Docker, osv-scalibr and the distributions write it.
func (c *Component) setDistroPackage(p packageurl.PackageURL, e entry) distroPackage {
	qualifiers := p.Qualifiers.Map()
	d := distroPackage{packaging: packagings[p.Type], release: releaseIn(p.Namespace, qualifiers)}
	if p.Type == "alpine" {
		d.release.id = cmp.Or(d.release.id, "alpine")
	}
	d.sourcesListed = qualifiers["os_name"] != ""

	c.Name = p.Name
	epoch := qualifiers["epoch"]
	if listed, found := strings.CutSuffix(e.Version, ":"+c.Version); found {
		epoch = cmp.Or(epoch, listed)
	}
	if epoch != "" && !strings.Contains(c.Version, ":") {
		c.Ordinal = epoch + ":" + c.Version
	}
	label := cmp.Or(
		qualifiers["modularitylabel"],
		qualifiers["rpmmod"],
		e.property(syft+"modularityLabel"),
		e.property(trivy+"Modularitylabel"),
	)
	c.Module = moduleStream(label)

	c.Source, c.SourceVersion = sourceOf(qualifiers, e)
	if arch := qualifiers["arch"]; arch == "src" || arch == "source" {
		c.Source = c.Name
		c.SourceVersion = ""
		d.sourcesListed = true
	}
	if d.packaging == rpm {
		// A source RPM's name has no epoch, and Trivy fills in the built package's, which may differ.
		c.SourceVersion = withoutEpoch(c.SourceVersion)
	}
	if c.Source == c.Name && c.SourceVersion == withoutEpoch(c.Ordinal) {
		c.SourceVersion = ""
	}
	return d
}

// These are the prefixes of the properties in which Syft and Trivy repeat a package manager's records.
const (
	syft  = "syft:metadata:"
	trivy = "aquasecurity:trivy:"
)

var sourceRPM = lazyregexp.New(`^(.+)-([^-]+-[^-]+)\.(?:no)?src\.rpm$`)

// sourceOf returns the source package, if the entry names one. The version is often empty if it is the package's own.
func sourceOf(qualifiers map[string]string, e entry) (name, version string) {
	given := cmp.Or(
		qualifiers["upstream"],
		qualifiers["sourcerpm"],
		qualifiers["source"],
		qualifiers["origin"],
		e.property(syft+"source"),
		e.property(syft+"originPackage"),
		e.property(syft+"sourceRpm"),
	)
	if given == "" {
		return trivySourceOf(e)
	}
	if parts := sourceRPM.FindStringSubmatch(given); parts != nil {
		return parts[1], parts[2]
	}

	// Syft writes name@version, and dpkg's own field is "name (version)".
	given = strings.Replace(given, " (", "@", 1)
	name, version, _ = strings.Cut(given, "@")
	version = strings.TrimSuffix(version, ")")
	return name, cmp.Or(qualifiers["sourceversion"], version, e.property(syft+"sourceVersion"))
}

// trivySourceOf reads the source package from CycloneDX's properties or SPDX's source info, where Trivy writes it.
func trivySourceOf(e entry) (name, version string) {
	name = e.property(trivy + "SrcName")
	if name == "" {
		_, built, _ := strings.Cut(e.SourceInfo, "built package from: ")
		name, version, _ = strings.Cut(built, " ")
		return name, version
	}

	epoch := e.property(trivy + "SrcEpoch")
	upstream := e.property(trivy + "SrcVersion")
	release := e.property(trivy + "SrcRelease")
	return name, strings.Trim(epoch+":"+upstream+"-"+release, ":-")
}

var (
	kernelHeaders = lazyregexp.New(`^(linux|kernel)(-.+)?-(headers|devel|dev|kbuild|macros|compiler)(-|$)`)
	kernelImage   = lazyregexp.New(`^(linux|kernel)(-.+)?-(image|modules|core|default)(-|$)`)
	kernelSource  = lazyregexp.New(`^(linux|kernel)(-|$)`)
	// notTheKernel has the packages that are named like the kernel's and are other software.
	notTheKernel = lazyregexp.New(`^linux-(pam|atm|ftpd|wlan|gpib|firmware)`)
)

// isKernelHeaders reports whether the component is built from the kernel's source but has none of its running code.
func (c Component) isKernelHeaders() bool {
	if !kernelHeaders.MatchString(c.Name) || notTheKernel.MatchString(c.Name) {
		return false
	}
	return IsDistro(c.Ecosystem) && kernelSource.MatchString(cmp.Or(c.Source, c.Name))
}

// setRelease sets the ecosystem of a distribution's package, and the gap and exemption that depend on it.
func (c *Component) setRelease(d distroPackage) {
	ecosystem, known := d.release.ecosystem(d.packaging, c.Name, c.Ordinal)
	c.Ecosystem = printable(ecosystem)
	c.Ordinal = plainVersion(c.Ordinal)

	switch {
	case !known:
		c.Gap = NoAdvisories
	case !isUsable(c.Ecosystem, c.Ordinal):
		c.Gap = NoVersion
	case c.SourceVersion != "" && !isUsable(c.Ecosystem, c.SourceVersion):
		c.Gap = NoVersion
	default:
		c.Gap = ""
	}
	if c.Exemption == "" && c.isKernelHeaders() {
		c.Exemption = rules.KernelHeaders
	}
}
