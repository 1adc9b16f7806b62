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
func Proposals(c *tools.Context, f rules.Facts, vex rules.Evidence) ([]Finding, error) {
	sboms, err := countedSBOMs(c, f)
	if err != nil || len(sboms) == 0 {
		return []Finding{}, err
	}
	findings, err := findingsIn(c, f, sboms)
	if err != nil {
		return nil, err
	}
	if err := propose(c, f, sboms, []rules.Evidence{vex}, findings); err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Proposed == nil })
	slices.SortStableFunc(findings, blockingFirst)
	return findings, nil
}

func addProposals(c *tools.Context, f rules.Facts, sboms []submitted, findings []Finding) error {
	return propose(c, f, sboms, f.Assessment.Unreviewed(), findings)
}

// An occurrence is a finding in one scope, which is what a VEX statement can decide.
type occurrence struct {
	finding *Finding
	scope   string
	// target is the product, with the scope's newest SBOM that has the finding.
	target sbom.Target
	// settled means that the finding is cleared here by more than an accepted risk, which "affected" does not undo.
	settled bool
	// accepted is the newest statement on it of the VEX files that have been accepted.
	accepted sbom.Statement
}

// propose marks the findings whose standing the VEX files among the evidence would change.
func propose(c *tools.Context, f rules.Facts, sboms []submitted, evidence []rules.Evidence, findings []Finding) error {
	if !slices.ContainsFunc(evidence, func(e rules.Evidence) bool { return e.Type == rules.VEXType }) {
		return nil
	}
	occurrences, err := occurrencesOf(c, f, sboms, findings)
	if err != nil {
		return err
	}
	// A file that comes late does not undo a newer statement that has been accepted.
	for _, e := range f.Assessment.Evidence {
		if e.Review != rules.ReviewAccepted {
			continue
		}
		err := judge(c, e, occurrences, func(o *occurrence, s sbom.Statement, _ bool) {
			if s.Date.After(o.accepted.Date) {
				o.accepted = s
			}
		})
		if err != nil {
			return err
		}
	}
	for _, e := range evidence {
		err := judge(c, e, occurrences, func(o *occurrence, s sbom.Statement, everywhere bool) {
			opens := s.Outcome == rules.Affected
			overtaken := o.accepted.IsNewerThan(s) && opens != (o.accepted.Outcome == rules.Affected)
			if o.settled == opens && !overtaken {
				o.propose(c, e, s, everywhere)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// propose adds the occurrence's scope to what e would decide of its finding. To open it in one scope goes before
// clearing it in another.
func (o *occurrence) propose(c *tools.Context, e rules.Evidence, s sbom.Statement, everywhere bool) {
	f := o.finding
	if t := f.Proposed; t != nil && t.EvidenceID == e.ID {
		opens, opened := s.Outcome == rules.Affected, t.Outcome == rules.Affected
		if opens == opened && len(t.Scopes) > 0 {
			t.Scopes = append(t.Scopes, o.scope)
		}
		if opens == opened || opened {
			return
		}
	}
	f.Proposed = &rules.Triage{
		Package: f.Package, IDs: f.IDs, Outcome: s.Outcome, Until: c.Policy.Expiry(e),
		Decided: rules.Act{By: e.Submitted.By, At: e.Submitted.At, Reason: s.Reason}, EvidenceID: e.ID,
	}
	if !everywhere {
		f.Proposed.Scopes = []string{o.scope}
	}
}

// occurrencesOf gives each finding's occurrences together, and the findings in their order.
func occurrencesOf(c *tools.Context, f rules.Facts, sboms []submitted, findings []Finding) ([]occurrence, error) {
	triages, err := c.Triages(f.Product.ID)
	if err != nil {
		return nil, err
	}
	indexes := make([]rules.FindingIndex, len(sboms))
	for i, s := range sboms {
		own, err := c.Findings(s.Inventory)
		if err != nil {
			return nil, err
		}
		indexes[i] = rules.ByPackage(own)
	}
	var all []occurrence
	for n := range findings {
		seen := map[string]bool{}
		for i, s := range slices.Backward(sboms) {
			here, has := indexes[i].Find(findings[n].Finding)
			if !has || seen[s.Scope] {
				continue
			}
			seen[s.Scope], here.Scopes = true, []string{s.Scope}
			t := triages.On(here)
			all = append(all, occurrence{
				finding: &findings[n], scope: s.Scope, settled: t.Clears(c.Now) && t.Outcome != rules.Accepted,
				target: sbom.Target{
					Name: f.Product.Name, Version: f.Version.Name, RepositoryURL: f.Product.RepositoryURL,
					Subjects: []sbom.Subject{s.Subject},
				},
			})
		}
	}
	return all, nil
}

// judge calls decided for each occurrence that e speaks of, if it is a VEX file. everywhere
// means that the file says the same of the whole product, and so of any scope that comes to have the finding.
func judge(c *tools.Context, e rules.Evidence, all []occurrence, decided func(o *occurrence, s sbom.Statement, everywhere bool)) error {
	if e.Type != rules.VEXType {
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
	for len(all) > 0 {
		f := all[0].finding
		end := slices.IndexFunc(all, func(o occurrence) bool { return o.finding != f })
		if end < 0 {
			end = len(all)
		}
		own, about := all[:end], index.About(f.Finding)
		all = all[end:]
		everywhere := holdsEverywhere(own, about)
		for i := range own {
			if s, found := own[i].target.Judge(about, f.Finding); found {
				decided(&own[i], s, everywhere)
			}
		}
	}
	return nil
}

// holdsEverywhere reports whether the statements decide one finding without naming any SBOM's subject, and alike in all its scopes.
func holdsEverywhere(occurrences []occurrence, statements []sbom.Statement) bool {
	f, product := occurrences[0].finding.Finding, occurrences[0].target
	product.Subjects = nil
	general, found := product.Judge(statements, f)
	return found && !slices.ContainsFunc(occurrences, func(o occurrence) bool {
		s, found := o.target.Judge(statements, f)
		return !found || s.Outcome != general.Outcome
	})
}
