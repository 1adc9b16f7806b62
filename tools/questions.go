package tools

import "prodsec/tools/question"

// A Question is one kind of thing that people ask of a tool in their own words. With it, the agent can answer with the
// model off. A read is called. A write is never called: its form is offered, filled in.
//
// Most reads about one product need only a topic and examples:
//
//	Questions: []tools.Question{{Topic: "the waivers", Examples: waiverExamples}},
//
// The agent fills in product_id or assessment_id, and a read's version.
type Question struct {
	// Topic labels the button that offers the call, as in "the blockers" or "request a waiver".
	// Conversations are stored with it, so a new topic ends their follow-ups.
	Topic string
	// Examples are whole messages, one to a line, from which the router learns. Give at least forty, in varied words.
	// In place of a value, write {product}, {version}, {person}, {service}, {evidence}, {answer}, {type},
	// {environment}, {date}, {framework}, {family}, {team}, {control}, {vulnerability}, {finding}, {document}
	// or {url}.
	// In place of free text, write {name}, {package}, {topic} or {reason}.
	Examples string
	// Fill takes the values that the tool can use, and returns its other arguments, as a struct or as card.Args.
	// If it leaves a value, the tool does not answer. Empty texts are left out of the call.
	Fill func(*question.Question) any
	// Group, if set, is shared by the tools that answer much the same questions.
	// Doubt about which of them is meant does not keep the router from answering.
	Group Group
	// Searches marks a tool whose query is the question itself. Its result embeds [Found].
	Searches bool
	// ProductOr names the argument of a read that can take the product's place. A question must give one of the two.
	ProductOr string

	// Form names the form of a write, and Reply, if set, is the sentence above its button.
	Form, Reply string
	// NewProduct is set if the form is about no registered product.
	NewProduct bool
	// ProductOptional is set if the form can do without a product.
	ProductOptional bool
}

// A Group is a set of tools that answer much the same questions.
type Group string

// The groups.
const (
	AboutProduct     Group = "about a product"
	ListsOfProducts  Group = "lists of products"
	ListsOfControls  Group = "lists of controls"
	ChangesToProduct Group = "changes to a product"
	Registration     Group = "registration"
)
