// Package intake checks a product's answers against what its team has sent.
// It suggests answers, asks about those that are contradicted, and lets a reviewer dismiss a contradiction.
package intake

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{suggestAnswers, dismissContradiction, placeIntake, suggestFromFile, readClues, askTeams}
}
