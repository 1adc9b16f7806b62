package sbom

import (
	"cmp"
	"slices"

	"prodsec/rules"
)

// spdx3Assessment has the members of a VEX relationship, which goes from a vulnerability to products.
type spdx3Assessment struct {
	Assessed      spdx3Links `json:"security_assessedElement"`
	Justification string     `json:"security_justificationType"`
	Impact        string     `json:"security_impactStatement"`
	Published     string     `json:"security_publishedTime"`
	Modified      string     `json:"security_modifiedTime"`
	Withdrawn     string     `json:"security_withdrawnTime"`
}

var spdx3Outcomes = map[string]rules.Outcome{
	"VexNotAffectedVulnAssessmentRelationship":        rules.NotAffected,
	"VexFixedVulnAssessmentRelationship":              rules.Fixed,
	"VexAffectedVulnAssessmentRelationship":           rules.Affected,
	"VexUnderInvestigationVulnAssessmentRelationship": rules.Affected,
}

// An spdx3Named is a package or a vulnerability, as a statement gives it.
type spdx3Named struct {
	names   []string
	version string
}

func (e *spdx3Element) asNamed() spdx3Named {
	if e.isPackage() {
		purls := nonEmpty(e.asPackage().purls()...)
		if len(purls) == 0 {
			return spdx3Named{names: nonEmpty(e.Name), version: e.Version}
		}
		version := cmp.Or(NewComponent(purls[0], "", "").Version, e.Version)
		return spdx3Named{names: purls, version: version}
	}

	names := nonEmpty(e.Name)
	for _, other := range e.Identifiers {
		names = appendNew(names, other.Identifier)
	}
	return spdx3Named{names: names}
}

// readSPDX3 reads the document twice, since a statement may come before the elements that it names.
func (l *statementList) readSPDX3(raw *rawDocument) error {
	byID := map[string]spdx3Named{}
	memory := budget{maxNames, errTooManyNames}
	err := eachElement(raw, func(e *spdx3Element) error {
		if !e.isPackage() && e.class() != "Vulnerability" {
			return nil
		}
		element := e.asNamed()
		byID[e.id()] = element

		size := elementCost + len(e.id()) + len(element.version)
		for _, name := range element.names {
			size += storedSize(name)
		}
		return memory.spend(size)
	})
	if err != nil {
		return err
	}
	return eachElement(raw, func(e *spdx3Element) error { return l.addSPDX3(e, byID) })
}

func (l *statementList) addSPDX3(e *spdx3Element, byID map[string]spdx3Named) error {
	outcome, isVEX := spdx3Outcomes[e.class()]
	wellFormed := len(e.From.ids) == 1 && len(e.Assessed.ids) <= 1
	if !isVEX || !wellFormed || e.Withdrawn != "" {
		return nil
	}

	reason := printable(joinReasons(e.Justification, e.Impact))
	if outcome == rules.NotAffected && reason == "" { // the format requires a reason
		outcome = rules.Affected
	}
	shared := Statement{
		IDs:     byID[e.From.ids[0]].names,
		Outcome: outcome,
		Reason:  cmp.Or(reason, e.Relationship, string(outcome)),
		Date:    firstDate(e.Modified, e.Published),
	}
	if len(e.Assessed.ids) == 1 {
		part := byID[e.Assessed.ids[0]]
		name := cmp.Or(part.names...)
		shared.Parts = atVersions(cmp.Or(name, unknownName), nonEmpty(part.version))
	}

	for _, id := range e.To.ids {
		product := byID[id]
		if len(product.names) == 0 {
			continue
		}

		s := shared
		s.Product = product.names
		s.Versions = nonEmpty(product.version)
		if slices.Contains(e.Assessed.ids, id) { // the product itself was assessed, not a part of it
			s.Parts = nil
		}
		if err := l.add(s); err != nil {
			return err
		}
	}
	return nil
}
