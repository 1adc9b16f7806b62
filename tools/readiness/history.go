package readiness

import (
	"prodsec/store"
	"prodsec/tools/card"
)

func DrawEvent(e store.Event) card.Line {
	l := card.NewLine(card.Bullet, card.Strong(card.Clip(e.By.Label(), 40)), card.Plain(" "+card.Clip(e.Summary, 300)))
	if e.Reason != "" {
		l.Text = append(l.Text, card.Plain(": “"+card.Clip(e.Reason, 500)+"”"))
	}
	return l
}
