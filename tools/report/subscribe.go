package report

import (
	"slices"
	"strings"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
)

// DigestRequest is the arguments of set_digest.
type DigestRequest struct {
	Channel     string `json:"channel" jsonschema:"The channel's id"`
	ChannelName string `json:"channel_name,omitempty" jsonschema:"Its name, by which a product may know it"`
	On          bool   `json:"on"`
	Label       string `json:"label,omitempty" max:"500" jsonschema:"As NAME=VALUE, for only the products that have it"`
}

// DigestSetting is the result of set_digest.
type DigestSetting struct {
	Digest store.Subscription `json:"digest"`
	// Labels has the label of each digest that the channel gets, if it has one.
	Labels []string `json:"labels,omitempty"`
}

var setDigest = tools.Define(tools.Tool[DigestRequest, DigestSetting]{
	Name: "set_digest",
	Description: "Turn a channel's digest on or off. A product's own channel gets its share, and any other the whole " +
		"portfolio.",
	Class:   tools.Direct,
	Changes: true,
	Run:     subscribe,
	Card:    settingCard,
	Help:    []tools.Help{{Ask: "/prodsec digest on|off", Gives: "this channel's digest"}},
})

func subscribe(c *tools.Context, in DigestRequest) (DigestSetting, error) {
	if !isChannelID(in.Channel) {
		return DigestSetting{}, tools.BadArgument("channel", "Give the channel's id, such as C024BE91L.")
	}
	if in.Label != "" {
		return subscribeToLabel(c, in)
	}
	products, err := c.InChannel(in.Channel, "#"+in.ChannelName)
	if err != nil {
		return DigestSetting{}, err
	}
	configured := configuredFor(c, in)
	isReviewer := c.Caller.Role >= tools.Reviewer
	if !isReviewer && len(configured) > 0 {
		const text = "This channel's digest is in the settings, so only a reviewer may change it."
		return DigestSetting{}, tools.Refuse(tools.Forbidden, text)
	}
	if !isReviewer {
		if err := checkOwnerMaySubscribe(c, in.Channel, products); err != nil {
			return DigestSetting{}, err
		}
	}

	var subscription store.Subscription
	switch {
	case in.On && len(products) > 0:
		subscription = store.SubscribedToOwnShare
	case in.On:
		subscription = store.SubscribedToPortfolio
	case isReviewer:
		subscription = store.SubscribedToNothing
	default:
		subscription = store.DeclinedOwnShare
	}
	if err := c.Subscribe(in.Channel, subscription); err != nil {
		return DigestSetting{}, err
	}
	if in.On && len(configured) > 0 {
		return settingOf(configured), nil
	}
	return DigestSetting{Digest: subscription}, nil
}

// configuredFor returns the digests that the settings give to the channel. While it is on, it gets those and no other.
func configuredFor(c *tools.Context, in DigestRequest) []config.Digest {
	return slices.DeleteFunc(slices.Clone(c.Digests), func(d config.Digest) bool {
		return d.Channel != in.Channel && !strings.EqualFold(d.Channel, "#"+in.ChannelName)
	})
}

func settingOf(configured []config.Digest) DigestSetting {
	setting := DigestSetting{Digest: store.SubscribedToLabel}
	for _, d := range configured {
		if d.Label == "" {
			setting.Digest = store.SubscribedToPortfolio
			continue
		}
		setting.Labels = append(setting.Labels, d.Label)
	}
	return setting
}

// subscribeToLabel is for reviewers, as the digest of the whole portfolio is.
func subscribeToLabel(c *tools.Context, in DigestRequest) (DigestSetting, error) {
	if c.Caller.Role < tools.Reviewer {
		return DigestSetting{}, tools.Refuse(
			tools.Forbidden,
			"Only a reviewer may give a channel the digest of a label.",
		)
	}
	if !in.On {
		return DigestSetting{}, tools.BadArgument("label", "To turn the digest off, leave out the label.")
	}
	labels, err := portfolio.CurrentLabels(c, in.Label)
	if err != nil {
		return DigestSetting{}, err
	}
	if err := c.SubscribeToLabel(in.Channel, labels.String()); err != nil {
		return DigestSetting{}, err
	}
	return DigestSetting{Digest: store.SubscribedToLabel, Labels: []string{labels.String()}}, nil
}

func isChannelID(text string) bool {
	channel, err := rules.ParseChannel(text)
	if err != nil {
		return false
	}
	return channel == text && !strings.HasPrefix(channel, "#")
}

// checkOwnerMaySubscribe refuses unless the caller owns one of the channel's products, and no reviewer has set its
// digest. Anyone can register a product and name any channel as its own, so an owner must not undo a reviewer's choice.
func checkOwnerMaySubscribe(c *tools.Context, channel string, products []rules.Facts) error {
	subscriptions, err := c.Subscriptions()
	if err != nil {
		return err
	}
	isOwner := slices.ContainsFunc(products, func(f rules.Facts) bool { return f.Product.OwnedBy(c.Caller.Person) })
	if !isOwner || subscriptions[channel].ByReviewer() {
		const text = "Only a reviewer may change this channel's digest. An owner may in their product's own channel."
		return tools.Refuse(tools.Forbidden, text)
	}
	return nil
}

func settingCard(_ card.Layout, r DigestSetting) card.Card {
	labelled := "the products labelled " + strings.Join(r.Labels, ", and of those labelled ")
	switch r.Digest {
	case store.SubscribedToOwnShare:
		return card.Notice(card.Done, "This channel gets a digest of what its products' teams owe.")
	case store.SubscribedToPortfolio:
		if len(r.Labels) > 0 {
			return card.Notice(card.Done, "This channel gets the digest of the whole portfolio, and of "+labelled+".")
		}
		return card.Notice(card.Done, "This channel gets the digest of the whole portfolio.")
	case store.SubscribedToLabel:
		return card.Notice(card.Done, "This channel gets the digest of "+labelled+".")
	case store.DeclinedOwnShare:
		return card.Notice(card.Done, "This channel no longer gets its products' digest.")
	default:
		return card.Notice(card.Done, "This channel gets no digest.")
	}
}
