package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"prodsec/bot"
	"prodsec/bot/digest"
	"prodsec/tools"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return "Needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN, in .env or the environment. Stops cleanly on Ctrl-C or SIGTERM."
}

func (serveCommand) Run(ctx context.Context, w world) error {
	return acting{}.with(ctx, w, func(ctx context.Context, a *app) error {
		// Nothing that comes from Slack may ever run as the operator.
		ctx = tools.WithCaller(ctx, tools.Caller{})
		slack, err := a.bot(ctx)
		if err != nil {
			return err
		}
		if len(a.config.Digests) == 0 {
			a.log.Warn("no channel gets the portfolio's digest; name one under digests in prodsec.yaml")
		}
		defer a.attach(ctx)()
		publisher := a.publisher()
		publisher.Post, publisher.ChannelID = slack.Announce, slack.ChannelID
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return slack.Run(ctx) })
		for _, loop := range []func(){
			func() { publisher.Run(ctx, a.config, a.log) },
			func() { a.syncer().Run(ctx, a.log) },
			func() { a.watchPolicy(ctx, slack) },
		} {
			group.Go(func() error {
				loop()
				return nil
			})
		}
		return group.Wait()
	})
}

func (a *app) bot(ctx context.Context) (*bot.Bot, error) {
	return bot.New(ctx, bot.Deps{Config: a.config, DB: a.db, Gate: a.gate, Agent: a.agent, Log: a.log})
}

func (a *app) publisher() digest.Publisher {
	return digest.Publisher{DB: a.db, Gate: a.gate, Layout: a.layout()}
}

type digestCommand struct {
	Post bool `help:"Post it now to every channel under digests in prodsec.yaml."`
	printing
}

func (c digestCommand) Run(ctx context.Context, w world) error {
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
		return a.terminal(c.JSON).Print(d, a.layout().Digest(d))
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
