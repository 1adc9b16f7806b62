package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/card"
)

type tokenCommand struct {
	Create tokenCreateCommand `cmd:"" help:"Make a token, and print it. It is never shown again."`
	List   tokenListCommand   `cmd:"" help:"List the tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"End a token at once."`
}

type tokenCreateCommand struct {
	Person string      `arg:"" help:"The e-mail address or Slack user id of whose rights it has."`
	Scope  store.Scope `enum:"read,write" default:"read" help:"read, or write."`
	Days   int         `default:"90" help:"How long it lasts; at most 730."`
	printing
}

func (c tokenCreateCommand) Run(ctx context.Context, w World) error {
	if c.Days < 1 {
		return errors.New("--days must be at least 1; every token expires")
	}
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		made, err := tools.Value[admin.NewToken](a.gate.Call(ctx, card.NewRequest("create_token", admin.TokenRequest{Person: c.Person, Scope: c.Scope, Days: c.Days})))
		if err != nil {
			return err
		}
		w.sayf("%s may %s as %s until %s. It is not shown again.", made.ID, made.Scope, made.Person.ID(), made.ExpiresAt.In(a.config.Zone).Format(time.DateOnly))
		if c.JSON {
			return a.terminal(true).Print(made)
		}
		_, err = fmt.Fprintln(w.Stdout, made.Secret)
		return err
	})
}

type tokenListCommand struct{ printing }

func (c tokenListCommand) Run(ctx context.Context, w World) error {
	return c.call(ctx, w, "list_tokens", struct{}{})
}

type tokenRevokeCommand struct {
	ID string `arg:"" name:"id" help:"Such as TOK-001."`
	printing
}

func (c tokenRevokeCommand) Run(ctx context.Context, w World) error {
	return c.call(ctx, w, "revoke_token", admin.TokenRef{TokenID: c.ID})
}
