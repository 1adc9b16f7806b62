package sbom

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// ErrIsVEX is returned when a VEX file is given as an SBOM.
var ErrIsVEX = errors.New("is a VEX document, not an SBOM")

var (
	errUnknown = errors.New("is not an SBOM; the formats are CycloneDX as JSON or XML, " +
		"SPDX 2 as JSON, tag-value, YAML or XML, and SPDX 3 as JSON-LD")
	errNoComponent = errors.New("lists no component, so it would say nothing of what is shipped")
)

// A Document is what an SBOM lists.
type Document struct {
	Format  string
	Subject Subject
	// Components are sorted and have no duplicates.
	Components []Component
}

// Read detects an SBOM's format from its content, and reads it.
// If a file holds several, such as an image's attestations or its platforms, Read returns the components of all.
func Read(content []byte) (Document, error) {
	var (
		all     Document
		skipped error // why the first skipped document is not an SBOM
	)
	limits := newListLimits()
	err := eachDocument(content, func(raw *rawDocument) error {
		d, err := readDocument(raw, &limits)
		if errors.Is(err, ErrIsVEX) || errors.Is(err, errNoComponent) {
			skipped = cmp.Or(skipped, err)
			return nil
		}
		if err != nil {
			return err
		}
		all.add(d)
		return nil
	})
	if err != nil {
		return Document{}, err
	}
	if len(all.Components) == 0 {
		return Document{}, skipped
	}

	// If one document excludes a component and another ships it, the shipped one sorts first and is kept.
	slices.SortFunc(all.Components, func(a, b Component) int {
		return cmp.Or(a.compare(b), cmp.Compare(a.Exemption, b.Exemption), shippedFirst(a, b))
	})
	all.Components = slices.CompactFunc(all.Components, Component.isDuplicateOf)

	if err := checkVersions(all.Components); err != nil {
		return Document{}, err
	}
	return all, nil
}

// ReadOnce returns a function that calls [Read] the first time, and then gives the same result to every caller.
func ReadOnce(content []byte) func() (Document, error) {
	return sync.OnceValues(func() (Document, error) { return Read(content) })
}

// checkVersions fails if one package has more than maxVersions versions. The components must be sorted.
func checkVersions(components []Component) error {
	for i := maxVersions; i < len(components); i++ {
		c, earlier := components[i], components[i-maxVersions]
		if c.Gap == "" && c.Name == earlier.Name && c.Ecosystem == earlier.Ecosystem {
			return fmt.Errorf("lists more than the limit of %d versions of %s", maxVersions, c.Name)
		}
	}
	return nil
}

func (d *Document) add(other Document) {
	if d.Format == "" {
		*d = other
		return
	}
	d.Subject = d.Subject.sharedWith(other.Subject)
	d.Components = append(d.Components, other.Components...)
}

func readDocument(raw *rawDocument, limits *listLimits) (Document, error) {
	b := builder{listLimits: limits}
	if err := b.read(raw); err != nil {
		return Document{}, err
	}
	for _, attested := range raw.attested {
		b.subject.addAlias(attested.Name)
		b.subject.addDigest(attested.Digest.SHA256)
	}

	components := b.listing.finish(b.subject, b.generators)
	if len(components) == 0 {
		return Document{}, errNoComponent
	}
	return Document{Format: printable(b.format), Subject: b.subject, Components: components}, nil
}

// A builder collects what a reader finds in one document.
type builder struct {
	*listLimits
	format     string
	subject    Subject
	generators []string
	listing    listing
	entries    int
	// urls, if set, gets the package URL of each entry.
	urls PackageURLs
}

func (b *builder) read(raw *rawDocument) error {
	switch raw.format {
	case formatCycloneDX:
		return b.readCycloneDX(raw)
	case formatSPDX2:
		return b.readSPDX2(raw)
	case formatSPDX3:
		return b.readSPDX3(raw)
	default:
		return ErrIsVEX
	}
}

func (b *builder) add(e entry) error {
	// An image can have far more files than packages. Files are not kept, so they do not count against the limits.
	isFile := e.PURL == "" && e.Version == "" && strings.EqualFold(e.Kind, "file")
	if !isFile {
		if err := b.components.spend(1); err != nil {
			return err
		}
		if err := b.names.spend(e.keptSize()); err != nil {
			return err
		}
	}

	b.entries++
	b.listing.add(e)
	if b.urls != nil {
		b.urls.add(e)
	}
	return nil
}

func (b *builder) addGenerator(name string) {
	if len(b.generators) < maxGenerators && name != "" {
		b.generators = append(b.generators, printable(name))
	}
}
