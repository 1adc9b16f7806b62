package admin

import (
	"cmp"
	"errors"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// TokenRequest is the arguments of create_token.
type TokenRequest struct {
	Person string      `json:"person" jsonschema:"An e-mail address or a Slack user id"`
	Scope  store.Scope `json:"scope,omitempty" enum:"read,write"`
	Days   int         `json:"days,omitempty" max:"730" jsonschema:"How long it lasts; 90 by default"`
}

// NewToken is a new token. Its secret is never shown again.
type NewToken struct {
	store.Token
	Secret string `json:"token"`
}

var createToken = tools.Define(tools.Tool[TokenRequest, NewToken]{
	Name:        "create_token",
	Description: "Make a token that has at most one person's rights.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runCreateToken,
})

func runCreateToken(c *tools.Context, in TokenRequest) (out NewToken, err error) {
	out.Token = store.Token{Scope: cmp.Or(in.Scope, store.ReadScope), CreatedAt: c.Now, ExpiresAt: c.Now.Add(time.Duration(cmp.Or(in.Days, 90)) * rules.Day)}
	if out.Person, err = rules.ParsePerson(in.Person); err != nil {
		return out, tools.BadArgument("person", "%v.", err)
	}
	out.Secret, err = c.AddToken(&out.Token)
	c.Note(out.ID)
	return out, err
}

// Tokens are all that have been made.
type Tokens struct {
	Tokens []store.Token `json:"tokens"`
	AsOf   time.Time     `json:"as_of"`
}

var listTokens = tools.Define(tools.Tool[struct{}, Tokens]{
	Name:        "list_tokens",
	Description: "Every token, without its secret.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Run:         runListTokens,
	Card:        tokensCard,
})

func runListTokens(c *tools.Context, _ struct{}) (Tokens, error) {
	all, err := c.Tokens()
	return Tokens{tools.OrEmpty(all), c.Now}, err
}

// A TokenRef is the argument of revoke_token.
type TokenRef struct {
	TokenID string `json:"token_id" jsonschema:"Such as TOK-001"`
}

var revokeToken = tools.Define(tools.Tool[TokenRef, Tokens]{
	Name:        "revoke_token",
	Description: "End a token at once.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runRevokeToken,
	Card:        tokensCard,
})

func runRevokeToken(c *tools.Context, in TokenRef) (Tokens, error) {
	t, err := c.RevokeToken(in.TokenID)
	if errors.Is(err, store.ErrNotFound) {
		err = tools.Refuse(tools.NotFound, "There is no token “%s”; prodsec token list gives the ids.", in.TokenID)
	}
	return Tokens{[]store.Token{t}, c.Now}, err
}

func tokensCard(l card.Layout, r Tokens) card.Card {
	c := card.Card{Title: card.Count(len(r.Tokens), "token")}
	c.Add("", card.Lines(r.Tokens, func(t store.Token) card.Line {
		mark, state := card.Done, "expires on "+l.Date(t.ExpiresAt)
		switch {
		case !t.RevokedAt.IsZero():
			mark, state = card.Missing, "revoked on "+l.Date(t.RevokedAt)
		case !t.IsLive(r.AsOf):
			mark, state = card.Missing, "expired on "+l.Date(t.ExpiresAt)
		}
		return card.NewLine(mark, card.Strong(t.ID), card.Plain("  "+card.Join(t.Person.String(), string(t.Scope), state)))
	})...)
	return c
}
