package tools

import (
	"regexp"
)

// Cues are how people ask for a tool. The agent's planner goes by them, and they
// decide which tools the model is offered.
//
// Each list is phrases separated by commas. In a phrase, "..." skips up to four
// words; {product}, {service} and {evidence} stand for the name of one; and a
// trailing "=> name=value" gives an argument. Word endings do not count.
type Cues struct {
	// Topic is what the tool tells, as in "the blockers".
	Topic string
	// Sure phrases are enough by themselves, Likely ones usually are, and Faint ones only tip the balance.
	Sure   string
	Likely string
	Faint  string
	// Examples are whole messages that ask for the tool, one to a line, with the same
	// placeholders. They guide the planner's guess when the phrases do not explain every word.
	Examples string
	// Patterns pick arguments out of a question, each by a group of that name. A second group of
	// one name makes a second call. A name that ends in _if_unknown takes no word that the planner
	// knows, and a group named _ is left to the planner, as a product's name must be. A read
	// that has no Examples is planned only through its patterns.
	Patterns []*regexp.Regexp
	// Searches marks a tool whose query is the question itself, and whose result has a [Found].
	Searches bool
	// Covers names the tools whose answers are mostly in this one's, which makes it the safer guess.
	Covers []string
	// Core marks the few tools that the model is always offered.
	Core bool
}

// Found is the part of a search's result by which the planner knows whether it is worth showing.
type Found struct {
	Query string `json:"query"`
	// Close means that the best match has most of the query's words.
	Close bool `json:"close"`
}
