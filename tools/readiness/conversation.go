package readiness

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// AskLabel returns the words with which someone of a party asks the other a question.
func AskLabel(from rules.Party) string { return "Ask " + from.Other().Words() }

// AskButton returns the button with which someone of a party asks the other a question. ref names the product or its
// assessment. about is the id of a piece of evidence or of a finding, or empty.
func AskButton(from rules.Party, ref, about string) card.Action {
	button := card.FormButton(AskLabel(from), "comment", ref)
	button.Intent.Topic = about
	return button
}

// AskButtons is [AskButton] for a card of v. It returns none if v is retired, or is an earlier version that is closed.
func AskButtons(from rules.Party, v tools.ProductVersion, about string) []card.Action {
	if v.Retired || isLeftBehind(v) {
		return nil
	}
	return []card.Action{AskButton(from, tools.RefOf(v), about)}
}

// ReplyButton returns the button that opens the form for a comment in a conversation.
func ReplyButton(label, productID, conversationID string) card.Action {
	button := card.FormButton(label, "reply", productID)
	button.Intent.Topic = conversationID
	return button
}

// ConversationButton returns the button that shows one of a product's conversations or, with no id, all of them.
func ConversationButton(label, productID, conversationID string) card.Action {
	arguments := card.Args{"product_id": productID}
	if conversationID != "" {
		arguments["conversation"] = conversationID
	}
	return card.Button(label, "list_comments", arguments)
}

// OpenQuestionLines say whose turn it is, with a line for each party that must answer. They quote nobody.
func OpenQuestionLines(productID string, open []rules.OpenQuestion, now time.Time) []card.Line {
	var lines []card.Line
	for _, party := range []rules.Party{rules.Team, rules.Security} {
		waiting := rules.Awaiting(open, party)
		if len(waiting) == 0 {
			continue
		}
		text := card.Plainf(" to answer %s from %s  ", card.Count(len(waiting), "question"), party.Other().Words())
		age := card.Faint(card.Age(waiting[0].Since, now))
		line := card.NewLine(card.Question, card.Strong(turnOf(party)), text, age)
		line.Actions = []card.Action{ConversationButton("Conversation", productID, "")}
		lines = append(lines, line)
	}
	return lines
}

func turnOf(party rules.Party) string {
	if party == rules.Team {
		return "The team's turn"
	}
	return "Security's turn"
}
