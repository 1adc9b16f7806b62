package route

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

const (
	askIfOneOfThese = "I am not sure what you are after. Is it one of these?"
	askWhichFirst   = "That is more than one question, and I did not understand them all. Is one of these right?"
	askWhichProduct = "Which product do you mean?"
)

// offer makes choices of the attempts. Those that use every value come first.
func (r *Router) offer(p *Plan) {
	best := p.attempts[0]
	worth := func(a attempt) float32 {
		const lessForEachValueLeft = 20
		values := len(a.calls[0].values)
		if a.Searches {
			values = 0 // a search takes anything
		}
		return (a.probability + possible*float32(values*values)) / float32(1+lessForEachValueLeft*len(a.left))
	}
	attempts := slices.Clone(p.attempts)
	slices.SortStableFunc(attempts, func(a, b attempt) int { return cmp.Compare(worth(b), worth(a)) })
	for _, a := range attempts {
		p.addChoices(a)
	}
	r.offerProduct(p)
	if len(p.Choices) == 0 && best.lacksProduct() && r.isForeign(p.Question) {
		r.offerPurpose(p, tools.ListsProducts, question.Question{}) // every likely tool needs a product
	}

	p.Asks = askIfOneOfThese
	if words := best.notUsed(); len(words) > 0 {
		p.Asks = "I could not make use of " + quoted(words) + ", so I have not answered."
	}
	if names := r.unknownNames(p.Question, best); len(names) > 0 && !r.isForeign(p.Question) {
		p.Unknown = names
		p.Asks = "I do not know " + quoted(names) + " as a product, an owner or anything else."
	} else if len(p.Choices) == 0 {
		p.Asks = ""
	}
}

// notUsed returns the words that keep an attempt from being an answer.
func (a attempt) notUsed() []string {
	values := a.left
	if !a.isAboutOneThing() {
		values = slices.Concat(values, a.strange)
	}
	var words []string
	for _, v := range values {
		words = appendNew(words, cmp.Or(v.Typed, v.Title))
	}
	return words
}

func quoted(texts []string) string {
	const most, longest = 3, 60
	clip := func(text string) string { return card.Clip(text, longest) }
	return "“" + strings.Join(tools.Convert(texts[:min(len(texts), most)], clip), "”, “") + "”"
}

// offerProduct offers the card of the product that the question names, if it names one and there is room.
func (r *Router) offerProduct(p *Plan) {
	in, ok := r.withPurpose(tools.ShowsReadiness)
	hasCard := slices.ContainsFunc(p.Choices, func(c Choice) bool { return c.Tool == in.tool.Name })
	if ok && !hasCard {
		p.addChoices(r.try(guess{intent: in}, p.Question))
	}
}

// offerPurpose offers the tool that has a purpose, for whatever it can use of a question.
func (r *Router) offerPurpose(p *Plan, purpose tools.Purpose, q question.Question) {
	if in, ok := r.withPurpose(purpose); ok {
		p.addChoices(r.try(guess{intent: in}, q))
	}
}

// addChoices offers an attempt's calls, if they can be made, for as long as there is room.
func (p *Plan) addChoices(a attempt) {
	canOffer := a.tool.Class == tools.Read || a.Form != ""
	if !canOffer || len(a.lacking) > 0 {
		return
	}
	for _, c := range a.calls {
		isOffered := func(other Choice) bool { return other.Equal(c.Request) && other.Form == a.Form }
		if len(p.Choices) < MaxChoices && !slices.ContainsFunc(p.Choices, isOffered) {
			p.Choices = append(p.Choices, Choice{Label: a.describe(c), Request: c.Request, Form: a.Form})
		}
	}
}

// describe says what a call does, such as "The blockers: Ledger Core" or "Products: blocked, not Alice Chen".
func (a attempt) describe(c call) string {
	var details []string
	for _, v := range c.values {
		isDetail := c.product.Name == "" && !a.Searches && a.Form == "" && v.Name != question.Any
		isVersion := v.Kind == question.Version && a.Form == ""
		if isDetail || isVersion || slices.Contains(things, v.Kind) && !v.Negated {
			details = append(details, v.InWords())
		}
	}
	label := strings.ToUpper(a.Topic[:1]) + a.Topic[1:]
	if len(details) == 0 {
		return label
	}
	return label + ": " + strings.Join(details, ", ")
}

