package sbom

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const cdxNamespace = "cyclonedx.org/schema/bom/"

// cycloneDX has only the fields that matching needs. The format's own library is not used: it rejects a
// whole file for one value of the wrong type, and rejects versions that it does not know.
type cycloneDX struct {
	XMLName         xml.Name                 `json:"-"`
	SpecVersion     string                   `json:"specVersion" xml:"-"`
	Metadata        stream[cdxMetadata]      `json:"metadata" xml:"metadata"`
	Components      stream[cdxComponent]     `json:"components" xml:"components>component"`
	Vulnerabilities stream[cdxVulnerability] `json:"vulnerabilities" xml:"vulnerabilities>vulnerability"`
}

type cdxMetadata struct {
	Timestamp  string       `json:"timestamp" xml:"timestamp"`
	Component  cdxComponent `json:"component" xml:"component"`
	Tools      cdxTools     `json:"tools" xml:"tools"`
	Properties []property   `json:"properties" xml:"properties>property"`
}

type cdxComponent struct {
	Ref        string        `json:"bom-ref" xml:"bom-ref,attr"`
	Type       string        `json:"type" xml:"type,attr"`
	Scope      string        `json:"scope" xml:"scope"`
	Group      string        `json:"group" xml:"group"`
	Name       string        `json:"name" xml:"name"`
	Version    string        `json:"version" xml:"version"`
	PURL       string        `json:"purl" xml:"purl"`
	Components cdxComponents `json:"components" xml:"components>component"`
	Properties []property    `json:"properties" xml:"properties>property"`
	Hashes     []struct {
		Algorithm string `json:"alg" xml:"alg,attr"`
		Content   string `json:"content" xml:",chardata"`
	} `json:"hashes" xml:"hashes>hash"`

	// isInUnshipped is set by walk, for what is nested in a component that is not shipped. Its findings still count.
	isInUnshipped bool
}

type cdxComponents []cdxComponent

// unlistedComponents names a placeholder for components that could not be read, so that they show as not assessed.
const unlistedComponents = "(components that are not written as a list)"

func (c *cdxComponents) setName(string) { *c = cdxComponents{{Name: unlistedComponents}} }

// cdxTools is a list of tools or, from version 1.5, an object that lists them as components.
type cdxTools struct {
	Tools      []cdxTool `json:"-" xml:"tool"`
	Components []cdxTool `json:"components" xml:"components>component"`
}

type cdxTool struct {
	Name string `json:"name" xml:"name"`
}

func (t *cdxTools) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type object cdxTools
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, &t.Tools)
	}
	return json.UnmarshalDecode(decoder, (*object)(t))
}

func (c cdxComponent) entry() entry {
	name := strings.TrimPrefix(c.Group+"/"+c.Name, "/")
	return entry{PURL: c.PURL, Name: name, Version: c.Version, Kind: c.Type, Properties: c.Properties}
}

// scopedEntry is the entry with what its scope says.
func (c cdxComponent) scopedEntry() entry {
	e := c.entry()
	e.Excluded = strings.TrimSpace(c.Scope) == "excluded"
	e.Development = strings.TrimSpace(c.Scope) == "optional" || c.isInUnshipped
	return e
}

// walk visits a component and all that are nested in it.
func (c cdxComponent) walk(depth int, visit func(cdxComponent) error) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	if err := visit(c); err != nil {
		return err
	}
	own := c.scopedEntry()
	isUnshipped := own.Excluded || own.isForDevelopment()
	for _, nested := range c.Components {
		nested.isInUnshipped = isUnshipped
		if err := nested.walk(depth+1, visit); err != nil {
			return err
		}
	}
	return nil
}

func (m cdxMetadata) subject() Subject {
	own := m.Component
	s := Subject{Names: nonEmpty(own.Name, own.PURL, own.Ref), Version: own.Version}
	for i, name := range s.Names {
		s.Names[i] = string(truncate([]byte(name)))
	}

	s.addNotes(own.Properties)
	s.addNotes(m.Properties)
	for _, hash := range own.Hashes {
		if strings.EqualFold(hash.Algorithm, "SHA-256") {
			s.addDigest(hash.Content)
		}
	}
	return s
}

// cdxRefs maps a bom-ref to its package URL. It leaves out a bom-ref that is itself a package URL.
type cdxRefs map[string]string

func (refs cdxRefs) add(c cdxComponent, names *budget) error {
	if c.PURL == "" || c.Ref == "" || isPURL(c.Ref) {
		return nil
	}
	refs[c.Ref] = c.PURL
	// The references are stored as one text, which is copied once while it is stored.
	return names.spend(2 * (len(c.Ref) + len(c.PURL)))
}

// version returns the version of the format, which XML gives in its namespace.
func (f *cycloneDX) version() string {
	_, inNamespace, _ := strings.Cut(f.XMLName.Space, cdxNamespace)
	return cmp.Or(f.SpecVersion, inNamespace, "1.x")
}

func (b *builder) readCycloneDX(raw *rawDocument) error {
	var (
		metadata  cdxMetadata
		refs      = cdxRefs{}
		wrongType string // the type of "components", if it is not a list
		isVEX     bool
	)
	add := func(c cdxComponent) error {
		if err := b.add(c.scopedEntry()); err != nil {
			return err
		}
		return refs.add(c, &b.names)
	}
	addTree := func(c cdxComponent) error { return c.walk(1, add) }
	markVEX := func(cdxVulnerability) error {
		isVEX = true
		return nil
	}

	file := cycloneDX{
		Metadata:        streamInto(raw, &metadata),
		Components:      newStream(raw, addTree),
		Vulnerabilities: newStream(raw, markVEX),
	}
	file.Components.notList = func(kind string) { wrongType = kind }
	if err := raw.decode(&file); err != nil {
		return err
	}
	version := file.version()
	if !strings.HasPrefix(version, "1.") {
		return fmt.Errorf("gives its CycloneDX version as %.20q; only 1.x can be read", version)
	}
	for _, nested := range metadata.Component.Components {
		if err := addTree(nested); err != nil {
			return err
		}
	}

	b.format = fmt.Sprintf("CycloneDX %.5s %s", version, raw.encoding)
	b.subject = metadata.subject()
	b.subject.Refs = refs
	for _, tool := range slices.Concat(metadata.Tools.Tools, metadata.Tools.Components) {
		b.addGenerator(tool.Name)
	}

	switch {
	case wrongType != "" && b.entries == 0:
		const message = "has a value of the wrong type (%s) at components, and no component that can be read"
		return fmt.Errorf(message, wrongType)
	case wrongType != "":
		b.listing.add(entry{Name: unlistedComponents})
	case isVEX && b.entries == 0:
		return ErrIsVEX
	}
	return b.addCycloneDXRoot(metadata.Component)
}

func (b *builder) addCycloneDXRoot(own cdxComponent) error {
	if b.entries == 0 {
		if NewComponent(own.PURL, own.Name, own.Version).Gap != "" {
			return errNoComponent
		}
		// A library may have no dependencies. For anything else, the generator probably failed to find them.
		if own.Type != "library" {
			b.listing.add(entry{Name: "(what it depends on, which the file does not list)"})
		}
	}
	if own.PURL == "" {
		return nil
	}

	e := own.entry()
	e.Root = true
	return b.add(e)
}
