package eval

import (
	"context"
	"maps"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
)

// searches are the tools whose query is free text.
var searches = []string{"search_controls", "search_documents"}

// productCardTools draw one card. Each leads with its own part, and has the others behind buttons.
var productCardTools = []string{
	"check_assessment_readiness", "get_product_info", "get_assessment", "get_assessment_status", "get_blockers",
	"get_evidence_status",
}

func drawsProductCard(tool string) bool { return slices.Contains(productCardTools, tool) }

// An expectation is a step, with the call of its first tool.
type expectation struct {
	Step
	// call has been made if it is a read.
	call      tools.Call
	arguments arguments
}

func (j judge) expect(ctx context.Context, q Question, step Step) expectation {
	request := step.request(j.today)
	if name := j.productArgument(request.Tool); name != "" && step.About != "" {
		request = request.With(name, step.About)
	}
	searchesForQuestion := slices.Contains(searches, request.Tool) && step.Arguments["query"] == nil
	if searchesForQuestion {
		request = request.With("query", q.Ask)
	}

	e := expectation{Step: step, call: tools.Call{Request: request}}
	if !j.writes(request.Tool) {
		e.call = j.read(ctx, request)
	}
	e.arguments = j.normalise(e.call)
	if searchesForQuestion {
		delete(e.arguments, "query")
	}
	if step.About != "" {
		e.arguments[productKey] = step.About
	}
	return e
}

// productArgument names the argument in which a tool takes a product, or returns "".
func (j judge) productArgument(tool string) string {
	for _, name := range productArguments {
		if j.takes(tool, name) {
			return name
		}
	}
	return ""
}

func (j judge) takes(tool, argument string) bool {
	definition, exists := j.gate.Lookup(tool)
	return exists && definition.InputSchema().Properties[argument] != nil
}

// drawsProductOf reports whether a call draws the card of the step's product and version.
func (j judge) drawsProductOf(e expectation, call tools.Call) bool {
	if call.Refusal != nil || !drawsProductCard(call.Tool) {
		return false
	}
	given := j.normalise(call)
	version := e.arguments["version"]
	if j.writes(e.call.Tool) {
		version = "" // a write's version is the one that it would start
	}
	return given[productKey] == e.About && given["version"] == version
}

// answers reports whether a read that has been made is a right answer to the step.
func (j judge) answers(ctx context.Context, e expectation, call tools.Call) bool {
	if !slices.Contains(e.Tools, call.Tool) || !showsData(call) && !refusesRightly(call) {
		return false
	}
	switch j.compare(e, call) {
	case same:
		return true
	case lacksSome:
		return false // a dropped filter is wrong, even if it happens to remove nothing
	default:
		return isSameResult(e.call, call) || j.isSameList(ctx, e.call, call)
	}
}

// refusesRightly is true of a refusal that is itself an answer, such as "Billing has no assessment".
func refusesRightly(call tools.Call) bool {
	if call.Refusal == nil {
		return false
	}
	return call.Refusal.Code == tools.NotFound || call.Refusal.Code == tools.Conflict
}

// fitOfWrite compares a proposal or a form with the step.
func (j judge) fitOfWrite(e expectation, request card.Request) fit {
	if !j.writes(request.Tool) || !slices.Contains(e.Tools, request.Tool) {
		return differs
	}
	return j.compare(e, tools.Call{Request: request})
}

// compare compares the arguments of a call of a listed tool with the expected ones.
func (j judge) compare(e expectation, call tools.Call) fit {
	wanted := maps.Clone(e.arguments)
	given := j.normalise(call)
	if j.productArgument(call.Tool) == "" {
		delete(wanted, productKey)
	}
	if !j.scoresArguments {
		return fitOf(wanted.onlyProduct(), given.onlyProduct())
	}

	isSearch := slices.Contains(searches, e.call.Tool) || slices.Contains(searches, call.Tool)
	if isSearch && j.takes(call.Tool, "query") {
		if given["query"] == "" || !strings.Contains(given["query"], wanted["query"]) {
			return differs
		}
		delete(wanted, "query")
		delete(given, "query")
	}

	// A document's name cannot be compared with a search's words, so the results must have something in common.
	hadOwnWanted := j.dropOwnSubject(wanted, e.call.Tool, call.Tool)
	hadOwnGiven := j.dropOwnSubject(given, call.Tool, e.call.Tool)
	if (hadOwnWanted || hadOwnGiven) && areDisjoint(e.call, call) {
		return differs
	}

	j.spellOutFilters(wanted, given, e.call.Tool, call.Tool)
	return fitOf(wanted, given)
}

// dropOwnSubject drops the arguments that a tool requires and the other does not take. It reports whether any exist.
func (j judge) dropOwnSubject(a arguments, tool, other string) (exists bool) {
	definition, _ := j.gate.Lookup(tool)
	for _, name := range definition.InputSchema().Required {
		if !j.takes(other, name) && !slices.Contains(productArguments, name) {
			delete(a, name)
			exists = true
		}
	}
	return exists
}

// An impliedFilter is one that a tool always applies, and that other tools take as an argument.
type impliedFilter struct{ argument, key, value string }

var impliedFilters = map[string]impliedFilter{
	"list_blockers": {argument: "blocked", key: "blocked", value: "true"},
	"list_gaps":     {argument: "status", key: negated + "status", value: "implemented"},
	"get_worklist":  {argument: "owner", key: "owner", value: "me"},
}

// spellOutFilters makes list_blockers equal to a list of blocked products, and not to a list of all.
// So too list_gaps and get_worklist.
func (j judge) spellOutFilters(wanted, given arguments, expectedTool, calledTool string) {
	if f, ok := impliedFilters[expectedTool]; ok && j.takes(calledTool, f.argument) && wanted[f.key] == "" {
		wanted[f.key] = f.value
	}
	for _, a := range []arguments{wanted, given} {
		if f, ok := impliedFilters[calledTool]; ok {
			a.dropIf(f.key, f.value)
		}
		if a["waiting_on"] != "" {
			a.dropIf("blocked", "true")
		}
	}
}
