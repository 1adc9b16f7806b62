package agent

import (
	"slices"
	"strings"
	"time"

	"prodsec/agent/route"
	"prodsec/tools"
	"prodsec/tools/card"
)

// keep decides what becomes of a call. A read is held. The refusal of anything else is shown at once.
// A refusal that the model caused is only for the model to see.
func (l *loop) keep(call tools.Call) {
	switch {
	case l.isMistake(call):
	case l.spec(call.Tool).Class != tools.Read || !l.mayUse(call.Tool):
		call.Refusal = withChoicesAsText(*call.Refusal)
		l.addCall(call)
	default:
		l.held = append(l.held, call)
	}
}

// isMistake reports whether the model, and not the person, caused a call's refusal.
// If the person did, the model could avoid the refusal only by changing what they asked for.
func (l *loop) isMistake(call tools.Call) bool {
	if succeeded(call) {
		return false
	}
	value := call.Strings()[call.Refusal.Field]
	isTheirs := value != "" && quotes(l.Text, value)
	switch call.Refusal.Code {
	case tools.Forbidden, tools.Unavailable:
		return false
	case tools.Conflict:
		return l.plan.Outcome != route.Change
	case tools.NotFound:
		return !isTheirs
	default:
		return !isTheirs || !strings.ContainsAny(value, "0123456789")
	}
}

// withChoicesAsText keeps a refusal's choices from becoming buttons. A click on one would make
// the model's write as the person's own, with no preview, even if it is an approval.
func withChoicesAsText(r tools.Refusal) *tools.Refusal {
	for _, choice := range r.Choices {
		r.Details = append(r.Details, "Did you mean "+choice.Name+" ("+choice.ID+")?")
	}
	r.Choices = nil
	return &r
}

// reads returns the requests of the reads that the model has added, shown or held.
func (l *loop) reads() []card.Request {
	return tools.Convert(l.held, func(call tools.Call) card.Request { return call.Request })
}

// lacking says what the held reads lack to be a whole answer, or is "". Beside the router's calls they lack nothing.
func (l *loop) lacking() string {
	fault, lacking := l.checkReads(l.reads())
	if fault != "" { // a read was judged beside another, which has since been refused
		return "other calls, because " + fault
	}
	if l.hasPlannedCalls {
		return ""
	}
	return lacking
}

// showHeld adds the held reads to the answer, if they are a whole one. A guess among them is only offered.
func (l *loop) showHeld() {
	if len(l.held) == l.shown || l.lacking() != "" {
		return
	}
	l.answer.private = l.answer.private || slices.ContainsFunc(l.made, tools.Call.Private)
	for _, call := range l.held[l.shown:] {
		switch {
		case l.isGuess(call):
			l.keepGuess(call)
		case !hasSameCard(card.Layout{Zone: time.UTC}, l.answer.Calls, call):
			l.addCall(call)
		}
	}
	l.shown = len(l.held)
}

// finishRound shows what it can after a round of calls, and reports whether the exchange is over.
// It is as soon as the cards are the answer, unless the model may add words to them.
func (l *loop) finishRound(allRepeats bool) (done bool) {
	hasRefusal := slices.ContainsFunc(l.answer.Calls, refused)
	if len(l.answer.Pending) > 0 || hasRefusal {
		return true
	}
	if len(l.held) == 0 {
		return allRepeats && !l.mayShowProse()
	}
	if lacking := l.lacking(); lacking != "" {
		l.addMessage("user", escapeControlTokens("The question also needs "+lacking+"."))
		return allRepeats
	}

	l.showHeld()
	if l.mayShowProse() {
		return false
	}
	return allRepeats || !l.mayNeedMoreCalls()
}

// mayNeedMoreCalls reports whether the reads so far may be only a step: to a change, to another server, or to the
// product that the model has looked up by its name.
func (l *loop) mayNeedMoreCalls() bool {
	last := l.held[len(l.held)-1]
	isOutside := func(call tools.Call) bool { return l.spec(call.Tool).Server != "" }
	awaitsOutside := l.pointsOutside() && !slices.ContainsFunc(l.held, isOutside)
	return succeeded(last) && (l.isLookUp(last) || awaitsOutside || l.plan.Outcome == route.Change)
}
