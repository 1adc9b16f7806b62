package agent

import (
	"fmt"
	"strings"
)

// briefing is the question, with what the model needs to understand it. It comes last in the prompt, after all that never varies.
func (t *turn) briefing(p plan) string {
	var b strings.Builder
	for _, e := range t.earlier {
		fmt.Fprintf(&b, "Asked earlier: %s", strings.Join(strings.Fields(e.Question), " "))
		if len(e.Products) > 0 {
			fmt.Fprintf(&b, " (answered by %s, about %s)", e.Tool, strings.Join(e.Products, ", "))
		}
		b.WriteString("\n")
	}
	if b.Len() > 0 {
		b.WriteString("\nThe question now: ")
	}
	b.WriteString(t.Text)
	for _, s := range p.resolved() {
		fmt.Fprintf(&b, "\n(“%s” is %s.)", s.typed, s.ref())
	}
	if hint := t.hint(p); hint != "" {
		fmt.Fprintf(&b, "\n(%s)", hint)
	}
	return defuse(b.String())
}

// hint passes on what the planner makes of the question. Left to itself, a small model calls some tool whatever is said.
func (t *turn) hint(p plan) string {
	switch {
	case p.intent == writing && !p.forbids:
		return "Today is " + t.agent.db.Now().Format("Monday 2006-01-02") + ". If this asks for a change, call the tool that makes it, with only the arguments that were given."
	case p.remark && len(t.answer.Calls) == 0:
		return "This seems to be conversation, and no request for data or for a change. If so, reply with one plain sentence."
	default:
		return ""
	}
}
