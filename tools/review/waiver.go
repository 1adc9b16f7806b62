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

func DrawWaiver(l card.Layout, w Waiver) card.Line {
	mark, state := card.Waiting, "requested"
	if w.State == rules.WaiverGranted {
		mark, state = card.Waived, "granted by "+w.Decided.By.Label()
	}
	return card.Line{
		Mark: mark, Text: card.Text{card.Strong("Waiver for " + w.Title), card.Plain("  until " + tools.Until(w.ExpiresAt, l.Zone) + ": “" + w.Requested.Reason + "”")},
		Note: card.Join(w.ID, "from "+w.Requested.By.Label()+" on "+l.Date(w.Requested.At), state),
	}
}
