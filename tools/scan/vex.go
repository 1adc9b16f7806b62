package scan

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// Proposals returns the findings of f's assessment that accepting a VEX file would decide, blocking ones first.
// Each has the decision as its Proposed.
func Proposals(c *tools.Context, f rules.Facts, vex rules.Evidence) ([]Finding, error) {
	sboms, err := countedSBOMs(c, f)
	if err != nil {
		return nil, err
	}
	if len(sboms) == 0 {
		return []Finding{}, nil
	}

	findings, err := findingsIn(c, f, sboms)
	if err != nil {
		return nil, err
	}
	if err := addProposals(c, f, sboms, []rules.Evidence{vex}, findings); err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Proposed == nil })
	slices.SortStableFunc(findings, blockingFirst)
	return findings, nil
}

// addProposals sets Proposed in each finding that a VEX file among the candidates would clear or open.
func addProposals(
	c *tools.Context, f rules.Facts, sboms []submittedSBOM, candidates []rules.Evidence, findings []Finding,
) error {
	if !slices.ContainsFunc(candidates, isVEX) {
		return nil
	}
	occurrences, err := occurrencesOf(c, f, sboms, findings)
	if err != nil {
		return err
	}

	for _, e := range f.Assessment.Evidence {
		if e.Review != rules.ReviewAccepted {
			continue
		}
		if err := applyVEX(c, e, occurrences, (*occurrence).noteAccepted); err != nil {
			return err
		}
	}

	for _, e := range candidates {
		propose := func(o *occurrence, s statement) {
			if o.isChangedBy(s) {
				o.propose(c.Policy, e, s)
			}
		}
		if err := applyVEX(c, e, occurrences, propose); err != nil {
			return err
		}
	}
	return nil
}

func isVEX(e rules.Evidence) bool { return e.Type == rules.VEXType }

// A statement is what a VEX file says of one occurrence.
type statement struct {
	sbom.Statement
	// everywhere is set if the file says the same of the whole product, and so of scopes that get the finding later.
	everywhere bool
}

// applyVEX calls apply for each occurrence that e has a statement on. It does nothing unless e is a VEX file.
func applyVEX(c *tools.Context, e rules.Evidence, byFinding [][]occurrence, apply func(*occurrence, statement)) error {
	if !isVEX(e) {
		return nil
	}
	statements, err := c.Statements(e.File.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	index := sbom.IndexStatements(statements)
	for _, occurrences := range byFinding {
		finding := occurrences[0].finding.Finding
		relevant := index.About(finding)
		everywhere := holdsEverywhere(occurrences, relevant)
		for i := range occurrences {
			o := &occurrences[i]
			if s, ok := o.target.Judge(relevant, finding); ok {
				apply(o, statement{s, everywhere})
			}
		}
	}
	return nil
}

// holdsEverywhere reports whether the statements decide one finding without naming any SBOM's subject,
// and decide it in the same way in each of its scopes.
func holdsEverywhere(occurrences []occurrence, statements []sbom.Statement) bool {
	finding := occurrences[0].finding.Finding
	product := occurrences[0].target
	product.Subjects = nil
	general, ok := product.Judge(statements, finding)
	if !ok {
		return false
	}

	for _, o := range occurrences {
		s, ok := o.target.Judge(statements, finding)
		if !ok || s.Outcome != general.Outcome {
			return false
		}
	}
	return true
}
