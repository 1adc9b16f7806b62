// Package findings has the tools for what scanners and testers find: to add it, list it, and decide on it.
//
// Findings are restricted to a product's owners and to reviewers. Whether they block is the evaluator's decision.
package findings

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		listFindings, getFinding, addFinding, importFindings, reportFixed, decideFinding,
		addResults, placeResults,
	}
}
