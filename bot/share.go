package bot

import (
	"slices"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

// mayShare reports whether calls are a few results, and none is restricted.
func mayShare(calls []tools.Call) bool {
	return len(calls) > 0 && len(calls) <= agent.MaxCards && !slices.ContainsFunc(calls, func(c tools.Call) bool { return c.Private() || c.Refusal != nil })
}

// addShareButton adds a button that posts the same calls' cards, made afresh, to the channel.
func addShareButton(cards []card.Card, calls []tools.Call) []card.Card {
	if !mayShare(calls) {
		return cards
	}
	share := card.Action{Label: "Share in channel", Intent: card.Intent{Share: true}}
	for _, call := range calls {
		share.Intent.Calls = append(share.Intent.Calls, call.Request)
	}
	last := &cards[len(cards)-1]
	if len(cards) > 1 && len(last.Sections) == 0 { // the sources stay at the very end
		last = &cards[len(cards)-2]
	}
	last.Actions = append(last.Actions, share)
	return cards
}

// sharedBy says who put cards in the channel.
func sharedBy(name string, cards []card.Card) []card.Card {
	last := &cards[len(cards)-1]
	last.Footer = card.Text{card.Plain(card.Join(last.Footer.String(), "Shared by "+name))}
	return cards
}
