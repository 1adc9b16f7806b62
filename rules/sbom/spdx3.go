package sbom

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An spdx3Element has the members of every class of SPDX 3 that is read.
type spdx3Element struct {
	Type        string `json:"type"`
	LinkedType  string `json:"@type"`
	ID          string `json:"spdxId"`
	LinkedID    string `json:"@id"`
	Name        string `json:"name"`
	SpecVersion string `json:"specVersion"`

	// Fields of a collection.
	Roots    spdx3Links    `json:"rootElement"`
	Elements spdx3Contents `json:"element"`

	// Fields of a package.
	Version      string   `json:"software_packageVersion"`
	PURL         string   `json:"software_packageUrl"`
	Purpose      string   `json:"software_primaryPurpose"`
	Source       string   `json:"software_sourceInfo"`
	Attributions []string `json:"software_attributionText"`
	Identifiers  []struct {
		Identifier string `json:"identifier"`
	} `json:"externalIdentifier"`
	Hashes []struct {
		Algorithm string `json:"algorithm"`
		Value     string `json:"hashValue"`
	} `json:"verifiedUsing"`

	// Fields of a relationship. A VEX assessment is a kind of relationship.
	Relationship string     `json:"relationshipType"`
	Scope        string     `json:"scope"`
	From         spdx3Links `json:"from"`
	To           spdx3Links `json:"to"`
	spdx3Assessment
}

// spdx3Links are other elements, each given by its id or written inline.
type spdx3Links struct {
	ids    []string
	inline []spdx3Element
}

func (l *spdx3Links) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return eachItem(decoder, func() error {
		if decoder.PeekKind() != '{' {
			l.ids = append(l.ids, "")
			return json.UnmarshalDecode(decoder, &l.ids[len(l.ids)-1])
		}

		var e spdx3Element
		if err := json.UnmarshalDecode(decoder, &e); err != nil {
			return err
		}
		l.ids = append(l.ids, e.id())
		l.inline = append(l.inline, e)
		return nil
	})
}

// spdx3Contents keeps only the inline elements of a collection. It skips ids, since they may list the whole file.
type spdx3Contents []spdx3Element

func (c *spdx3Contents) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return eachItem(decoder, func() error {
		if decoder.PeekKind() != '{' {
			return decoder.SkipValue()
		}
		*c = append(*c, spdx3Element{})
		return json.UnmarshalDecode(decoder, &(*c)[len(*c)-1])
	})
}

func (e *spdx3Element) id() string { return cmp.Or(e.ID, e.LinkedID) }

// class is the element's type without its profile: Package for software_Package.
func (e *spdx3Element) class() string {
	class := cmp.Or(e.Type, e.LinkedType)
	return class[strings.LastIndexAny(class, "_/:")+1:]
}

func (e *spdx3Element) isPackage() bool { return strings.HasSuffix(e.class(), "Package") }

func (e *spdx3Element) walk(visit func(*spdx3Element) error) error {
	if err := visit(e); err != nil {
		return err
	}
	lists := [][]spdx3Element{e.Elements, e.Roots.inline, e.From.inline, e.To.inline, e.Assessed.inline}
	for _, inline := range lists {
		for i := range inline {
			if err := inline[i].walk(visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachElement visits every element of a document, which is a graph or else one element that holds the rest.
func eachElement(raw *rawDocument, visit func(*spdx3Element) error) error {
	var file struct {
		spdx3Element
		Graph stream[spdx3Element] `json:"@graph"`
	}

	elements := budget{maxElements, errTooManyElements}
	count := func(e *spdx3Element) error {
		if err := elements.spend(1); err != nil {
			return err
		}
		return visit(e)
	}
	file.Graph = newStream(raw, func(e spdx3Element) error { return e.walk(count) })
	if err := raw.decode(&file); err != nil {
		return err
	}
	return file.walk(visit)
}

func (e *spdx3Element) asPackage() spdxPackage {
	p := spdxPackage{
		Name:         e.Name,
		Version:      e.Version,
		Source:       e.Source,
		Purpose:      e.Purpose,
		Attributions: e.Attributions,
	}
	if p.Purpose == "operatingSystem" {
		p.Purpose = "OPERATING-SYSTEM"
	}
	if e.PURL != "" {
		p.Refs = append(p.Refs, spdxReference{Type: "purl", Locator: e.PURL})
	}
	for _, other := range e.Identifiers {
		if isPURL(other.Identifier) && other.Identifier != e.PURL {
			p.Refs = append(p.Refs, spdxReference{Type: "purl", Locator: other.Identifier})
		}
	}
	for _, hash := range e.Hashes {
		p.Checksums = append(p.Checksums, spdxChecksum(hash))
	}
	return p
}

// An spdx3Head is what a document says about itself.
type spdx3Head struct {
	version, title string
	// roots are the ids of the elements that the document describes.
	roots []string
	isVEX bool
	// forDevelopment are the needs whose scope is development, test or build.
	forDevelopment developmentNeeds
}

// readSPDX3Head also adds the document's generators to b.
func (b *builder) readSPDX3Head(raw *rawDocument) (spdx3Head, error) {
	var collections []string
	head := spdx3Head{forDevelopment: developmentNeeds{}}
	err := eachElement(raw, func(e *spdx3Element) error {
		head.version = cmp.Or(head.version, e.SpecVersion)
		described := e.Roots.ids
		switch class := e.class(); {
		case class == "SpdxDocument", class == "Sbom", class == "Bom":
			head.title = cmp.Or(head.title, e.Name)
			collections = appendNew(collections, e.id())
		case class == "Tool":
			b.addGenerator(e.Name)
		case e.Relationship == "describes":
			described = e.To.ids
		case strings.HasPrefix(class, "Vex"):
			head.isVEX = true
		}
		for _, id := range described {
			head.roots = appendNew(head.roots, id)
		}
		return e.eachNeed(func(r spdxRelationship) error {
			head.forDevelopment.add(r)
			return nil
		})
	})
	if err != nil {
		return spdx3Head{}, err
	}

	head.roots = slices.DeleteFunc(head.roots, func(id string) bool { return slices.Contains(collections, id) })
	return head, nil
}

// readSPDX3 reads the document twice, since its elements come in any order.
func (b *builder) readSPDX3(raw *rawDocument) error {
	head, err := b.readSPDX3Head(raw)
	if err != nil {
		return err
	}
	b.format = fmt.Sprintf("SPDX %.5s JSON-LD", cmp.Or(head.version, "3"))
	b.subject = Subject{Names: nonEmpty(head.title)}
	development, err := head.forDevelopment.packages(spdx3Relationships(raw))
	if err != nil {
		return err
	}

	err = eachElement(raw, func(e *spdx3Element) error {
		if !e.isPackage() {
			return nil
		}
		isRoot := len(head.roots) == 1 && head.roots[0] == e.id()
		p := e.asPackage()
		p.isForDevelopment = development[e.id()]
		return b.addPackage(p, head.title, isRoot)
	})
	if err != nil {
		return err
	}

	switch {
	case b.entries > 0:
		return nil
	case head.isVEX:
		return ErrIsVEX
	default:
		return fmt.Errorf("is SPDX 3 with no package in it: it %w", errNoComponent)
	}
}
