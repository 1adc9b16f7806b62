package card

import (
	"prodsec/store"
	"prodsec/tools/token"
)

func (l Layout) tokens(r token.Tokens) Card {
	c := Card{Title: count(len(r.Tokens), "token")}
	c.add("", each(r.Tokens, func(t store.Token) Line {
		mark, state := Done, "expires on "+l.date(t.ExpiresAt)
		switch {
		case !t.RevokedAt.IsZero():
			mark, state = Missing, "revoked on "+l.date(t.RevokedAt)
		case !t.IsLive(r.AsOf):
			mark, state = Missing, "expired on "+l.date(t.ExpiresAt)
		}
		return line(mark, strong(t.ID), plain("  "+dotted(t.Person.String(), string(t.Scope), state)))
	})...)
	return c
}
