package scan

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// Proposals gives the findings of f's assessment that accepting a piece of evidence would
// decide, blocking ones first, each with the decision as its Proposed.
func Proposals(c *tools.Call, f rules.Facts, vex rules.Evidence) ([]Finding, error) {
	sboms, err := countedSBOMs(c, f)
	if err != nil || len(sboms) == 0 {
		return []Finding{}, err
	}
	findings, err := findingsIn(c, f, sboms)
	if err == nil {
		err = propose(c, targetOf(f, sboms), vex, findings)
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Proposed == nil })
	slices.SortStableFunc(findings, blockingFirst)
	return findings, err
}

func addProposals(c *tools.Call, f rules.Facts, sboms []submitted, findings []Finding) error {
	for _, e := range f.Assessment.Unreviewed() {
		if err := propose(c, targetOf(f, sboms), e, findings); err != nil {
			return err
		}
	}
	return nil
}

func targetOf(f rules.Facts, sboms []submitted) sbom.Target {
	return sbom.Target{
		Name: f.Product.Name, Version: f.Version.Name, RepositoryURL: f.Product.RepositoryURL,
		Subjects: tools.Convert(sboms, func(s submitted) sbom.Subject { return s.Subject }),
	}
}

// propose marks the findings whose standing the evidence would change, if it is a VEX file.
func propose(c *tools.Call, target sbom.Target, e rules.Evidence, findings []Finding) error {
	if e.Type != rules.VEXType {
		return nil
	}
	statements, err := c.Statements(e.File.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	for i := range findings {
		f := &findings[i]
		s, found := target.Judge(statements, f.Finding)
		// To say that it is affected takes nothing from an accepted risk.
		settled := f.Cleared && f.Triage.Outcome != rules.Accepted
		if found && settled == (s.Outcome == rules.Affected) {
			f.Proposed = &rules.Triage{
				Package: f.Package, IDs: f.IDs, Outcome: s.Outcome, Until: c.Policy.Expiry(e),
				Decided: rules.Act{By: e.Submitted.By, At: e.Submitted.At, Reason: s.Reason}, EvidenceID: e.ID,
			}
		}
	}
	return err
}
