package review

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// maxReplacedShown is how many of the SBOMs that would be replaced a card names.
const maxReplacedShown = 3

// SBOMText gives an SBOM's scope, how much of it was assessed, and what accepting it would change.
func SBOMText(scope string, sbom SBOM) card.Text {
	var text card.Text
	if scope != "" {
		text = append(text, card.Plain("Scope "), card.Code(scan.ScopeName(scope)), card.Plain(". "))
	}
	switch {
	case sbom.Shortfall != "":
		text = append(text, card.Strong("Not enough for a sign-off: "+sbom.Shortfall+"."), card.Plain(" "))
	case sbom.Components > 0:
		text = append(text, card.Plain(scan.AssessedShare(sbom.Assessed, sbom.Components)+" "))
	}
	if sbom.Accepting != nil {
		text = append(text, acceptingText(*sbom.Accepting)...)
	}
	return text
}

func acceptingText(e Effect) card.Text {
	if len(e.Replaces) == 0 {
		text := "Accepting it replaces no SBOM"
		if len(e.OtherScopes) > 0 {
			text += ", and adds to " + scan.ScopeNames(e.OtherScopes)
		}
		return card.Text{card.Plain(text + "." + remainingText(e))}
	}

	replaces := "Accepting it replaces " + replacedNames(e.Replaces) + ". "
	if e.GoingTotal == 0 {
		return card.Text{card.Plain(replaces + "No blocking finding would go." + remainingText(e))}
	}
	return card.Text{card.Plain(replaces), card.Strong(removedText(e) + "."), card.Plain(remainingText(e))}
}

// replacedNames names the newest of the SBOMs, and counts the rest.
func replacedNames(replaced []scan.Source) string {
	var names []string
	for _, source := range slices.Backward(replaced) {
		if len(names) == maxReplacedShown {
			break
		}
		name := source.EvidenceID
		if source.File != "" {
			name += " (" + card.Clip(source.File, 60) + ")"
		}
		names = append(names, name)
	}
	return card.AndMore(names, len(replaced))
}

func removedText(e Effect) string {
	names := tools.Convert(e.Going, func(f rules.Finding) string { return f.ID() + " in " + card.Clip(f.Label(), 80) })
	return card.Count(e.GoingTotal, "blocking finding") + " would go: " + card.AndMore(names, e.GoingTotal)
}

func remainingText(e Effect) string {
	if e.Remaining == 0 {
		return ""
	}
	return " " + card.Count(e.Remaining, "finding") + " would still block sign-off."
}

// RetireScope returns the button that takes an SBOM's scope out of the verdict.
// It returns no button for other evidence, or if the product has only one scope.
func (b Buttons) RetireScope(s Submission) []card.Action {
	if s.SBOM == nil || s.SBOM.Retiring == nil {
		return nil
	}
	topic := "Scope " + scan.ScopeName(s.Scope)
	if effect := *s.SBOM.Retiring; effect.GoingTotal > 0 {
		topic += " (" + card.Clip(removedText(effect), 200) + ")"
	}
	return []card.Action{b.ReviewEvidence("Retire the scope", "retire", s).WithForm("retire", topic)}
}

// LeftOutWarning names in a sentence the scopes from [ScopesLeftOut]. It returns "" if there are none.
func LeftOutWarning(scopes []string) string {
	if len(scopes) == 0 {
		return ""
	}
	return "The last version also had an SBOM for " + scan.ScopeNames(scopes) + "."
}
