package review

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// SBOMText says what a reviewer should know of an SBOM: its scope, how much was assessed, and what accepting it would do.
func SBOMText(scope string, r SBOM) card.Text {
	var text card.Text
	if scope != "" {
		text = append(text, card.Plain("Scope "), card.Code(scan.ScopeName(scope)), card.Plain(". "))
	}
	switch {
	case r.Shortfall != "":
		text = append(text, card.Strong("Not enough for a sign-off: "+r.Shortfall+"."), card.Plain(" "))
	case r.Components > 0:
		text = append(text, card.Plain(scan.AssessedShare(r.Assessed, r.Components)+" "))
	}
	if r.Accepting != nil {
		text = append(text, acceptingText(*r.Accepting)...)
	}
	return text
}

func acceptingText(e Effect) card.Text {
	if len(e.Replaces) == 0 && len(e.OtherScopes) > 0 {
		return card.Text{card.Plain("Accepting it replaces no SBOM, and adds to " + scan.ScopeNames(e.OtherScopes) + "." + stillBlocking(e))}
	}
	if len(e.Replaces) == 0 {
		return card.Text{card.Plain("Accepting it replaces no SBOM." + stillBlocking(e))}
	}
	newestFirst := slices.Clone(e.Replaces)
	slices.Reverse(newestFirst)
	names := tools.Convert(newestFirst[:min(len(newestFirst), 3)], func(s scan.Source) string {
		if s.File == "" {
			return s.EvidenceID
		}
		return s.EvidenceID + " (" + card.Clip(s.File, 60) + ")"
	})
	replaces := "Accepting it replaces " + card.AndMore(names, len(e.Replaces)) + ". "
	if e.GoingTotal == 0 {
		return card.Text{card.Plain(replaces + "No blocking finding would go." + stillBlocking(e))}
	}
	return card.Text{card.Plain(replaces), card.Strong(going(e)), card.Plain(stillBlocking(e))}
}

func going(e Effect) string {
	names := tools.Convert(e.Going, func(f rules.Finding) string { return f.ID() + " in " + card.Clip(f.Label(), 80) })
	return card.Count(e.GoingTotal, "blocking finding") + " would go: " + card.AndMore(names, e.GoingTotal) + "."
}

func stillBlocking(e Effect) string {
	if e.Remaining == 0 {
		return ""
	}
	return " " + card.Count(e.Remaining, "finding") + " would still block sign-off."
}

// RetireScope gives the button that takes an SBOM's scope out of the verdict, where the product has others.
func (d Buttons) RetireScope(s Submission) []card.Action {
	if s.SBOM == nil || s.SBOM.Retiring == nil {
		return nil
	}
	topic := "Scope " + scan.ScopeName(s.Scope)
	if e := *s.SBOM.Retiring; e.GoingTotal > 0 {
		topic += " (" + card.Clip(strings.TrimSuffix(going(e), "."), 200) + ")"
	}
	return []card.Action{d.ReviewEvidence("Retire the scope", "retire", s).WithForm("retire", topic)}
}

// LeftOutWarning warns of the scopes that this version lacks, as a sentence, or is empty.
func LeftOutWarning(scopes []string) string {
	if len(scopes) == 0 {
		return ""
	}
	return "The last version also had an SBOM for " + scan.ScopeNames(scopes) + "."
}
