package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"prodsec/tools/metrics"
)

type reportCommand struct {
	From       string `placeholder:"DATE" help:"The first day, as YYYY-MM-DD. With no dates, the report is on the last quarter."`
	To         string `placeholder:"DATE" help:"The last day. By default, today."`
	Label      string `placeholder:"NAME=VALUE" help:"Only the products with this label."`
	NoFindings bool   `help:"Leave out the counts of findings, which are restricted."`
	HTML       string `name:"html" placeholder:"FILE" help:"Also write it to this file, as one page that needs no other."`
	commonFlags
}

func (c reportCommand) Run(ctx context.Context, env Environment) error {
	if c.From == "" && c.To != "" {
		return errors.New("--to needs --from")
	}
	return withApp(ctx, env, c.options(), c.show)
}

func (c reportCommand) show(ctx context.Context, a *app) error {
	now := a.env.Now().In(a.config.Zone)
	request := metrics.LastWhole("quarter", now)
	if c.From != "" {
		request = metrics.Request{From: c.From, To: cmp.Or(c.To, now.Format(time.DateOnly))}
	}
	request.Label = c.Label
	request.NoFindings = c.NoFindings

	call := a.call(ctx, "get_report", request)
	if report, ok := call.Value.(metrics.Report); ok && c.HTML != "" {
		if err := c.writePage(a, report); err != nil {
			return err
		}
	}
	return a.out.PrintCall(call)
}

// writePage replaces the file if it exists, so that the same command can be run again.
func (c reportCommand) writePage(a *app, report metrics.Report) error {
	page, err := metrics.Page(a.layout, report)
	if err != nil {
		return err
	}
	if err := os.WriteFile(a.env.path(c.HTML), page, 0o600); err != nil {
		return err
	}
	a.env.statusf("Wrote %s.", c.HTML)
	return nil
}
