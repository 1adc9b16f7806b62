package report

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// DigestRequest is the arguments of set_digest.
type DigestRequest struct {
	Channel     string `json:"channel" jsonschema:"The channel's id"`
	ChannelName string `json:"channel_name,omitempty" jsonschema:"Its name, by which a product may know it"`
	On          bool   `json:"on"`
}

// DigestSetting is the result of set_digest.
type DigestSetting struct {
	Digest store.Subscription `json:"digest"`
}

var setDigest = tools.Define(tools.Tool[DigestRequest, DigestSetting]{
	Name:        "set_digest",
	Description: "Turn a channel's digest on or off. A product's own channel gets its share, and any other the whole portfolio.",
	Class:       tools.Direct,
	Changes:     true,
	Run:         runSetDigest,
	Card:        settingCard,
	Help:        []tools.Help{{Ask: "/prodsec digest on|off", Gives: "this channel's digest"}},
})

func runSetDigest(c *tools.Context, in DigestRequest) (DigestSetting, error) {
	if id, err := rules.ParseChannel(in.Channel); err != nil || id != in.Channel || id[0] == '#' {
		return DigestSetting{}, tools.BadArgument("channel", "Give the channel's id, such as C024BE91L.")
	}
	products, err := c.InChannel(in.Channel, "#"+in.ChannelName)
	if err != nil {
		return DigestSetting{}, err
	}
	// Anyone can register a product and name a channel as its own, so an owner's say stops at the team's share.
	current, err := c.Subscriptions()
	if err != nil {
		return DigestSetting{}, err
	}
	isReviewer := c.Caller.Role >= tools.Reviewer
	owns := slices.ContainsFunc(products, func(f rules.Facts) bool { return f.Product.OwnedBy(c.Caller.Person) })
	if !isReviewer && (!owns || current[in.Channel].ByReviewer()) {
		return DigestSetting{}, tools.Refuse(tools.Forbidden, "Only a reviewer may change this channel's digest. An owner may in their product's own channel.")
	}
	out := DigestSetting{store.SubscribedToNothing}
	switch {
	case in.On && len(products) > 0:
		out.Digest = store.SubscribedToOwnShare
	case in.On:
		out.Digest = store.SubscribedToPortfolio
	case !isReviewer:
		out.Digest = store.DeclinedOwnShare
	}
	return out, c.Subscribe(in.Channel, out.Digest)
}

func settingCard(l card.Layout, r DigestSetting) card.Card {
	switch r.Digest {
	case store.SubscribedToOwnShare:
		return card.Notice(card.Done, "This channel gets a digest of what its products' teams owe.")
	case store.SubscribedToPortfolio:
		return card.Notice(card.Done, "This channel gets the digest of the whole portfolio.")
	case store.DeclinedOwnShare:
		return card.Notice(card.Done, "This channel no longer gets its products' digest.")
	default:
		return card.Notice(card.Done, "This channel gets no digest.")
	}
}
