package assessment

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

// MaxSnooze is the longest that a blocker can be kept out of digests at a time.
const MaxSnooze = 30 * rules.Day

// SnoozeRequest is the arguments of snooze_blocker.
type SnoozeRequest struct {
	Ref
	About  string `json:"about" jsonschema:"The blocker's about: its evidence type, service or question"`
	Until  string `json:"until" jsonschema:"The last day, as YYYY-MM-DD, at most 30 days away"`
	Reason string `json:"reason,omitempty" max:"500"`
}

var snoozeBlocker = tools.New(tools.Spec{
	Name:        SnoozeBlocker,
	Cues:        snoozeCues,
	Class:       tools.Write,
	Description: "Keep one blocker out of digests until a date. The verdict does not change.",
}, func(c *tools.Call, in SnoozeRequest) (Change, error) {
	f, err := in.loadAssessed(c)
	if err != nil {
		return Change{}, err
	}
	blockers := c.Policy.Evaluate(f, c.Now).Blockers
	i := slices.IndexFunc(blockers, func(b rules.Blocker) bool { return rules.Fold(b.About) == rules.Fold(in.About) })
	if i < 0 {
		abouts := tools.Convert(blockers, func(b rules.Blocker) string { return b.About })
		return Change{}, tools.BadArgument("about", "No blocker is about %q; %s", in.About, spell.Hint(in.About, abouts))
	}
	b := blockers[i]
	if !maySnooze(c, b) {
		return Change{}, tools.Refuse(tools.Forbidden, "That is in security's queue, so only a reviewer may snooze it.")
	}
	until, err := tools.ParseDeadline(c, "until", in.Until, MaxSnooze)
	if err == nil {
		err = c.SetSnooze(snoozeOf(f, b), until)
	}
	if err != nil {
		return Change{}, err
	}
	e := &edit{call: c, Facts: f}
	return e.finish(e.record(store.EventSnooze, b.About, "snoozed “"+b.Text+"” in digests until "+tools.Until(until, c.Zone), oneLine(in.Reason)))
})

func maySnooze(c *tools.Call, b rules.Blocker) bool {
	return b.WaitingOn == rules.Team || c.Caller.Role >= tools.Reviewer
}

// snoozeOf includes the kind, so that a blocker that turns into another is heard of.
func snoozeOf(f rules.Facts, b rules.Blocker) store.Snooze {
	return store.Snooze{AssessmentID: f.Assessment.ID, About: b.About, Kind: b.Kind}
}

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

var setDigest = tools.New(tools.Spec{
	Name:        SetDigest,
	Class:       tools.Direct,
	Changes:     true,
	Description: "Turn a channel's digest on or off. A product's own channel gets its share, and any other the whole portfolio.",
}, func(c *tools.Call, in DigestRequest) (DigestSetting, error) {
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
})

// A Survey is every blocker that calls for action, oldest first, and the
// products whose current version has never had an assessment.
type Survey struct {
	Blockers   []PortfolioBlocker `json:"blockers"`
	Unassessed Unassessed         `json:"unassessed"`
	// UnassessedWithChannel is filled in only on request.
	UnassessedWithChannel []store.Listing `json:"-"`
	// AuditHead is for the digest to carry out of the database's reach.
	AuditHead string `json:"audit_head,omitempty"`
	Basis
}

// SurveyRequest is the arguments of survey_blockers.
type SurveyRequest struct {
	ByChannel bool `json:"by_channel,omitempty"`
}

var surveyBlockers = tools.New(tools.Spec{
	Name:        SurveyBlockers,
	Class:       tools.Direct,
	Description: "Every blocker of the portfolio, unpaged, for the digest.",
}, func(c *tools.Call, in SurveyRequest) (Survey, error) {
	s, err := survey(c)
	if err == nil && in.ByChannel {
		s.UnassessedWithChannel, err = c.UnassessedWithChannel()
	}
	if err != nil {
		return s, err
	}
	head, err := c.Head()
	if head.Seq > 0 {
		s.AuditHead = head.String()
	}
	return s, err
})
