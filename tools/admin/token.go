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
	Person    string      `json:"person" jsonschema:"An e-mail address or a Slack user id; with product_id, the pipeline's name"`
	ProductID string      `json:"product_id,omitempty" jsonschema:"Makes a token that can only upload to this product, and read its gate"`
	Scope     store.Scope `json:"scope,omitempty" enum:"read,write"`
	Days      int         `json:"days,omitempty" max:"730" jsonschema:"How long it lasts; 90 by default"`
}

// NewToken is the result of create_token. Its secret is never shown again.
type NewToken struct {
	store.Token
	Secret string `json:"token"`
}

var createToken = tools.Define(tools.Tool[TokenRequest, NewToken]{
	Name:        "create_token",
	Description: "Make a token that has at most one person's rights, or is for one product's pipeline.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         create,
})

const defaultTokenDays = 90

func create(c *tools.Context, in TokenRequest) (NewToken, error) {
	newToken := personToken
	if in.ProductID != "" {
		newToken = pipelineToken
	}
	token, err := newToken(c, in)
	if err != nil {
		return NewToken{}, err
	}
	lifetime := time.Duration(cmp.Or(in.Days, defaultTokenDays)) * rules.Day
	token.CreatedAt = c.Now
	token.ExpiresAt = c.Now.Add(lifetime)

	secret, err := c.AddToken(&token)
	if err != nil {
		return NewToken{}, err
	}
	c.Note(token.ID)
	return NewToken{Token: token, Secret: secret}, nil
}

func personToken(_ *tools.Context, in TokenRequest) (store.Token, error) {
	person, err := rules.ParsePerson(in.Person)
	if err != nil {
		return store.Token{}, tools.BadArgument("person", "%v. For a pipeline, name its product with --product.", err)
	}
	return store.Token{Person: person, Scope: cmp.Or(in.Scope, store.ReadScope)}, nil
}

// pipelineToken may upload, unless the request limits it to reading the gate.
func pipelineToken(c *tools.Context, in TokenRequest) (store.Token, error) {
	name := tools.OneLine(in.Person)
	if name == "" {
		return store.Token{}, tools.BadArgument("person", "Give the pipeline a name, such as github-actions.")
	}
	f, err := c.Load(tools.View, "product_id", in.ProductID)
	if err != nil {
		return store.Token{}, err
	}
	return store.Token{
		Person:    tools.PipelinePerson(name, f.Product.ID),
		ProductID: f.Product.ID,
		Scope:     cmp.Or(in.Scope, store.WriteScope),
	}, nil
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
		holder := token.Person.String()
		if token.ProductID != "" {
			holder = token.Person.Label() + " for " + token.ProductID
		}
		lines = append(lines, labeledLine(mark, token.ID, card.Join(holder, string(token.Scope), state)))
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
