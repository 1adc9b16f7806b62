// Package token is the command line's tools for the tokens that open the HTTP door.
package token

import (
	"cmp"
	"errors"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// The tools.
const (
	Create = "create_token"
	List   = "list_tokens"
	Revoke = "revoke_token"
)

// Tools returns the set.
func Tools() []tools.Tool { return []tools.Tool{create, list, revoke} }

// Request is the arguments of create_token.
type Request struct {
	Person string      `json:"person" jsonschema:"An e-mail address or a Slack user id"`
	Scope  store.Scope `json:"scope,omitempty" enum:"read,write"`
	Days   int         `json:"days,omitempty" max:"730" jsonschema:"How long it lasts; 90 by default"`
}

// Created is a new token. Its secret is never shown again.
type Created struct {
	store.Token
	Secret string `json:"token"`
}

var create = tools.New(tools.Spec{
	Name:        Create,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Description: "Make a token that has at most one person's rights.",
}, func(c *tools.Call, in Request) (out Created, err error) {
	out.Token = store.Token{Scope: cmp.Or(in.Scope, store.ReadScope), CreatedAt: c.Now, ExpiresAt: c.Now.Add(time.Duration(cmp.Or(in.Days, 90)) * rules.Day)}
	if out.Person, err = rules.ParsePerson(in.Person); err != nil {
		return out, tools.BadArgument("person", "%v.", err)
	}
	out.Secret, err = c.AddToken(&out.Token)
	c.Note(out.ID)
	return out, err
})

// Tokens are all that have been made.
type Tokens struct {
	Tokens []store.Token `json:"tokens"`
	AsOf   time.Time     `json:"as_of"`
}

var list = tools.New(tools.Spec{
	Name:        List,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Description: "Every token, without its secret.",
}, func(c *tools.Call, _ struct{}) (Tokens, error) {
	all, err := c.Tokens()
	return Tokens{tools.OrEmpty(all), c.Now}, err
})

// A Ref is the argument of revoke_token.
type Ref struct {
	TokenID string `json:"token_id" jsonschema:"Such as TOK-001"`
}

var revoke = tools.New(tools.Spec{
	Name:        Revoke,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Description: "End a token at once.",
}, func(c *tools.Call, in Ref) (Tokens, error) {
	t, err := c.RevokeToken(in.TokenID)
	if errors.Is(err, store.ErrNotFound) {
		err = tools.Refuse(tools.NotFound, "There is no token “%s”; prodsec token list gives the ids.", in.TokenID)
	}
	return Tokens{[]store.Token{t}, c.Now}, err
})
