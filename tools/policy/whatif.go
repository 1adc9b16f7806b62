package policy

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
)

// Supposition is the arguments of preview_requirements.
type Supposition struct {
	ProductID string        `json:"product_id,omitempty" jsonschema:"By default the asker's one product, or none in particular"`
	Add       string        `json:"add,omitempty" jsonschema:"What it would have, such as AI or a mobile app"`
	Remove    string        `json:"remove,omitempty" jsonschema:"What it would no longer have"`
	Answers   rules.Answers `json:"answers,omitempty" jsonschema:"Or the answers that it would have, by question"`
}

// A Preview is what other answers would change. It gives no verdict, so that none can be taken for the real one.
type Preview struct {
	// The subject is empty for no product in particular.
	tools.ProductVersion
	Supposed []Supposed       `json:"supposed"`
	Added    []Need           `json:"would_add"`
	Removed  []Need           `json:"would_drop"`
	Asked    []rules.Question `json:"would_ask"`
	// Already are what the supposed answers ask for and the product needs anyway.
	Already []Need `json:"needed_already"`
	Policy  string `json:"policy"`
}

// Supposed is one supposed answer.
type Supposed struct {
	rules.Question
	Answer rules.Answer `json:"answer"`
	Was    rules.Answer `json:"was"`
}

var whatIf = tools.Define(tools.Tool[Supposition, Preview]{
	Name:        "preview_requirements",
	Description: "Which testing and evidence a product would need if it added or removed something. Nothing is changed.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runWhatIf,
	Card:        previewCard,
	Cues:        whatIfCues,
	Help:        []tools.Help{{Ask: "what if PRODUCT added AI?", Gives: "what that would need"}},
})

func runWhatIf(c *tools.Context, in Supposition) (Preview, error) {
	given, err := in.answers(c)
	if err != nil {
		return Preview{}, err
	}
	f, err := in.product(c)
	if err != nil {
		return Preview{}, err
	}
	// With no product, each supposition is set against its opposite.
	was, out := maps.Clone(f.Version.Answers), Preview{ProductVersion: tools.ProductVersionOf(f), Policy: c.Policy.Digest}
	now := maps.Clone(was)
	for _, q := range c.Policy.Questions {
		if answer, supposed := given[q.Field]; supposed {
			out.Supposed, now[q.Field] = append(out.Supposed, Supposed{q, answer, was[q.Field]}), answer
			if f.Product.ID == "" && q.Type == rules.YesOrNo {
				was[q.Field] = rules.YesNo(answer != rules.Yes)
			}
		}
	}
	under := func(answers rules.Answers) outlook {
		f.Version.Answers = answers
		return outlookOf(c, c.Policy, f)
	}
	shift, alone := shiftBetween(under(was), under(now)), shiftBetween(under(nil), under(given))
	out.Added, out.Removed, out.Asked, out.Already = shift.Added, shift.Removed, shift.Asked, tools.OrEmpty(slices.DeleteFunc(alone.Added, func(n Need) bool {
		return !slices.ContainsFunc(under(was).needs, n.is)
	}))
	return out, nil
}

func (in Supposition) product(c *tools.Context) (rules.Facts, error) {
	if in.ProductID != "" {
		return c.Load(tools.View, "product_id", in.ProductID)
	}
	mine, err := c.OwnedBy(c.Caller.Person)
	if len(mine) == 1 {
		return mine[0], err
	}
	return rules.Facts{Version: rules.Version{Answers: rules.Answers{}}}, err
}

func (in Supposition) answers(c *tools.Context) (given rules.Answers, err error) {
	given = rules.Answers{}
	for field, answer := range in.Answers {
		if given[field], err = c.ParseAnswer(field, answer); err != nil {
			return nil, err
		}
	}
	for answer, phrase := range map[rules.Answer]string{rules.Yes: in.Add, rules.No: in.Remove} {
		for feature := range strings.SplitSeq(strings.ReplaceAll(phrase, " and ", ","), ",") {
			if strings.TrimSpace(feature) == "" {
				continue
			}
			if words := spell.Words(feature); len(words) > 1 && verbs[words[0]] != "" { // "dropped AI and added firmware"
				answer, feature = verbs[words[0]], strings.Join(words[1:], " ")
			}
			field, err := questionAbout(c.Policy, feature)
			if given[field] = answer; err != nil {
				return nil, err
			}
		}
	}
	if len(given) == 0 {
		return nil, tools.BadArgument("add", "Say what would be added or removed, or give the answers to suppose.")
	}
	return given, nil
}

var verbs = map[string]rules.Answer{"add": rules.Yes, "added": rules.Yes, "drop": rules.No, "dropped": rules.No, "remove": rules.No, "removed": rules.No, "no": rules.No}

// synonyms are other words for what the built-in questions ask about.
var synonyms = map[string]string{
	"has_web_interface": "website webapp ui frontend portal dashboard browser", "has_rest_api": "apis endpoint endpoints graphql",
	"has_mobile_app": "ios android iphone phone", "has_embedded_firmware": "hardware device",
	"has_third_party_components": "library libraries dependency dependencies", "has_ai_ml": "llm llms genai chatbot gpt assistant model models powered generative",
	"has_internet_connectivity": "online",
}

var idle = strings.Fields("a an the it its is does do has have use to of or any our your some new support feature features")

// questionAbout finds the one yes/no question that has every word of the phrase.
func questionAbout(p *rules.Policy, phrase string) (string, error) {
	var fits, questions []string
	typed := slices.DeleteFunc(spell.Words(phrase), func(word string) bool { return slices.Contains(idle, word) })
	for _, q := range p.Questions {
		if q.Type != rules.YesOrNo {
			continue
		}
		own := spell.Words(strings.ReplaceAll(q.Field, "_", " ") + " " + q.Text + " " + synonyms[q.Field])
		if questions = append(questions, q.Text); !slices.ContainsFunc(typed, func(word string) bool { return !slices.Contains(own, word) }) {
			fits = append(fits, q.Field)
		}
	}
	if len(fits) != 1 {
		return "", tools.BadArgument("add", "I cannot tell which of the policy's questions “%s” is about. It asks:", strings.TrimSpace(phrase)).With(questions[:min(len(questions), 20)]...)
	}
	return fits[0], nil
}
