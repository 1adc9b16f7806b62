package review

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Waiver is a waiver with its reasons.
type Waiver struct {
	rules.Waiver
	Title string `json:"title"`
}

// DrawWaiver draws a requested or granted waiver, with no buttons.
func DrawWaiver(l card.Layout, w Waiver) card.Line {
	terms := card.Plainf("  until %s: “%s”", tools.FormatDeadline(w.ExpiresAt, l.Zone), w.Requested.Reason)
	line := card.NewLine(card.Waiting, card.Strong("Waiver for "+w.Title), terms)
	state := "requested"
	if w.State == rules.WaiverGranted {
		line.Mark = card.Waived
		state = "granted by " + w.Decided.By.Label()
	}
	line.Note = card.Join(w.ID, "from "+whoAndWhen(l, w.Requested), state)
	return line
}

// WaiverLine draws a requested or granted waiver, with the buttons that decide on it.
func (b Buttons) WaiverLine(w Waiver) card.Line {
	decide := func(label, decision string) card.Action {
		return b.button(label, "decide_waiver", card.Args{"waiver_id": w.ID, "decision": decision})
	}
	line := DrawWaiver(b.Layout, w)
	if w.State == rules.WaiverRequested {
		grant := decide("Grant", "grant").AsPrimary()
		deny := decide("Deny", "deny").WithForm("deny", w.Title)
		line.Actions = []card.Action{grant, deny}
	} else {
		line.Actions = []card.Action{decide("Revoke", "revoke").WithForm("revoke_waiver", w.Title)}
	}
	return line
}
