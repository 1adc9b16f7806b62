package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const repeated = "You have already made this call. Answer with what you have."

// runCalls answers each call in order, since order is all that pairs them for most models.
// It reports whether they were all repeats.
func (c *conversation) runCalls(ctx context.Context, reply api.Message) (repeats bool) {
	reply.Content = "" // some templates drop the calls of a message that also has words
	c.messages = append(c.messages, reply)
	// These calls were all written before the model saw any of their results.
	seen := slices.Clone(c.answer.Calls)
	repeats = true
	for _, asked := range reply.ToolCalls {
		result := c.runCall(ctx, asked.Function, seen)
		repeats = repeats && result == repeated
		c.report(asked, result)
	}
	if c.fruitless++; slices.ContainsFunc(c.answer.Calls[len(seen):], func(call tools.Call) bool { return call.Refusal == nil }) {
		c.fruitless = 0
	}
	c.wrapUp = c.wrapUp || repeats
	return repeats
}

// isStuck reports whether one tool has refused the model's last two tries. The refusal's card then tells the person more than a third would.
func (c *conversation) isStuck() bool {
	last := c.answer.Calls[max(0, len(c.answer.Calls)-2):]
	return len(last) == 2 && last[0].Tool == last[1].Tool && last[0].Refusal != nil && last[1].Refusal != nil && c.fruitless >= 2
}

// changeIsRefused reports whether the last call was a write whose refusal is the answer, because
// the model has only repeated it or could get past it only by changing what the person asked for.
func (c *conversation) changeIsRefused(repeats bool) bool {
	if len(c.answer.Calls) == 0 {
		return false
	}
	last := c.answer.Calls[len(c.answer.Calls)-1]
	r := last.Refusal
	if r == nil || !c.spec(last.Tool).Writes() {
		return false
	}
	value := last.Strings()[r.Field]
	isTheirFigure := r.Code == tools.Invalid && len(r.Choices) == 0 && strings.ContainsAny(value, "0123456789") && c.mentions(value)
	return repeats || isTheirFigure || r.Code == tools.Conflict && c.plan.intent == writing
}

// report gives the model as much of a result as there is room for.
func (c *conversation) report(asked api.ToolCall, result string) {
	result = defuse(result)
	most := maxResultBytes
	if asked.Function.Name == "read_document" {
		most = maxDocumentBytes
	}
	if room := max(min(most, resultBudget-c.spent), 200); len(result) > room {
		result = strings.ToValidUTF8(result[:room], "") + " [cut short; the person sees more of it]"
	}
	c.spent += len(result)
	c.messages = append(c.messages, api.Message{Role: "tool", ToolName: asked.Function.Name, ToolCallID: asked.ID, Content: result})
}

func (c *conversation) runCall(ctx context.Context, asked api.ToolCallFunction, seen []tools.Call) string {
	if c.calls++; c.calls > c.agent.Limits.Calls || len(c.answer.Pending) >= maxPending {
		return "Error: no more calls are allowed. Answer with what you have."
	}
	// A tool that the asker may not use is still sent on: the gate refuses it, and keeps a record.
	arguments := asked.Arguments.ToMap()
	tool, usable := c.catalog.find(asked.Name)
	if usable {
		arguments = repair(tool.full, arguments)
	}
	d := c.newDraft(asked.Name, tool, arguments)
	request := d.lean
	proposed := slices.ContainsFunc(c.answer.Pending, func(p store.Proposal) bool {
		return slices.ContainsFunc([]card.Request{d.lean, d.whole}, card.Request{Tool: p.Tool, Arguments: p.Arguments}.Equal)
	})
	if i := slices.IndexFunc(c.planned, func(made tools.Call) bool { return made.Equal(request) }); i >= 0 {
		c.planned = slices.Delete(c.planned, i, i+1)
		return "The result is above."
	}
	if proposed || c.hasCalled(request) {
		return repeated
	}
	if id := c.inventedID(request); id != "" && tool.Server == "" {
		return "Error: nobody asked about " + id + ". Use the id or the name that is given with the question."
	}
	if c.plan.forbids && tool.Writes() {
		return "Error: the person said not to make a change. Answer in words."
	}

	caller := c.asker.Within(tools.Read | tools.Write)
	caller.Caution = tools.ProposeWrites
	if slices.ContainsFunc(seen, func(made tools.Call) bool {
		return made.Private() && c.spec(made.Tool).Server != c.spec(asked.Name).Server
	}) {
		caller.Caution = tools.ProposeOutside
	}
	call := c.send(tools.WithCaller(ctx, caller), d)
	if call.Proposal != nil {
		c.answer.Pending = append(c.answer.Pending, *call.Proposal)
		return "Proposed. The person will be asked to confirm it."
	}
	call.Mistake = c.isSlip(call)
	if tool.Writes() && call.Refusal != nil {
		call.Refusal = choicesInWords(*call.Refusal)
	}
	c.keep(call)
	return outcome(call)
}

