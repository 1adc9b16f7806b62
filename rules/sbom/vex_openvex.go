package sbom

import (
	"cmp"

	"prodsec/rules"
)

type openVEXStatement struct {
	Vulnerability openVEXEntity   `json:"vulnerability"`
	Products      []openVEXEntity `json:"products"`
	Subcomponents []openVEXEntity `json:"subcomponents"` // where version 0.0.1 has them
	Status        string          `json:"status"`
	Justification string          `json:"justification"`
	Impact        string          `json:"impact_statement"`
	Timestamp     string          `json:"timestamp"`
	LastUpdated   string          `json:"last_updated"`
}

// An openVEXEntity is a vulnerability, a product or a component: an object, or in version 0.0.1 only its name.
type openVEXEntity struct {
	ID          string   `json:"@id"`
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases"`
	Identifiers struct {
		PURL string `json:"purl"`
	} `json:"identifiers"`
	Hashes struct {
		SHA256 string `json:"sha-256"`
	} `json:"hashes"`
	Subcomponents []openVEXEntity `json:"subcomponents"`
}

func (e *openVEXEntity) setName(name string) { e.Name = name }

// name is never empty, so that an entity which cannot be read matches nothing.
func (e openVEXEntity) name() string { return cmp.Or(e.Identifiers.PURL, e.Name, e.ID, unknownName) }

// productNames adds a digest that is given beside the name.
func (e openVEXEntity) productNames() []string {
	names := []string{e.name()}
	if hasDigest(names[0]) {
		return names
	}
	return append(names, digestsIn(e.ID, "sha256:"+e.Hashes.SHA256)...)
}

func (l *statementList) readOpenVEX(raw *rawDocument) error {
	var file struct {
		Timestamp  string                   `json:"timestamp"`
		Statements stream[openVEXStatement] `json:"statements"`
	}
	if err := raw.decode(&file); err != nil {
		return err
	}

	issued := file.Timestamp
	attested := raw.attestedProducts()
	file.Statements = newStream(raw, func(written openVEXStatement) error {
		if len(written.Products) == 0 { // the format allows the envelope to name the products
			for _, name := range attested {
				written.Products = append(written.Products, openVEXEntity{Name: name})
			}
		}
		return l.addOpenVEX(written, issued)
	})
	return raw.decode(&file)
}

func (l *statementList) addOpenVEX(written openVEXStatement, issued string) error {
	reason := joinReasons(written.Justification, written.Impact)
	shared := Statement{
		IDs:     append([]string{written.Vulnerability.name()}, written.Vulnerability.Aliases...),
		Outcome: rules.Affected,
		Reason:  cmp.Or(reason, written.Status),
		Date:    firstDate(written.LastUpdated, written.Timestamp, issued),
	}
	switch {
	case written.Status == "not_affected" && printable(reason) != "": // the format requires a reason
		shared.Outcome = rules.NotAffected
	case written.Status == "fixed":
		shared.Outcome = rules.Fixed
		shared.Reason = cmp.Or(printable(reason), written.Status)
	}

	for _, product := range written.Products {
		s := shared
		s.Product = product.productNames()
		s.Versions = versionsIn(product.name())
		for _, parts := range [][]openVEXEntity{product.Subcomponents, written.Subcomponents} {
			for _, part := range parts {
				s.Parts = append(s.Parts, part.name())
			}
		}
		if err := l.add(s); err != nil {
			return err
		}
	}
	return nil
}
