package rules

import (
	"fmt"
	"slices"
)

// Coverage says how much of the accepted SBOMs was assessed. It is only counts, so it is not restricted.
type Coverage struct {
	// Listed and Assessed count the components of the SBOMs that are files.
	// Unread counts the SBOMs that are links or texts.
	Listed   int `json:"listed"`
	Assessed int `json:"assessed"`
	Unread   int `json:"unread_sboms,omitempty"`
	// Short means that one of the SBOMs does not meet what the policy asks of a required SBOM.
	Short bool `json:"short,omitempty"`
}

// Gap says what was not assessed, as in "3 of 10 SBOM components were not assessed". It is empty if all was.
func (c Coverage) Gap() string {
	var components, unread string
	switch left := c.Listed - c.Assessed; {
	case left == 1:
		components = fmt.Sprintf("1 of %d SBOM components was not assessed", c.Listed)
	case left > 1:
		components = fmt.Sprintf("%d of %d SBOM components were not assessed", left, c.Listed)
	}
	switch {
	case c.Unread == 1:
		unread = "1 SBOM is not a file, so nothing in it was assessed"
	case c.Unread > 1:
		unread = fmt.Sprintf("%d SBOMs are not files, so nothing in them was assessed", c.Unread)
	}
	if components != "" && unread != "" {
		return components + ", and " + unread
	}
	return components + unread
}

// A Shortfall is why a scan is not enough for a sign-off. It names no component and no ecosystem.
type Shortfall struct {
	Problem, Remedy string
	WaitingOn       Party
}

// Shortfall returns what is wrong with the scan of a required SBOM, and whether the rule finds anything wrong.
// The scan is nil for an SBOM that is not a file.
func (r FindingRule) Shortfall(s *Scan) (Shortfall, bool) {
	switch {
	case !r.RequireScan:
		return Shortfall{}, false
	case s == nil:
		return Shortfall{
			Problem:   "not scanned, since it was not submitted as a file",
			Remedy:    "submit the file, or request a waiver",
			WaitingOn: Team,
		}, true
	case s.Assessed == 0 && len(s.Uncovered) > 0:
		return needsAdvisories("not scanned, since none of its components has advisories"), true
	case s.Assessed == 0:
		return needsBetterSBOM("not scanned, since none of its components could be assessed"), true
	case !r.RequireCoverage:
		return Shortfall{}, false
	case len(s.Uncovered) > 0:
		return needsAdvisories(s.assessedText() + ", and a whole ecosystem in it has no advisories"), true
	case 2*s.Assessed <= s.Listed:
		return needsBetterSBOM("only " + s.assessedText()), true
	default:
		return Shortfall{}, false
	}
}

func needsAdvisories(problem string) Shortfall {
	const remedy = "an admin can load advisories; if none are published, the team can request a waiver"
	return Shortfall{Problem: problem, Remedy: remedy, WaitingOn: Security}
}

func needsBetterSBOM(problem string) Shortfall {
	const remedy = "submit one with package URLs and exact versions, or request a waiver"
	return Shortfall{Problem: problem, Remedy: remedy, WaitingOn: Team}
}

func (s Scan) assessedText() string {
	return fmt.Sprintf("%d of its %d components could be assessed", s.Assessed, s.Listed)
}

// ScanOf returns nil for evidence that was not read as an SBOM, or does not count.
func (a *Assessment) ScanOf(evidenceID string) *Scan {
	i := slices.IndexFunc(a.Scans, func(s Scan) bool { return s.EvidenceID == evidenceID })
	if i < 0 {
		return nil
	}
	return &a.Scans[i]
}

// coverage returns nil if no SBOM is accepted.
func (e *evaluation) coverage() *Coverage {
	var c *Coverage
	for _, s := range e.sboms {
		if s.State != EvidenceAccepted {
			continue
		}
		if c == nil {
			c = &Coverage{}
		}
		scan := e.assessment.ScanOf(s.Item.ID)
		if scan == nil {
			c.Unread++
			continue
		}
		c.Listed += scan.Listed
		c.Assessed += scan.Assessed
	}
	return c
}

// checkScopes checks each SBOM scope for sign-off, once the SBOM requirement is met for READY.
// Like any requirement, the SBOM gets one blocker: the first that no waiver excuses.
func (e *evaluation) checkScopes(required Requirement) {
	type fault struct {
		required Requirement
		blocker  Blocker
	}
	// Only having an SBOM can be unwaivable. The team often cannot control whether advisories cover it.
	scanned := Requirement{Name: SBOMType, Rules: findingRules}
	var faults, awaiting []fault
	for _, s := range e.sboms {
		check := EvidenceCheck{State: s.State, Item: s.Item}
		switch s.State {
		case EvidenceAccepted:
			if b, short := e.scanBlocker(s); short {
				e.verdict.Coverage.Short = true
				faults = append(faults, fault{scanned, b})
			}
		case EvidenceAwaiting:
			awaiting = append(awaiting, fault{required, e.evidenceBlocker(check)})
		default:
			faults = append(faults, fault{required, e.evidenceBlocker(check)})
		}
	}

	for _, f := range append(faults, awaiting...) {
		waiver := e.blockUnlessWaived(f.required, e.policy.Title(SBOMType), f.blocker)
		if waiver == nil {
			return
		}
		e.verdict.ScanWaiver = waiver
	}
}

// scanBlocker returns the blocker for an accepted SBOM whose scan is not enough, and whether there is one.
func (e *evaluation) scanBlocker(s SBOMScopeState) (Blocker, bool) {
	shortfall, short := e.policy.Findings.Shortfall(e.assessment.ScanOf(s.Item.ID))
	if !short {
		return Blocker{}, false
	}

	b := Blocker{
		Kind:      BlockNotScanned,
		Text:      e.sbomTitle(s.Item) + ": " + shortfall.Problem,
		WaitingOn: shortfall.WaitingOn,
		Since:     s.Item.Reviewed.At,
	}
	if !e.assessment.Status.Open() {
		return b, true
	}

	for _, other := range e.assessment.Unreviewed() {
		isNewer := !other.Submitted.At.Before(s.Item.Submitted.At)
		if isNewer && other.File.ID != "" && other.supersedes(*s.Item) {
			b.Text += "; a newer one awaits review"
			b.WaitingOn = Security
			b.Since = other.Submitted.At
			return b, true
		}
	}
	if e.waivers(SBOMType).pending == nil {
		b.Text += " (" + shortfall.Remedy + ")"
	}
	return b, true
}
