package tools

import "regexp"

// Cues say how people ask for a tool in their own words. With them, the agent can answer without the model.
// They also decide which tools the model is offered.
//
// Most reads need only a topic and a few sure phrases:
//
//	Cues: tools.Cues{Topic: "the waivers", Sure: "waivers, what ... waived"},
//
// Now "waivers for PayFlow" and "what has been waived for PayFlow?" both call the tool. The agent fills in its
// product_id or assessment_id, and asks which product is meant if that argument is required and none is named.
// Any other required argument must come from a phrase or from Patterns.
//
// A write is never called by its cues. Its sure phrases are the verbs that ask for it, such as "waive".
// They tell the agent to offer the tool to the model, which can then propose it.
//
// Sure, Likely and Faint are lists of phrases, separated by commas. Letter case in the question and word endings
// do not count. A phrase is in lower case, and may have:
//
//	...                                  up to four other words
//	{product}, {service} or {evidence}   the name of one
//	=> name=value                        at its end: an argument for the call
type Cues struct {
	// Topic is what the tool tells. It completes the sentence "I took that as asking for…".
	Topic string
	// A Sure phrase is enough by itself. A Likely phrase usually is, if the tool has Examples.
	// A Faint phrase only helps to choose between two tools.
	Sure   string
	Likely string
	Faint  string
	// Examples are whole messages that ask for the tool, one to a line. They may have the names in braces.
	// The agent learns from them to recognise a question that has none of the phrases. Give a hundred or so, or none.
	Examples string
	// Patterns take arguments out of a question. Each named group fills the argument of that name.
	//   - A second group of the same name makes a second call.
	//   - A group whose name ends in _if_unknown does not match a word of any tool's phrases.
	//   - A group named _ is left to the agent, which looks for a product's name in it.
	//
	// A read that has Patterns and no Examples is called only when a pattern matches.
	Patterns []*regexp.Regexp
	// Searches marks a tool whose "query" argument is the question itself. Its result embeds [Found].
	Searches bool
	// Covers names the tools whose answers are mostly part of this tool's answer. That makes it the safer guess.
	Covers []string
	// Core marks the few tools that the model is always offered.
	Core bool
	// Purpose is set on the few tools that the agent needs for its own work. A new tool leaves it out.
	Purpose Purpose
}

// A Purpose lets the agent find a tool without knowing its name. At most one tool declares each purpose.
type Purpose int

// The purposes.
const (
	NoPurpose Purpose = iota
	// FindsNames finds the names of products, services and types of evidence in a question.
	FindsNames
	// ListsNames takes a question.Query, and returns the question.Names that its text may mention.
	ListsNames
	// ListsProducts is offered when a question needs a product and names none.
	ListsProducts
	// ShowsWorklist is offered to someone who asks for an approval and names no product.
	ShowsWorklist
	// ShowsHistory is the only tool that answers a question about the past.
	ShowsHistory

	// These three are offered to someone who asks for a change while the model is off.
	// ShowsReadiness also answers a question about the assessment of a product that has none.
	ShowsReadiness
	ShowsAssessment
	ShowsProduct

	// These three take a document's "name". The first two return a [DocumentResult], and the third takes "text".
	ReadsDocument
	ScansDocument
	EditsDocument
)

// ToolFor names the tool that declares a purpose. It returns "" if there is none.
func (g *Gate) ToolFor(purpose Purpose) string {
	all := g.Definitions()
	for i := range all {
		if all[i].Cues.Purpose == purpose || all[i].Purpose == purpose {
			return all[i].Name
		}
	}
	return ""
}

// A SearchResult tells the agent whether a search is worth showing. A result that embeds [Found] is one.
type SearchResult interface {
	IsClose() bool
}

// Found is the part that the results of all searches share.
type Found struct {
	Query string `json:"query"`
	// Close is true if the best match has most of the query's words.
	Close bool `json:"close"`
}

// IsClose implements [SearchResult].
func (f Found) IsClose() bool { return f.Close }

// A DocumentResult is a document's text, which the model can rewrite, or its scan, which the model can sum up.
type DocumentResult interface {
	ForModel() Document
}

// A Document is what the agent needs from a [DocumentResult].
type Document struct {
	Name string
	// EvidenceID is empty for a guide.
	EvidenceID string
	// Task tells the model what to do with Text. Text is empty if there is nothing to work on.
	Task, Text string
	// Length counts the characters of the whole document, of which Text may be only the start. It is 0 for a scan.
	Length int
}
