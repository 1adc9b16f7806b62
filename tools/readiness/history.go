package readiness

import (
	"prodsec/store"
	"prodsec/tools/card"
)

// DrawEvent draws an entry of a product's history. The history is restricted, so the caller must check who reads it.
func DrawEvent(e store.Event) card.Line {
	who := card.Strong(card.Clip(e.By.Label(), 40))
	line := card.NewLine(card.Bullet, who, card.Plain(" "+card.Clip(e.Summary, 300)))
	if e.Reason != "" {
		line.Text = append(line.Text, card.Plain(": “"+card.Clip(e.Reason, 500)+"”"))
	}
	return line
}
