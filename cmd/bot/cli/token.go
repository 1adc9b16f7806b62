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
	Name    string      `arg:"" help:"The e-mail address or Slack user id of whose rights it has. With --product, any name for the pipeline."`
	Product string      `placeholder:"PRODUCT" help:"Make a pipeline's token, which can only upload to this product and read its gate."`
	Scope   store.Scope `placeholder:"SCOPE" help:"read, or write. By default read, or write with --product."`
	Days    int         `default:"90" help:"How long it lasts; at most 730."`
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
	request := admin.TokenRequest{Person: c.Name, ProductID: c.Product, Scope: c.Scope, Days: c.Days}
	token, err := callFor[admin.NewToken](ctx, a, "create_token", request)
	if err != nil {
		return err
	}

	expiry := token.ExpiresAt.In(a.config.Zone).Format(time.DateOnly)
	a.env.statusf("%s may %s until %s. It is not shown again.", token.ID, rightsOf(token.Token), expiry)
	if c.JSON {
		return a.out.Print(token)
	}
	_, err = fmt.Fprintln(a.env.Stdout, token.Secret)
	return err
}

func rightsOf(token store.Token) string {
	switch {
	case token.ProductID == "":
		return string(token.Scope) + " as " + token.Person.ID()
	case token.Scope == store.WriteScope:
		return "upload to " + token.ProductID + " and read its gate"
	default:
		return "read the gate of " + token.ProductID
	}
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
