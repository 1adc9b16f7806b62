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

// NewToken is the result of create_token. Its secret is never shown again.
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
	Run:         create,
})

const defaultTokenDays = 90

func create(c *tools.Context, in TokenRequest) (NewToken, error) {
	person, err := rules.ParsePerson(in.Person)
	if err != nil {
		return NewToken{}, tools.BadArgument("person", "%v.", err)
	}
	lifetime := time.Duration(cmp.Or(in.Days, defaultTokenDays)) * rules.Day
	token := store.Token{
		Person:    person,
		Scope:     cmp.Or(in.Scope, store.ReadScope),
		CreatedAt: c.Now,
		ExpiresAt: c.Now.Add(lifetime),
	}

	secret, err := c.AddToken(&token)
	if err != nil {
		return NewToken{}, err
	}
	c.Note(token.ID)
	return NewToken{Token: token, Secret: secret}, nil
}

// Tokens is the result of list_tokens and revoke_token.
type Tokens struct {
	Tokens []store.Token `json:"tokens"`
	AsOf   time.Time     `json:"as_of"`
}

var listTokens = tools.Define(tools.Tool[struct{}, Tokens]{
	Name:        "list_tokens",
	Description: "Every token, without its secret.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Run:         list,
	Card:        tokensCard,
})

func list(c *tools.Context, _ struct{}) (Tokens, error) {
	all, err := c.Tokens()
	if err != nil {
		return Tokens{}, err
	}
	return Tokens{Tokens: tools.OrEmpty(all), AsOf: c.Now}, nil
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
	Run:         revoke,
	Card:        tokensCard,
})

func revoke(c *tools.Context, in TokenRef) (Tokens, error) {
	token, err := c.RevokeToken(in.TokenID)
	if errors.Is(err, store.ErrNotFound) {
		const message = "There is no token “%s”; prodsec token list gives the ids."
		return Tokens{}, tools.Refuse(tools.NotFound, message, in.TokenID)
	}
	if err != nil {
		return Tokens{}, err
	}
	return Tokens{Tokens: []store.Token{token}, AsOf: c.Now}, nil
}

func tokensCard(l card.Layout, r Tokens) card.Card {
	var lines []card.Line
	for _, token := range r.Tokens {
		mark, state := tokenState(l, token, r.AsOf)
		lines = append(lines, labeledLine(mark, token.ID, card.Join(token.Person.String(), string(token.Scope), state)))
	}
	c := card.Card{Title: card.Count(len(r.Tokens), "token")}
	c.Add("", lines...)
	return c
}

func tokenState(l card.Layout, token store.Token, now time.Time) (card.Mark, string) {
	switch {
	case !token.RevokedAt.IsZero():
		return card.Missing, "revoked on " + l.Date(token.RevokedAt)
	case !token.IsLive(now):
		return card.Missing, "expired on " + l.Date(token.ExpiresAt)
	default:
		return card.Done, "expires on " + l.Date(token.ExpiresAt)
	}
}
