// Package comment has the conversations between a product's team and security.
//
// A conversation begins with a question, which makes it the other party's turn. That party's next comment is the
// answer, and ends the turn. No comment changes a verdict, so this package does not finish an edit.
package comment

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{addComment, listComments, closeQuestion, getAudience, getMessage}
}

// Checks returns the subject's periodic checks.
func Checks() []tools.PeriodicCheck {
	return []tools.PeriodicCheck{{Does: "remind teams of questions", NeedsSlack: true, Run: Remind}}
}
