package sbom

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// spdx has only the fields of SPDX 2 that matching needs. The format's own library is not used:
// it rejects a whole file for one malformed SPDXID.
type spdx struct {
	SPDXVersion string `json:"spdxVersion" xml:"spdxVersion"`
	Name        string `json:"name" xml:"name"`
	Creation    struct {
		Creators stream[string] `json:"creators" xml:"creators"`
	} `json:"creationInfo" xml:"creationInfo"`
	Describes     stream[string]           `json:"documentDescribes" xml:"documentDescribes"`
	Packages      stream[spdxPackage]      `json:"packages" xml:"packages"`
	Relationships stream[spdxRelationship] `json:"relationships" xml:"relationships"`
}

type spdxPackage struct {
	ID           string          `json:"SPDXID" xml:"SPDXID"`
	Name         string          `json:"name" xml:"name"`
	Version      string          `json:"versionInfo" xml:"versionInfo"`
	Source       string          `json:"sourceInfo" xml:"sourceInfo"`
	Purpose      string          `json:"primaryPackagePurpose" xml:"primaryPackagePurpose"`
	Refs         []spdxReference `json:"externalRefs" xml:"externalRefs"`
	Checksums    []spdxChecksum  `json:"checksums" xml:"checksums"`
	Attributions []string        `json:"attributionTexts" xml:"attributionTexts"`
	Annotations  []struct {
		Comment string `json:"comment" xml:"comment"`
	} `json:"annotations" xml:"annotations"`

	// isForDevelopment is what the file's relationships say of it.
	isForDevelopment bool
}

type spdxReference struct {
	Type    string `json:"referenceType" xml:"referenceType"`
	Locator string `json:"referenceLocator" xml:"referenceLocator"`
}

type spdxChecksum struct {
	Algorithm string `json:"algorithm" xml:"algorithm"`
	Value     string `json:"checksumValue" xml:"checksumValue"`
}

type spdxRelationship struct {
	Element string `json:"spdxElementId" xml:"spdxElementId"`
	Type    string `json:"relationshipType" xml:"relationshipType"`
	Related string `json:"relatedSpdxElement" xml:"relatedSpdxElement"`
}

// describedIDs are the ids of what a document describes. It keeps two at most, enough to know if there is only one.
type describedIDs []string

func (d *describedIDs) add(id string) error {
	if len(*d) < 2 {
		*d = appendNew(*d, id)
	}
	return nil
}

// readSPDX2 reads the document twice, since it may say what it describes after its packages.
func (b *builder) readSPDX2(raw *rawDocument) error {
	var described describedIDs
	forDevelopment := developmentNeeds{}
	addRelationship := func(r spdxRelationship) error {
		forDevelopment.add(r)
		if r.Type != "DESCRIBES" && r.Type != "DESCRIBE" { // older versions of Trivy wrote DESCRIBE
			return nil
		}
		return described.add(r.Related)
	}
	head := spdx{
		Describes:     newStream(raw, described.add),
		Relationships: newStream(raw, addRelationship),
	}
	head.Creation.Creators = newStream(raw, b.addCreator)
	if err := decodeSPDX2(raw, &head); err != nil {
		return err
	}
	development, err := forDevelopment.packages(spdx2Relationships(raw))
	if err != nil {
		return err
	}

	version := cmp.Or(strings.TrimPrefix(head.SPDXVersion, "SPDX-"), "2.x")
	if !strings.HasPrefix(version, "2.") {
		const advice = "export SPDX 2.3, or SPDX 3 as JSON-LD"
		return fmt.Errorf("gives its SPDX version as %.20q, but is written as SPDX 2; %s", version, advice)
	}
	b.format = fmt.Sprintf("SPDX %.5s %s", version, raw.encoding)
	b.subject = Subject{Names: nonEmpty(head.Name)}

	addPackage := func(p spdxPackage) error {
		// Some generators say that the document describes every package. Then none is the root.
		isRoot := len(described) == 1 && described[0] == p.ID
		p.isForDevelopment = development[p.ID]
		return b.addPackage(p, head.Name, isRoot)
	}
	return decodeSPDX2(raw, &spdx{Packages: newStream(raw, addPackage)})
}

func decodeSPDX2(raw *rawDocument, file *spdx) error {
	if raw.encoding == asTagValue {
		return decodeTagValue(raw.text, file)
	}
	return raw.decode(file)
}

func (b *builder) addCreator(creator string) error {
	if tool, ok := strings.CutPrefix(creator, "Tool:"); ok {
		b.addGenerator(tool)
	}
	return nil
}

// addPackage adds a package of SPDX 2 or 3, once for each of its package URLs. title is the document's name.
func (b *builder) addPackage(p spdxPackage, title string, isRoot bool) error {
	purls := p.purls()
	properties := p.properties()
	if isRoot {
		names := slices.Concat(purls[:min(len(purls), maxAliases)], []string{title, p.Name})
		b.subject = Subject{Names: nonEmpty(names...), Version: p.Version}
		b.subject.addNotes(properties)
		for _, sum := range p.Checksums {
			if strings.EqualFold(sum.Algorithm, "SHA256") {
				b.subject.addDigest(sum.Value)
			}
		}
	}

	for _, purl := range purls {
		e := entry{
			PURL:        purl,
			Name:        p.Name,
			Version:     p.Version,
			Kind:        p.kind(),
			Root:        isRoot,
			Development: p.isForDevelopment,
			SourceInfo:  p.Source,
			Properties:  properties,
		}
		if err := b.add(e); err != nil {
			return err
		}
	}
	return nil
}

// kind is the package's purpose. SPDX 2.2 has no field for it, so Trivy put it in the ids.
func (p spdxPackage) kind() string {
	switch {
	case p.Purpose != "":
		return p.Purpose
	case strings.HasPrefix(p.ID, "SPDXRef-OperatingSystem-"):
		return "operating-system"
	case strings.HasPrefix(p.ID, "SPDXRef-Application-") && p.Source != "": // the lock file or program at that path
		return "file"
	default:
		return ""
	}
}

// purls returns one empty string for a package that has no package URL.
func (p spdxPackage) purls() (purls []string) {
	for _, ref := range p.Refs {
		if strings.HasSuffix(strings.ToLower(ref.Type), "purl") {
			purls = append(purls, ref.Locator)
		}
	}
	if purls == nil {
		return []string{""}
	}
	return purls
}

// properties returns the package's notes that have the form "Name: value".
func (p spdxPackage) properties() []property {
	const maxNotes = 500 // they are searched once for each of the package's URLs
	notes := p.Attributions
	for _, a := range p.Annotations {
		notes = append(notes, a.Comment)
	}

	var properties []property
	for _, note := range notes[:min(len(notes), maxNotes)] {
		name, value, ok := strings.Cut(note, ": ")
		if ok && !strings.ContainsAny(name, " \n") {
			properties = append(properties, property{Name: name, Value: strings.TrimSpace(value)})
		}
	}
	return properties
}
