package agent

import (
	"slices"
	"strings"

	"prodsec/tools"
)

// hasNothingToAdd reports whether the loop can end without the model's words, after a round of calls.
// Code shows what a proposal would change. A model that only repeats itself, or cannot fix a call, adds nothing.
func (l *loop) hasNothingToAdd(allRepeats bool) bool {
	return len(l.answer.Pending) > 0 ||
		allRepeats && l.hasResult() ||
		l.writeIsRefused(allRepeats) ||
		l.isStuck()
}

// isStuck reports whether one tool has refused the model's last two tries.
// The refusal's card then tells the person more than a third try would.
func (l *loop) isStuck() bool {
	calls := l.answer.Calls
	if len(calls) < 2 || l.emptyRounds < 2 {
		return false
	}
	previous, last := calls[len(calls)-2], calls[len(calls)-1]
	return previous.Tool == last.Tool && refused(previous) && refused(last)
}

// writeIsRefused reports whether the last call was a write whose refusal is the answer. That is so if the model
// has only repeated the call, or if it could avoid the refusal only by changing what the person asked for.
func (l *loop) writeIsRefused(allRepeats bool) bool {
	if len(l.answer.Calls) == 0 {
		return false
	}
	last := l.answer.Calls[len(l.answer.Calls)-1]
	r := last.Refusal
	if r == nil || !l.spec(last.Tool).Writes() {
		return false
	}

	switch {
	case allRepeats:
		return true
	case r.Code == tools.Conflict:
		return l.plan.intent == writing
	case r.Code == tools.Invalid && len(r.Choices) == 0:
		// The person gave the number or date that was refused.
		value := last.Strings()[r.Field]
		return strings.ContainsAny(value, "0123456789") && l.mentions(value)
	default:
		return false
	}
}

// plannerHasAnswered reports whether the planner's calls are the only ones, and their cards are an answer.
// A document's card is not: the document is only what the question is about.
func (l *loop) plannerHasAnswered() bool {
	onlyPrefetched := len(l.prefetched) > 0 && len(l.answer.Calls) == len(l.prefetched)
	hasDocument := slices.ContainsFunc(l.prefetched, func(call tools.Call) bool {
		return l.hasPurpose(call.Tool, tools.ReadsDocument) || l.hasPurpose(call.Tool, tools.ScansDocument)
	})
	return onlyPrefetched && l.hasResult() && !hasDocument
}
