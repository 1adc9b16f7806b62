package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"prodsec/bot"
	"prodsec/bot/digest"
	"prodsec/bot/httpapi"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/report"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return "Slack needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and HTTP needs PRODSEC_HTTP, in .env or the environment. Stops cleanly on Ctrl-C or SIGTERM."
}

// Run waits up to a minute for a database that is away when it starts.
func (serveCommand) Run(ctx context.Context, w World) error {
	for tries := 1; ; tries++ {
		err := acting{}.with(ctx, w, func(ctx context.Context, a *app) error {
			// Nothing that comes from outside may ever run as the operator.
			return a.serve(tools.WithCaller(ctx, tools.Caller{}))
		})
		if !store.IsAway(err) || tries == 60 {
			return err
		}
		if tries == 1 {
			w.sayf("Waiting for the database.")
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}

func (a *app) serve(ctx context.Context) (err error) {
	if a.config.UsesSlack() {
		if a.slack, err = a.bot(ctx); err != nil {
			return err
		}
	}
	web, listener, err := a.web(ctx)
	if err != nil {
		return err
	}
	defer a.attach(ctx)()
	group, ctx := errgroup.WithContext(ctx)
	loops := []func(){
		func() {
			<-ctx.Done()
			a.log.Info("stopping, once the work in hand is done")
		},
		func() { a.keepAdvisories(ctx) },
		func() { a.watchPolicy(ctx) },
		func() { a.db.KeepPruned(ctx, a.log) },
	}
	if web != nil {
		group.Go(func() error { return web.Serve(ctx, listener) })
	}
	if a.slack != nil {
		if len(a.config.Digests) == 0 {
			a.log.Warn("no channel gets the portfolio's digest; name one under digests in prodsec.yaml")
		}
		publisher := a.publisher()
		publisher.Post, publisher.ChannelID = a.slack.Announce, a.slack.ChannelID
		loops = append(loops, func() { publisher.Run(ctx, a.config, a.log) })
		group.Go(func() error { return a.slack.Run(ctx) })
	}
	for _, loop := range loops {
		group.Go(func() error {
			loop()
			return nil
		})
	}
	return group.Wait()
}

// web returns nil if HTTP is off.
func (a *app) web(ctx context.Context) (*httpapi.Server, net.Listener, error) {
	if a.config.HTTP == "" {
		return nil, nil, nil
	}
	listener, err := a.Network.Listen(ctx, "tcp", a.config.HTTP)
	if err != nil {
		return nil, nil, fmt.Errorf("PRODSEC_HTTP: %w", err)
	}
	deps := httpapi.Deps{DB: a.db, Gate: a.gate, MCP: a.server, Agent: a.agent, Layout: a.layout(), Log: a.log, Metrics: a.metrics()}
	deps.Identify = func(_ context.Context, who rules.Person) (rules.Person, tools.Role, error) {
		return who, tools.RoleByName(a.config.Roles, who), nil
	}
	if a.slack != nil {
		deps.Identify = a.slack.Identify
	}
	deps.Ready = func(ctx context.Context) error {
		if a.slack != nil && !a.slack.Connected() {
			return errors.New("there is no connection to Slack")
		}
		if a.db.Ping(ctx) != nil {
			return errors.New("the database does not answer")
		}
		return nil
	}
	return httpapi.New(deps), listener, nil
}

func (a *app) bot(ctx context.Context) (*bot.Bot, error) {
	return bot.New(ctx, bot.Deps{
		Config:    a.config,
		DB:        a.db,
		Gate:      a.gate,
		Agent:     a.agent,
		Log:       a.log,
		Transport: a.Network.Transport,
	})
}

func (a *app) publisher() digest.Publisher {
	return digest.Publisher{DB: a.db, Gate: a.gate, Layout: a.layout()}
}

type digestCommand struct {
	Post bool `help:"Post it now to every channel under digests in prodsec.yaml."`
	printing
}

func (c digestCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		var channels []string
		for _, d := range a.config.Digests {
			if !slices.Contains(channels, d.Channel) {
				channels = append(channels, d.Channel)
			}
		}
		// What is new is judged against the first channel's last digest.
		d, err := a.publisher().Preview(ctx, cmp.Or(channels...))
		if err == nil && c.Post {
			err = a.postDigests(ctx, channels)
		}
		if err != nil {
			return err
		}
		return a.terminal(c.JSON).Print(d, report.DigestCard(a.layout(), d))
	})
}

func (a *app) postDigests(ctx context.Context, channels []string) error {
	if tools.CallerFrom(ctx).Role < tools.Reviewer {
		return a.gate.Deny(ctx, "digest --post", tools.Refuse(tools.Forbidden, "Only reviewers may post the digest."))
	}
	if len(channels) == 0 {
		return errors.New("there is no channel to post to; name one under digests in prodsec.yaml")
	}
	slack, err := a.bot(ctx)
	if err != nil {
		return err
	}
	publisher := a.publisher()
	publisher.Post = slack.AnnounceNow
	var failures []error
	for _, channel := range channels {
		posted, err := publisher.Publish(ctx, rand.Text(), channel)
		if posted {
			a.sayf("Posted to %s.", channel)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
