package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"prodsec/bot/digest"
	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/report"
)

type digestCommand struct {
	Post bool `help:"Post it now to every channel under digests in prodsec.yaml."`
	commonFlags
}

func (c digestCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.needsAgent = c.Post // the Slack bot needs it
	return withApp(ctx, env, opts, c.show)
}

func (c digestCommand) show(ctx context.Context, a *app) error {
	channels := distinctChannels(a.config.Digests)

	// A blocker is marked as new if the first channel's last digest did not list it.
	preview, err := a.publisher().Preview(ctx, cmp.Or(channels...))
	if err != nil {
		return err
	}
	if c.Post {
		if err := a.postDigests(ctx, channels); err != nil {
			return err
		}
	}
	return a.out.Print(preview, report.DigestCard(a.layout, preview))
}

func distinctChannels(digests []config.Digest) []string {
	var channels []string
	for _, configured := range digests {
		if !slices.Contains(channels, configured.Channel) {
			channels = append(channels, configured.Channel)
		}
	}
	return channels
}

// postDigests tries every channel, even after one has failed.
func (a *app) postDigests(ctx context.Context, channels []string) error {
	if tools.CallerFrom(ctx).Role < tools.Reviewer {
		return a.gate.Deny(ctx, "digest --post", tools.Refuse(tools.Forbidden, "Only reviewers may post the digest."))
	}
	if len(channels) == 0 {
		return errors.New("there is no channel to post to; name one under digests in prodsec.yaml")
	}
	slack, err := a.newBot(ctx)
	if err != nil {
		return err
	}
	publisher := a.publisher()
	publisher.Post = slack.AnnounceNow

	var failures []error
	for _, channel := range channels {
		posted, err := publisher.Publish(ctx, rand.Text(), channel)
		if err != nil {
			failures = append(failures, err)
		} else if posted {
			a.env.statusf("Posted to %s.", channel)
		}
	}
	return errors.Join(failures...)
}

// publishDigests posts the digests on their schedules, until ctx ends. Slack must be being served.
func (a *app) publishDigests(ctx context.Context) {
	publisher := a.publisher()
	publisher.Post = a.slack.Announce
	publisher.ChannelID = a.slack.ChannelID
	publisher.Run(ctx, a.config, a.log)
}

func (a *app) publisher() digest.Publisher {
	return digest.Publisher{DB: a.db, Gate: a.gate, Layout: a.layout}
}
