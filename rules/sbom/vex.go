package sbom

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/package-url/packageurl-go"

	"prodsec/rules"
)

var errNotVEX = errors.New("is not a VEX document with a statement in it; the formats are OpenVEX and CycloneDX")

// A Statement is a VEX file's word on one vulnerability in one product.
type Statement struct {
	IDs []string `json:"ids"`
	// Product holds the names under which the product is given. It is empty if the file names none.
	Product []string `json:"product,omitempty"`
	// Versions, if there are any, are the only ones of the product that are meant.
	Versions []string `json:"versions,omitempty"`
	// Parts, if there are any, are the only components that are meant, as package URLs or an SBOM's references.
	Parts   []string      `json:"parts,omitempty"`
	Outcome rules.Outcome `json:"outcome"`
	Reason  string        `json:"reason"`
}

// ReadVEX reads an OpenVEX or CycloneDX file. Its statements come oldest first, so a later one overrides.
func ReadVEX(content []byte) ([]Statement, error) {
	text, err := asText(content)
	if err != nil {
		return nil, err
	}
	file := &jsonFile{}
	switch text[0] {
	case '{':
		file, _, err = decodeJSON(text)
	case '<':
		var cdx *cycloneDX
		if cdx, err = decodeXML(bytes.ToValidUTF8(text, nil)); err == nil {
			file.cycloneDX = *cdx
		}
	}
	if errors.Is(err, errUnknown) {
		return nil, errNotVEX
	} else if err != nil {
		return nil, err
	}
	statements, err := file.cycloneDX.statements()
	if file.isOpenVEX() {
		statements = file.openVEX.statements()
	}
	if err == nil && len(statements) == 0 {
		err = errNotVEX
	}
	return statements, err
}

type openVEX struct {
	Context    json.RawMessage `json:"@context"`
	Timestamp  string          `json:"timestamp"`
	Statements []vexStatement  `json:"statements"`
}

func (f *openVEX) isOpenVEX() bool { return bytes.Contains(f.Context, []byte("openvex.dev")) }

type vexStatement struct {
	Vulnerability vexEntity   `json:"vulnerability"`
	Products      []vexEntity `json:"products"`
	Subcomponents []vexEntity `json:"subcomponents"` // where version 0.0.1 has them
	Status        string      `json:"status"`
	Justification string      `json:"justification"`
	Impact        string      `json:"impact_statement"`
	Timestamp     string      `json:"timestamp"`
}

// A vexEntity is a vulnerability, a product or a component: an object, or in version 0.0.1 only its name.
type vexEntity struct{ vexFields }

type vexFields struct {
	ID          string   `json:"@id"`
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases"`
	Identifiers struct {
		PURL string `json:"purl"`
	} `json:"identifiers"`
	Subcomponents []struct {
		ID          string `json:"@id"`
		Identifiers struct {
			PURL string `json:"purl"`
		} `json:"identifiers"`
	} `json:"subcomponents"`
}

// UnmarshalJSON leaves an entity that it cannot read whole without a name, so that it matches nothing.
func (e *vexEntity) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, &e.Name) != nil && json.Unmarshal(value, &e.vexFields) != nil {
		*e = vexEntity{}
	}
	return nil
}

func (e vexEntity) name() string { return cmp.Or(e.Identifiers.PURL, e.Name, e.ID, "?") }

// versionsIn gives a package URL's version and, for an image, its tag.
func versionsIn(name string) []string {
	p, _ := packageurl.FromString(name) // a plain name has neither
	return nonEmpty(NewComponent(name, "", "").Version, p.Qualifiers.Map()["tag"])
}

