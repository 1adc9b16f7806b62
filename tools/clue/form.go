package clue

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// suggested begins the name under which a form is given the reason for a suggested yes. The field follows it.
const suggested = "suggested."

// FormButton returns a button that opens a form of save_product with the suggestions, and with other arguments.
func FormButton(label, form string, arguments card.Args, suggestions []Suggestion) card.Action {
	const room, shortest = 1700, 20 // of the 2000 bytes of a button
	var request card.Request
	for limit := maxOnCard; limit >= shortest; limit = limit * 3 / 4 {
		for _, s := range suggestions {
			arguments[suggested+s.Field] = s.reason(limit)
		}
		request = card.NewRequest("save_product", arguments)
		if len(request.Arguments) <= room {
			break
		}
	}
	return tools.FilledFormButton(label, form, request)
}

// Reasons are those for suggested answers, by field.
type Reasons map[string]string

// TakeReasons takes the suggestions of a [FormButton] out of a form's initial values, and adds those of f's evidence.
// It leaves out each question that has been answered, so no suggestion replaces an answer.
func TakeReasons(p *rules.Policy, f rules.Facts, given card.Given) Reasons {
	reasons := Reasons{}
	for _, s := range Suggestions(p, f) {
		reasons[s.Field] = s.reason(maxOnCard)
	}
	open := Unanswered(p, f.Version.Answers)
	for _, field := range p.Fields() {
		reason := given.Take(suggested + field)
		if given["answers."+field] != "" { // the person's own words come first
			delete(reasons, field)
			continue
		}
		if reason != "" && slices.ContainsFunc(open, func(q rules.Question) bool { return q.Field == field }) {
			reasons[field] = reason
		}
	}
	return reasons
}

// Apply selects yes in the field of each suggested answer, and gives the reason under it.
func (r Reasons) Apply(form *card.Form) {
	for field, reason := range r {
		i := slices.IndexFunc(form.Fields, func(f card.Field) bool { return f.Name == "answers."+field })
		if i >= 0 {
			form.Fields[i].Initial = string(rules.Yes)
			form.Fields[i].Hint = "Suggested: yes. " + reason
		}
	}
	if len(r) > 0 {
		form.Warn("Check the suggested answers. ", "Nothing is saved until you press "+form.Submit+".")
	}
}
