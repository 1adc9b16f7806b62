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
	Post  bool   `xor:"label" help:"Post it now to every channel under digests in prodsec.yaml."`
	Label string `xor:"label" placeholder:"NAME=VALUE" help:"Show only the products that have this label."`
	commonFlags
}

func (c digestCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.needsAgent = c.Post // the Slack bot needs it
	return withApp(ctx, env, opts, c.show)
}

func (c digestCommand) show(ctx context.Context, a *app) error {
	targets := distinctTargets(a.config.Digests)

	// A blocker is marked as new if the first channel's last digest did not list it.
	preview, err := a.publisher().Preview(ctx, digest.Target{Channel: cmp.Or(targets...).Channel, Label: c.Label})
	if err != nil {
		return err
	}
	if c.Post {
		if err := a.postDigests(ctx, targets); err != nil {
			return err
		}
	}
	return a.out.Print(preview, report.DigestCard(a.layout, preview))
}

func distinctTargets(digests []config.Digest) []digest.Target {
	var targets []digest.Target
	for _, configured := range digests {
		to := digest.Target{Channel: configured.Channel, Label: configured.Label}
		if !slices.Contains(targets, to) {
			targets = append(targets, to)
		}
	}
	return targets
}

// postDigests tries every channel, even after one has failed.
func (a *app) postDigests(ctx context.Context, targets []digest.Target) error {
	if tools.CallerFrom(ctx).Role < tools.Reviewer {
		return a.gate.Deny(ctx, "digest --post", tools.Refuse(tools.Forbidden, "Only reviewers may post the digest."))
	}
	if len(targets) == 0 {
		return errors.New("there is no channel to post to; name one under digests in prodsec.yaml")
	}
	slack, err := a.newBot(ctx)
	if err != nil {
		return err
	}
	publisher := a.publisher()
	publisher.Post = slack.AnnounceNow

	var failures []error
	for _, to := range targets {
		posted, err := publisher.Publish(ctx, rand.Text(), to)
		if err != nil {
			failures = append(failures, err)
		} else if posted {
			a.env.statusf("Posted to %s.", to.Channel)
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
