package release

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// LiveVersions is the result of list_live_versions.
type LiveVersions struct {
	tools.ProductVersion
	KeepsVersions bool `json:"keeps_versions"`
	// Versions are newest first.
	Versions []LiveVersion `json:"versions"`
	tools.Paged
}

// A LiveVersion is signed off, and has not ended.
type LiveVersion struct {
	tools.ProductVersion
	Stage    rules.Stage `json:"stage"`
	SignedAt time.Time   `json:"signed_at"`
	// Risks say why it is at risk.
	Risks []string `json:"risks"`
}

// LiveQuery is the arguments of list_live_versions.
type LiveQuery struct {
	tools.ProductRef
	tools.Paging
}

var listLiveVersions = tools.Define(tools.Tool[LiveQuery, LiveVersions]{
	Name:        "list_live_versions",
	Description: "A product's live versions, which are signed off and have not ended, and which of them are at risk.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         listLive,
	Card:        liveCard,
	Questions:   liveQuestions,
})

func listLive(c *tools.Context, in LiveQuery) (LiveVersions, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return LiveVersions{}, err
	}
	live, err := c.LiveVersions(f.Product.ID)
	if err != nil {
		return LiveVersions{}, err
	}
	slices.Reverse(live)

	describe := func(f rules.Facts) LiveVersion {
		verdict := c.Policy.Evaluate(f, c.Now)
		return LiveVersion{
			ProductVersion: tools.ProductVersionOf(f),
			Stage:          rules.StageOf(f, verdict),
			SignedAt:       f.Assessment.SignOff.Signed.At,
			Risks:          verdict.Outstanding(),
		}
	}
	return LiveVersions{
		ProductVersion: tools.ProductVersionOf(f),
		KeepsVersions:  f.Product.KeepsVersions,
		Versions:       tools.Convert(tools.PageOf(live, in.Page()), describe),
		Paged:          tools.Paged{Total: len(live), Offset: in.Offset},
	}, nil
}

func liveCard(l card.Layout, r LiveVersions) card.Card {
	if r.Retired {
		return card.Notice(card.Idle, r.ProductName+" is retired, so none of its versions is watched.")
	}
	c := card.Card{Title: card.Join(r.ProductName, card.Count(r.Total, "live version"))}
	if r.Total == 0 {
		c.Add("", card.PlainLine("A version is live from its sign-off until it is ended."))
	}
	c.Add("", card.Lines(r.Versions, func(v LiveVersion) card.Line { return liveLine(l, v) })...)
	c.Add("", keepingLine(r))
	tools.Paginate(&c, r.Paged, len(r.Versions), "list_live_versions", tools.ProductRef{ProductID: r.ProductID})
	return c
}

func liveLine(l card.Layout, v LiveVersion) card.Line {
	signed := card.Plain(" · signed off on " + l.Date(v.SignedAt))
	line := card.NewLine(card.Signed, card.Strong(card.Clip(v.Title(), 80)), signed)
	if v.Stage == rules.StageAtRisk {
		line.Mark = card.Warning
		line.Text = append(line.Text, card.Plain(" · "), card.Strong("at risk"))
		line.Note = card.Join(v.Risks...)
	}

	end := card.Button("End", "end_version", card.Args{"product_id": v.ProductID, "version": v.AssessmentID})
	end.Confirm = "Does " + card.Clip(v.Title(), 80) + " no longer run anywhere? It will not be watched any more."
	open := card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: v.AssessmentID})
	line.Actions = []card.Action{open, readiness.NewSBOMButton(v.ProductVersion), end}
	return line
}

func keepingLine(r LiveVersions) card.Line {
	text, label := "Each sign-off ends the versions before it.", "Keep them live"
	if r.KeepsVersions {
		text, label = "Each version stays live until a reviewer ends it.", "End them at each sign-off"
	}
	line := card.FaintLine(text)
	save := card.NewRequest("save_product", tools.ProductRef{ProductID: r.ProductID})
	line.Actions = []card.Action{card.RequestButton(label, save.With("keeps_versions", !r.KeepsVersions))}
	return line
}
