// Package documents has the tools for the team's guides, and for evidence that has text.
//
// Every member may read a guide. Evidence is for its product's owners and for reviewers,
// and nobody else can learn from a search or a name what evidence there is.
// No result holds a document's secrets or hidden characters.
//
// The tools declare [tools.Members], so that a guide can be shown in a channel. A tool must therefore reach
// documents only through Ref.load or Selection.shelves, which keep all that concerns evidence for the caller alone.
package documents

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{searchDocuments, listDocuments, readDocument, scanDocument, editDocument, addGuide}
}