func (f *openVEX) statements() (all []Statement) {
	date := func(s vexStatement) time.Time {
		t, _ := time.Parse(time.RFC3339, cmp.Or(s.Timestamp, f.Timestamp)) // with none, the file's order stands
		return t
	}
	slices.SortStableFunc(f.Statements, func(a, b vexStatement) int { return date(a).Compare(date(b)) })
	for _, s := range f.Statements {
		reason := strings.Join(nonEmpty(s.Justification, s.Impact), ": ")
		outcome := rules.Affected
		switch {
		case s.Status == "not_affected" && reason != "": // the format demands a reason
			outcome = rules.NotAffected
		case s.Status == "fixed":
			outcome = rules.Fixed
		}
		for _, product := range s.Products {
			statement := Statement{
				IDs: append([]string{s.Vulnerability.name()}, s.Vulnerability.Aliases...), Product: []string{product.name()},
				Versions: versionsIn(product.name()), Outcome: outcome, Reason: printable(cmp.Or(reason, s.Status)),
			}
			for _, part := range product.Subcomponents {
				statement.Parts = append(statement.Parts, cmp.Or(part.Identifiers.PURL, part.ID))
			}
			for _, part := range s.Subcomponents {
				statement.Parts = append(statement.Parts, part.name())
			}
			all = append(all, statement)
		}
	}
	return all
}

type cdxVulnerability struct {
	ID         string `json:"id" xml:"id"`
	References []struct {
		ID string `json:"id" xml:"id"`
	} `json:"references" xml:"references>reference"`
	Analysis struct {
		State         string `json:"state" xml:"state"`
		Justification string `json:"justification" xml:"justification"`
		Detail        string `json:"detail" xml:"detail"`
	} `json:"analysis" xml:"analysis"`
	Affects []struct {
		Ref      string `json:"ref" xml:"ref"`
		Versions []struct {
			Version scalar `json:"version" xml:"version"`
			Status  string `json:"status" xml:"status"`
		} `json:"versions" xml:"versions>version"`
	} `json:"affects" xml:"affects>target"`
}

var cdxOutcomes = map[string]rules.Outcome{
	"not_affected": rules.NotAffected, "false_positive": rules.NotAffected, "resolved": rules.Fixed, "resolved_with_pedigree": rules.Fixed,
	"exploitable": rules.Affected, "in_triage": rules.Affected,
}

func (f *cycloneDX) statements() (all []Statement, err error) {
	own, err := f.contents()
	for _, v := range f.Vulnerabilities {
		outcome, analysed := cdxOutcomes[v.Analysis.State]
		if !analysed {
			continue
		}
		ids := []string{v.ID}
		for _, r := range v.References {
			ids = append(ids, r.ID)
		}
		for _, target := range v.Affects {
			s := Statement{
				IDs: ids, Product: own.Subject.Names, Versions: nonEmpty(own.Subject.Version), Outcome: outcome,
				Reason: printable(cmp.Or(strings.Join(nonEmpty(v.Analysis.Justification, v.Analysis.Detail), ": "), v.Analysis.State)),
			}
			// A range, or a version that is itself marked as affected, is left empty and so matches none.
			versions := make([]string, len(target.Versions))
			for i, entry := range target.Versions {
				if outcome == rules.Affected || entry.Status == "" || entry.Status == "unaffected" {
					versions[i] = string(entry.Version)
				}
			}
			switch ref := localRef(target.Ref); {
			case ref == "" || ref != f.Metadata.Component.Ref:
				s.Parts = atVersions(cmp.Or(own.Subject.Refs[ref], ref), versions)
			case len(versions) > 0:
				s.Versions = versions
			}
			all = append(all, s)
		}
	}
	return all, err
}

// localRef drops the serial number from a BOM-Link. That changes with every build, so it cannot tell products apart.
func localRef(ref string) string {
	if _, fragment, found := strings.Cut(ref, "#"); found && strings.HasPrefix(ref, "urn:cdx:") {
		if decoded, err := url.PathUnescape(fragment); err == nil {
			return decoded
		}
		return fragment
	}
	return ref
}

// atVersions narrows a package URL that has no version to those that are listed beside it.
func atVersions(part string, versions []string) []string {
	if len(versions) == 0 || !strings.HasPrefix(part, "pkg:") || NewComponent(part, "", "").Version != "" {
		return []string{part}
	}
	bare, _, _ := strings.Cut(part, "?")
	parts := make([]string, len(versions))
	for i, version := range versions {
		parts[i] = bare + "@" + url.PathEscape(cmp.Or(version, "none"))
	}
	return parts
}
