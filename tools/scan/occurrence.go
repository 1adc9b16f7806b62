package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
)

// An occurrence is a finding in one scope, which is what a VEX statement can decide.
type occurrence struct {
	finding *Finding
	scope   string
	// target is the product, with the subject of the scope's newest SBOM that has the finding.
	target sbom.Target
	// cleared is set if a decision clears the finding here. An accepted risk does not count: "affected" agrees with it.
	cleared bool
	// accepted is the newest statement on it in the VEX files that have been accepted.
	accepted sbom.Statement
}

// occurrencesOf returns the occurrences of each finding, in the findings' order. None of the lists is empty.
func occurrencesOf(c *tools.Context, f rules.Facts, sboms []submittedSBOM, findings []Finding) ([][]occurrence, error) {
	triages, err := c.Triages(f.Product.ID)
	if err != nil {
		return nil, err
	}
	indexes := make([]rules.FindingIndex, len(sboms))
	for i, s := range sboms {
		found, err := c.Findings(s.Inventory)
		if err != nil {
			return nil, err
		}
		indexes[i] = rules.ByPackage(found)
	}

	var byFinding [][]occurrence
	for n := range findings {
		var occurrences []occurrence
		seen := map[string]bool{}
		for i, s := range slices.Backward(sboms) {
			inScope, ok := indexes[i].Find(findings[n].Finding)
			if !ok || seen[s.Scope] {
				continue
			}
			seen[s.Scope] = true

			inScope.Scopes = []string{s.Scope}
			triage := triages.On(inScope)
			occurrences = append(occurrences, occurrence{
				finding: &findings[n],
				scope:   s.Scope,
				target:  s.target(f),
				cleared: triage.Clears(c.Now) && triage.Outcome != rules.Accepted,
			})
		}
		if len(occurrences) > 0 {
			byFinding = append(byFinding, occurrences)
		}
	}
	return byFinding, nil
}

func (s submittedSBOM) target(f rules.Facts) sbom.Target {
	return sbom.Target{
		Name:          f.Product.Name,
		Version:       f.Version.Name,
		RepositoryURL: f.Product.RepositoryURL,
		Subjects:      []sbom.Subject{s.Subject},
	}
}

func (o *occurrence) noteAccepted(s statement) {
	if s.Date.After(o.accepted.Date) {
		o.accepted = s.Statement
	}
}

// isChangedBy reports whether s would clear an open occurrence, or open a cleared one.
// A file that comes late does not undo a newer statement that has been accepted.
func (o *occurrence) isChangedBy(s statement) bool {
	opens := s.Outcome == rules.Affected
	acceptedOpens := o.accepted.Outcome == rules.Affected
	if o.accepted.IsNewerThan(s.Statement) && opens != acceptedOpens {
		return false
	}
	return o.cleared == opens
}

// propose adds the occurrence's scope to what e would decide of its finding.
// If e opens the finding in one scope and clears it in another, opening wins.
func (o *occurrence) propose(policy *rules.Policy, e rules.Evidence, s statement) {
	f := o.finding
	if earlier := f.Proposed; earlier != nil && earlier.EvidenceID == e.ID {
		opens := s.Outcome == rules.Affected
		earlierOpens := earlier.Outcome == rules.Affected
		if opens == earlierOpens && len(earlier.Scopes) > 0 {
			earlier.Scopes = append(earlier.Scopes, o.scope)
		}
		if opens == earlierOpens || earlierOpens {
			return
		}
	}

	f.Proposed = &rules.Triage{
		Package:    f.Package,
		IDs:        f.IDs,
		Outcome:    s.Outcome,
		Until:      policy.Expiry(e),
		Decided:    rules.Act{By: e.Submitted.By, At: e.Submitted.At, Reason: s.Reason},
		EvidenceID: e.ID,
	}
	if !s.everywhere {
		f.Proposed.Scopes = []string{o.scope}
	}
}