// choicesInWords keeps a refusal's choices from becoming buttons. A click on one would make
// the model's write as the person's own, with no preview, even if it is an approval.
func choicesInWords(r tools.Refusal) *tools.Refusal {
	for _, choice := range r.Choices {
		r.Details = append(r.Details, "Did you mean "+choice.Name+" ("+choice.ID+")?")
	}
	r.Choices = nil
	return &r
}

func (c *conversation) isSlip(call tools.Call) bool {
	switch r := call.Refusal; {
	case r == nil, r.Code == tools.Forbidden, r.Code == tools.Unavailable:
		return false
	case r.Code == tools.NotFound:
		sought := call.Strings()[r.Field]
		return sought == "" || !c.mentions(sought)
	default:
		return true
	}
}

// inventedID returns an id in the request that the model cannot have read anywhere, if the question
// says what it is about. Such an id is often some other product's, so the tool would not refuse it.
func (c *conversation) inventedID(r card.Request) string {
	var refs struct {
		tools.ProductRef
		tools.AssessmentRef
	}
	_ = json.Unmarshal(r.Arguments, &refs) // the gate will say what is wrong with them
	id := strings.ToUpper(cmp.Or(refs.ProductID, refs.AssessmentID))
	named := len(c.plan.subjects) > 0 || c.namesAStranger() || c.plan.intent == writing && c.catalog.hasStrangeName(c.sentence.tokens)
	if !named || c.plan.doubtful || idPattern.FindString(id) != id {
		return ""
	}
	known := []string{c.briefing(c.plan), c.evidence()}
	for _, s := range c.plan.subjects {
		known = append(known, s.Ref)
		for _, p := range s.Products {
			known = append(known, p.ProductID, p.AssessmentID, p.ProductName)
		}
	}
	if strings.Contains(strings.ToUpper(strings.Join(known, " ")), id) {
		return ""
	}
	return id
}

// callMeaning makes a call, and again with the product that was meant if the model passed on part of its name.
func (c *conversation) callMeaning(ctx context.Context, request card.Request) tools.Call {
	call := c.agent.CallOverMCP(ctx, request)
	if r := call.Refusal; r != nil && r.Code == tools.NotFound {
		if choice, ok := c.meant(r.Choices); ok {
			return c.agent.CallOverMCP(ctx, request.With(r.Field, choice))
		}
	}
	return call
}

// meant returns the one choice that the question itself names.
func (c *conversation) meant(choices []tools.Choice) (id string, ok bool) {
	named := slices.DeleteFunc(slices.Clone(choices), func(choice tools.Choice) bool {
		return !choice.Partial || !slices.ContainsFunc(c.plan.subjects, func(s subject) bool { return s.ref() == choice.ID })
	})
	if len(named) != 1 || c.plan.doubtful {
		return "", false
	}
	return named[0].ID, true
}
