package tools

import (
	"time"

	"prodsec/tools/card"
)

// Basis says by which policy, and when, a result was worked out.
type Basis struct {
	Policy string    `json:"policy"`
	AsOf   time.Time `json:"as_of"`
}

func BasisOf(c *Context) Basis { return Basis{Policy: c.Policy.Digest, AsOf: c.Now} }

func Footer(l card.Layout, b Basis) card.Text {
	return card.Text{card.Plain(card.Join("Policy "+b.Policy, l.DateTime(b.AsOf)))}
}
