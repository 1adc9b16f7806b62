package sbom

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"prodsec/rules"
)

type cdxVulnerability struct {
	ID         string `json:"id" xml:"id"`
	Updated    string `json:"updated" xml:"updated"`
	References []struct {
		ID string `json:"id" xml:"id"`
	} `json:"references" xml:"references>reference"`
	Analysis struct {
		State         string `json:"state" xml:"state"`
		Justification string `json:"justification" xml:"justification"`
		Detail        string `json:"detail" xml:"detail"`
		FirstIssued   string `json:"firstIssued" xml:"firstIssued"`
		LastUpdated   string `json:"lastUpdated" xml:"lastUpdated"`
	} `json:"analysis" xml:"analysis"`
	Affects []cdxTarget `json:"affects" xml:"affects>target"`
}

type cdxTarget struct {
	Ref      string `json:"ref" xml:"ref"`
	Versions []struct {
		Version string `json:"version" xml:"version"`
		Status  string `json:"status" xml:"status"`
	} `json:"versions" xml:"versions>version"`
}

// versions returns an empty string, which matches no version, for a range or for a version whose status
// contradicts the outcome.
func (t cdxTarget) versions(outcome rules.Outcome) []string {
	versions := make([]string, len(t.Versions))
	for i, listed := range t.Versions {
		if outcome == rules.Affected || listed.Status == "" || listed.Status == "unaffected" {
			versions[i] = listed.Version
		}
	}
	return versions
}

var cdxOutcomes = map[string]rules.Outcome{
	"not_affected":           rules.NotAffected,
	"false_positive":         rules.NotAffected,
	"resolved":               rules.Fixed,
	"resolved_with_pedigree": rules.Fixed,
	"exploitable":            rules.Affected,
	"in_triage":              rules.Affected,
}

// cdxVEX is what a CycloneDX file says outside its vulnerabilities.
type cdxVEX struct {
	metadata cdxMetadata
	product  []string
	refs     cdxRefs
}

// readCycloneDX reads the document twice, since a statement may come before the component that it names.
func (l *statementList) readCycloneDX(raw *rawDocument) error {
	file, err := readCycloneDXHead(raw)
	if err != nil {
		return err
	}
	add := func(v cdxVulnerability) error { return l.addCycloneDX(v, file) }
	return raw.decode(&cycloneDX{Vulnerabilities: newStream(raw, add)})
}

func readCycloneDXHead(raw *rawDocument) (*cdxVEX, error) {
	file := &cdxVEX{refs: cdxRefs{}}
	limits := newListLimits()
	addRef := func(c cdxComponent) error {
		if err := limits.components.spend(1); err != nil {
			return err
		}
		return file.refs.add(c, &limits.names)
	}
	addRefs := func(c cdxComponent) error { return c.walk(1, addRef) }

	head := cycloneDX{
		Metadata:   streamInto(raw, &file.metadata),
		Components: newStream(raw, addRefs),
	}
	if err := raw.decode(&head); err != nil {
		return nil, err
	}
	for _, nested := range file.metadata.Component.Components {
		if err := addRefs(nested); err != nil {
			return nil, err
		}
	}

	subject := file.metadata.subject()
	if len(subject.Names) == 0 {
		file.product = raw.attestedProducts()
	} else {
		file.product = slices.Concat(subject.Names, digestsIn(subject.Aliases...), subject.Digests)
	}
	return file, nil
}

func (l *statementList) addCycloneDX(v cdxVulnerability, file *cdxVEX) error {
	outcome, analysed := cdxOutcomes[v.Analysis.State]
	if !analysed {
		return nil
	}

	own := file.metadata.Component
	reason := printable(joinReasons(v.Analysis.Justification, v.Analysis.Detail))
	shared := Statement{
		IDs:      []string{v.ID},
		Product:  file.product,
		Versions: nonEmpty(own.Version),
		Outcome:  outcome,
		Reason:   cmp.Or(reason, v.Analysis.State),
		Date:     firstDate(v.Analysis.LastUpdated, v.Analysis.FirstIssued, v.Updated, file.metadata.Timestamp),
	}
	for _, r := range v.References {
		shared.IDs = append(shared.IDs, r.ID)
	}

	for _, target := range v.Affects {
		s := shared
		versions := target.versions(outcome)
		ref := localRef(target.Ref)
		isProduct := ref != "" && ref == own.Ref
		switch {
		case !isProduct:
			part := cmp.Or(file.refs[ref], ref)
			if len(part)*len(versions) > maxVEX {
				return errTooManyStatements
			}
			s.Parts = atVersions(part, versions)
		case len(versions) > 0: // these versions are meant, not the one with the file's digest
			s.Versions = versions
			s.Product = withoutDigests(s.Product)
		}
		if err := l.add(s); err != nil {
			return err
		}
	}
	return nil
}

// withoutDigests returns the names that have no digest. The result is never empty.
func withoutDigests(names []string) []string {
	names = slices.DeleteFunc(slices.Clone(names), hasDigest)
	if len(names) == 0 {
		return []string{unknownName}
	}
	return names
}

// localRef drops the serial number from a BOM-Link. It changes with every build, so it does not identify a product.
func localRef(ref string) string {
	_, fragment, found := strings.Cut(ref, "#")
	if !found || !strings.HasPrefix(ref, "urn:cdx:") {
		return ref
	}
	decoded, err := url.PathUnescape(fragment)
	if err != nil {
		return fragment
	}
	return decoded
}
