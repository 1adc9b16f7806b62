package card

import (
	"slices"

	"prodsec/agent"
)

// maxCards keeps an answer from flooding a thread, however many calls the model made.
const maxCards = 3

// Answer lays out an answer: our note, the model's words, and the cards of the last calls.
func (l Layout) Answer(a agent.Answer) []Card {
	var cards []Card
	if a.Note != "" {
		cards = append(cards, Card{Subtitle: Text{plain(a.Note)}})
	}
	if a.Prose != "" {
		prose := Notice(None, a.Prose)
		prose.Footer = Text{plain("Written by the model. Only a card gives a verdict.")}
		cards = append(cards, prose)
	}
	for _, call := range Shown(a) {
		cards = append(cards, l.Call(call))
	}
	if a.Trouble != nil {
		c := Notice(Warning, a.Trouble.Message)
		c.add("These need no model", examples()...)
		cards = append(cards, c)
	}
	return cards
}

// Shown picks the calls whose cards make up an answer. A refusal that the model
// went on to get past is not one of them.
func Shown(a agent.Answer) []agent.Call {
	var shown []agent.Call
	for i, call := range a.Calls {
		if call.Refusal == nil || i == len(a.Calls)-1 {
			shown = append(shown, call)
		}
	}
	return shown[max(0, len(shown)-maxCards):]
}

// MayShare reports whether calls have results, and none that is restricted.
func MayShare(calls []agent.Call) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(c agent.Call) bool { return c.Restricted || c.Refusal != nil })
}

// Shareable adds a button that posts the same calls' cards, made afresh, to the channel.
func Shareable(cards []Card, calls []agent.Call) []Card {
	if !MayShare(calls) {
		return cards
	}
	share := Action{Label: "Share in channel", Intent: Intent{Share: true}}
	for _, call := range calls {
		share.Intent.Calls = append(share.Intent.Calls, call.Request)
	}
	last := &cards[len(cards)-1]
	last.Actions = append(last.Actions, share)
	return cards
}

// SharedBy says who put cards in the channel.
func SharedBy(name string, cards []Card) []Card {
	last := &cards[len(cards)-1]
	last.Footer = Text{plain(dotted(last.Footer.String(), "Shared by "+name))}
	return cards
}

func examples() []Line {
	return each([][2]string{
		{"is PRODUCT ready?", "the verdict, and what is missing"},
		{"status of PRODUCT", "how far the testing has come"},
		{"evidence for PRODUCT", "what has been sent and accepted"},
		{"who owns PRODUCT?", "owners, details and answers"},
		{"blockers", "what is in the way, everywhere or for one product"},
		{"review PRODUCT", "its evidence, services and waivers, and what to do next"},
		{"history of PRODUCT", "who did what, when and why"},
		{"queue", "what you have to do"},
		{"portfolio", "counts and ages"},
		{"products", "all that is registered"},
		{"assessments", "all assessments"},
	}, example)
}

func example(e [2]string) Line { return line(Bullet, code(e[0]), plain(" – "+e[1])) }

// Help says what can be asked anywhere.
func Help() Card {
	c := Card{Title: "What you can ask"}
	c.add("", line(None, plain("I tell you which security testing a product needs, which evidence is missing and what is blocking it. Name a product by its id or its name.")))
	c.add("", examples()...)
	return c
}

// SlackHelp is [Help] with Slack's commands.
func SlackHelp() Card {
	c := Help()
	c.add("Commands, which only you see", each([][2]string{
		{"/readiness PRODUCT", "the readiness card"},
		{"/blockers [PRODUCT]", "what is in the way"},
		{"/prodsec new", "register a product"},
		{"/prodsec digest on|off", "this channel's digest"},
		{"/prodsec handover", "give a leaver's products to someone else"},
		{"/prodsec QUESTION", "any of the questions above, or your own"},
	}, example)...)
	c.add("", line(None, plain("To submit evidence, send me a file or a link. My Home tab shows what you have to do.")))
	c.Actions = []Action{registerButton}
	return c
}
