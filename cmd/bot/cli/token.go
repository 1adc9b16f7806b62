package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"prodsec/store"
	"prodsec/tools/admin"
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
	commonFlags
}

func (c tokenCreateCommand) Run(ctx context.Context, env Environment) error {
	if c.Days < 1 {
		return errors.New("--days must be at least 1; every token expires")
	}
	return withApp(ctx, env, c.options(), c.create)
}

// create prints only the secret on standard output, so that a script can capture it.
func (c tokenCreateCommand) create(ctx context.Context, a *app) error {
	request := admin.TokenRequest{Person: c.Person, Scope: c.Scope, Days: c.Days}
	token, err := callFor[admin.NewToken](ctx, a, "create_token", request)
	if err != nil {
		return err
	}

	expiry := token.ExpiresAt.In(a.config.Zone).Format(time.DateOnly)
	a.env.statusf("%s may %s as %s until %s. It is not shown again.", token.ID, token.Scope, token.Person.ID(), expiry)
	if c.JSON {
		return a.out.Print(token)
	}
	_, err = fmt.Fprintln(a.env.Stdout, token.Secret)
	return err
}

type tokenListCommand struct {
	commonFlags
}

func (c tokenListCommand) Run(ctx context.Context, env Environment) error {
	return c.runTool(ctx, env, "list_tokens", noArguments)
}

type tokenRevokeCommand struct {
	ID string `arg:"" name:"id" help:"Such as TOK-001."`
	commonFlags
}

func (c tokenRevokeCommand) Run(ctx context.Context, env Environment) error {
	return c.runTool(ctx, env, "revoke_token", admin.TokenRef{TokenID: c.ID})
}
