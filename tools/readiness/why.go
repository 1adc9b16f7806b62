package readiness

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Why traces a version's requirements to the rules that ask for them.
type Why struct {
	// Rules are those that apply, in the policy's order.
	Rules []RuleLine `json:"rules"`
}

// A RuleLine is a rule that applies to a version.
type RuleLine struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	// Asks has the names of its services, and then the titles of its evidence.
	Asks     []string `json:"asks"`
	Advisory bool     `json:"advisory,omitempty"`
	Source   string   `json:"source,omitempty"`
	// Triggers are the answers that make it apply. A rule for every product has none.
	Triggers []Trigger `json:"triggers"`
}

// A Trigger is an answer that makes a rule apply.
type Trigger struct {
	Field    string `json:"field"`
	Question string `json:"question"`
	// Answer is unknown if the question is not asked of this product.
	Answer rules.Answer `json:"answer"`
}

// WhyOf lists the rules that apply to a version with these answers.
func WhyOf(policy *rules.Policy, answers rules.Answers) *Why {
	_, known := policy.Asked(answers)
	trigger := func(field string) Trigger {
		question, _ := policy.Question(field)
		return Trigger{Field: field, Question: question.Text, Answer: known[field]}
	}
	line := func(r rules.Rule) RuleLine {
		return RuleLine{
			ID:          r.ID,
			Description: r.Description,
			Asks:        tools.Convert(slices.Concat(r.Services, r.Evidence), policy.Title),
			Advisory:    r.Advisory,
			Source:      r.Source(),
			Triggers:    tools.Convert(policy.Triggers(r, answers), trigger),
		}
	}
	return &Why{Rules: tools.Convert(policy.ApplicableRules(answers), line)}
}

// whyCard leads with the rules. It is the only part that shows their ids and the policy's digest.
func whyCard(l card.Layout, r Report) card.Card {
	applying := card.Lines(r.Why.Rules, drawRule)
	if len(applying) == 0 {
		applying = append(applying, card.PlainLine("None."))
	}

	var part card.Card
	part.Add("The rules that apply", applying...)
	part.Add("The rule behind each blocker", card.Lines(r.BlockerDetails, drawBlockerRules)...)
	c := ProductCard(l, r.Standing, LeadWhy, part)
	c.Footer = tools.Footer(l, r.Basis)
	return c
}

func drawRule(r RuleLine) card.Line {
	verb := "Requires "
	if r.Advisory {
		verb = "Recommends "
	}
	asks := card.Clip(strings.Join(r.Asks, ", "), 400)
	triggers := card.Join(tools.Convert(r.Triggers, describeTrigger)...)
	return card.Line{
		Mark: card.Bullet,
		Text: card.Text{card.Strong(card.Clip(r.Description, 150)), card.Plain("\n" + verb + asks)},
		Note: card.Join(r.ID, triggers, card.Clip(r.Source, 200)),
	}
}

func describeTrigger(t Trigger) string {
	return t.Question + " " + card.Words(cmp.Or(t.Answer, "not asked"))
}

func drawBlockerRules(b rules.Blocker) card.Line {
	return card.NewLine(BlockerMark(b.Kind), card.Plain(b.Text+"  "), card.Faint(strings.Join(b.Rules, ", ")))
}
