package sca

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// alertOwners tells the owners what blocks an assessment now and did not before, and reports whether there was any
// such news. The notice is held until every SBOM has been matched.
func alertOwners(c *tools.Context, before rules.Facts) (bool, error) {
	f, err := c.Assessment(before.Assessment.ID)
	if err != nil {
		return false, err
	}
	findings, err := noteNewBlockers(c, before, f)
	if err != nil {
		return false, err
	}
	if len(findings) > 0 {
		return true, tellOfFindings(c, f, findings)
	}

	toldOfRisk, err := c.NoteRisk(&f)
	if err != nil {
		return false, err
	}
	if !toldOfRisk {
		return false, nil
	}
	return false, c.HoldNotice(f.Product.ID, f.Product.Revision)
}

// tellOfFindings also says if they put a live version at risk, so that its owners do not hear that separately.
func tellOfFindings(c *tools.Context, f rules.Facts, findings []rules.Finding) error {
	event := newFindingsAppeared(f, findings)
	event.PutsAtRisk = f.Assessment.IsLive() && f.Assessment.RiskToldAt.IsZero()
	if event.PutsAtRisk {
		if err := c.SetRiskTold(f.Assessment.ID, c.Now); err != nil {
			return err
		}
	}

	act := rules.Act{By: tools.System("").Person, At: c.Now}
	if err := c.RecordEvent(&f, act, event); err != nil {
		return err
	}
	if err := c.NotifyOwners(f.Product); err != nil {
		return err
	}
	return c.HoldNotice(f.Product.ID, f.Product.Revision)
}

// noteNewBlockers returns the findings that have begun to block, and notes them so that none is ever returned twice.
func noteNewBlockers(c *tools.Context, before, after rules.Facts) ([]rules.Finding, error) {
	blockedBefore := rules.ByPackage(c.Policy.Blocking(before, c.Now))
	var findings []rules.Finding
	for _, found := range c.Policy.Blocking(after, c.Now) {
		if _, ok := blockedBefore.Find(found); ok {
			continue
		}
		isFirstAlert, err := c.NoteAlert(after, found)
		if err != nil {
			return nil, err
		}
		if isFirstAlert {
			findings = append(findings, found)
		}
	}
	return findings, nil
}

type findingsAppeared struct {
	Title string `json:"title"`
	// First names the most urgent of the Total findings.
	First      []string `json:"first"`
	Total      int      `json:"total"`
	PutsAtRisk bool     `json:"puts_at_risk,omitempty"`
}

func newFindingsAppeared(f rules.Facts, findings []rules.Finding) findingsAppeared {
	const named = 3
	slices.SortFunc(findings, rules.Finding.Compare)
	event := findingsAppeared{Title: tools.ProductVersionOf(f).Title(), Total: len(findings)}
	for _, found := range findings[:min(len(findings), named)] {
		event.First = append(event.First, found.ID()+" in "+found.Label())
	}
	return event
}

func (e findingsAppeared) Describe(tools.Tense) store.Event {
	what := "a new blocking vulnerability"
	if e.Total > 1 {
		what = fmt.Sprintf("%d new blocking vulnerabilities", e.Total)
	}
	summary := "found " + what + " in " + e.Title + ": " + strings.Join(e.First, ", ")
	if more := e.Total - len(e.First); more > 0 {
		summary += fmt.Sprintf(", %d more", more)
	}
	if e.PutsAtRisk {
		summary += ", which puts its sign-off at risk"
	}
	return store.Event{Action: "findings_appeared", Kind: store.EventFinding, Subject: rules.SBOMType, Summary: summary}
}
