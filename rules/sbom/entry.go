package sbom

import (
	"cmp"
	"strings"

	"prodsec/rules"
)

// An entry is one component as a file writes it, whatever the format.
type entry struct {
	PURL, Name, Version string
	// Kind is CycloneDX's type or SPDX's primary purpose, as written.
	Kind string
	// Excluded marks what the file says is not shipped.
	Excluded bool
	// Development is as in [Component]. Its properties may say so too.
	Development bool
	// Root marks what the file is about.
	Root bool
	// SourceInfo is SPDX's field of that name.
	SourceInfo string
	// Properties are CycloneDX's properties. For SPDX they are the "Name: value" notes that Trivy
	// puts in attribution texts and annotations.
	Properties []property
}

type property struct {
	Name  string `json:"name" xml:"name,attr"`
	Value string `json:"value" xml:",chardata"`
}

func (e entry) property(name string) string {
	for _, p := range e.Properties {
		if p.Name == name {
			return p.Value
		}
	}
	return ""
}

func (e entry) isKind(kind string) bool {
	return strings.EqualFold(strings.ReplaceAll(e.Kind, "_", "-"), kind)
}

// onlyHoldsPackages reports whether an entry outside any ecosystem is only a place where packages were found:
// the image or folder that the file is about, a lock file, or a file of a package.
func (e entry) onlyHoldsPackages() bool {
	isLockFile := e.property(trivy+"Class") == "lang-pkgs" || e.property("Class") == "lang-pkgs"
	isPlainFile := e.isKind("file") && e.Version == ""
	return e.Root || isLockFile || isPlainFile
}

// keptSize estimates how many bytes of the entry's text are kept.
func (e entry) keptSize() int {
	// Of the properties, only a source package's name and version are kept. The longest value is counted for them.
	longest := 0
	for _, p := range e.Properties {
		longest = max(longest, min(len(p.Value), maxText))
	}
	return len(e.PURL) + len(e.Name) + len(e.Version) + len(e.SourceInfo) + longest
}

// component converts the entry. The distroPackage is zero unless the entry is a distribution's package.
func (e entry) component() (Component, distroPackage) {
	var (
		c Component
		d distroPackage
	)
	p, ok := parsePURL(e.PURL)
	switch {
	case !ok:
		c.Name = cmp.Or(e.Name, e.PURL, "(unnamed)")
		c.Version = e.Version
		c.Gap = NoPURL
	case packagings[p.Type] == "":
		c.setNameAndVersion(p, e)
		c.setLanguagePackage(p, e.Name)
	default:
		c.setNameAndVersion(p, e)
		d = c.setDistroPackage(p, e)
		c.setRelease(d)
	}

	texts := []*string{&c.Ecosystem, &c.Name, &c.Version, &c.Ordinal, &c.Source, &c.SourceVersion, &c.Module}
	for _, text := range texts {
		*text = printable(*text)
	}
	copyTogether(append(texts, &d.release.id, &d.release.version))
	if e.Excluded {
		c.Exemption = rules.NotShipped
	}
	c.Development = e.isForDevelopment()
	return c, d
}