// offerForm offers the form of the change that the question asks for, and then the next best attempts.
func (p *Plan) offerForm() {
	best := p.attempts[0]
	p.Outcome = Change
	for _, a := range p.attempts {
		if a.label == best.label || a.probability >= 10*possible {
			p.addChoices(a)
		}
	}
	if best.Form != "" && len(best.lacking) == 0 {
		p.Asks = cmp.Or(best.Reply, "Nothing changes until you submit the form.")
	}
	p.remember(best)
}

// declineApproval answers a request for an approval, which only a click can give.
func (r *Router) declineApproval(p *Plan) {
	p.Outcome = Asked
	p.Asks = "An approval takes a reviewer's own click, on the card that shows what is being approved."
	r.offerPurpose(p, tools.ShowsAssessment, p.Question)
	if len(p.Choices) == 0 {
		r.offerPurpose(p, tools.ShowsWorklist, question.Question{})
	}
}

// askForMore asks about a name that is unknown, missing or ambiguous. It reports whether it has asked.
func (r *Router) askForMore(p *Plan, moreLabels []string) bool {
	best := p.attempts[0]
	ambiguous := slices.IndexFunc(best.left, func(v question.Value) bool { return len(v.Options) > 0 })
	names := r.unknownNames(p.Question, best)
	if best.lacksProduct() && len(best.strange) == 1 {
		names = []string{best.strange[0].Typed} // it stands where a product's name would
	}

	switch {
	case ambiguous >= 0:
		v := best.left[ambiguous]
		p.Asks = quoted([]string{v.Typed}) + " could be more than one " + string(v.Kind) + ". Which do you mean?"
		if slices.ContainsFunc(
			best.strange,
			func(run question.Value) bool { return run.From == v.To && p.Question.Words[run.From].Capital },
		) {
			p.Unknown = []string{p.Question.Typed(v.From, v.To+1)}
			p.Asks = "I do not know " + quoted(p.Unknown) + ". Do you mean one of these?"
		}
		for _, option := range v.Options {
			option.Negated = v.Negated
			p.addChoices(r.try(best.guess, p.Question.With(option), moreLabels...))
			if option.Kind == question.Product {
				p.Memory.Candidates = append(p.Memory.Candidates, option.Name)
			}
		}
	case best.doubtful != "":
		p.Unknown = []string{best.doubtful}
		p.Asks = "I do not know a product " + quoted(p.Unknown) + ". Do you mean this?"
		p.addChoices(best)
	case len(names) > 0 && best.lacksProduct():
		p.Unknown = names
		for _, a := range p.attempts {
			if len(a.left) == 0 && len(a.calls[0].values) > 1 && !a.Searches {
				p.addChoices(a) // the word may be no name at all
			}
		}
		p.Asks = "I do not know a product " + quoted(names) + "."
		r.offerPurpose(p, tools.ListsProducts, question.Question{})
	case len(names) > 0:
		r.offer(p)
	case best.lacksProduct():
		for _, name := range p.Question.Maybe {
			if !isOnlyState(p.Question, name) {
				p.addChoices(r.try(best.guess, p.Question.With(name), moreLabels...))
			}
		}
		r.offer(p)
		r.offerPurpose(p, tools.ListsProducts, question.Question{})
		p.Asks = askWhichProduct
		p.remember(best)
		p.Outcome = Unsure
		return true
	default:
		return false
	}
	p.Outcome = Asked
	p.remember(best)
	return true
}

// unknownNames returns the strange words that are written as a name.
func (r *Router) unknownNames(q question.Question, a attempt) []string {
	if a.isAboutOneThing() || a.NewProduct {
		return nil
	}
	vocabulary := &r.model().Vocabulary
	var names []string
	for _, run := range a.strange {
		word := q.Words[run.From]
		isOwner := q.Words[run.To-1].Possessive && !vocabulary.isOrdinary(word.Text) ||
			q.WordAt(run.From-1).Is("by does") && !vocabulary.IsCommon(word.Text)
		if word.Capital || isOwner {
			names = append(names, run.Typed)
		}
	}
	return names
}
