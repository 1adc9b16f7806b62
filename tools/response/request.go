package response

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// RoundQuery is the arguments of get_fix_request.
type RoundQuery struct {
	VulnerabilityRef
	Round int `json:"round"`
}

var getFixRequest = tools.Define(tools.Tool[RoundQuery, Progress]{
	Name:        "get_fix_request",
	Description: "The message that asks the caller to fix a vulnerability in their products.",
	Class:       tools.Direct,
	Run:         fixRequest,
	Card:        fixRequestCard,
})

// fixRequest returns at least one product. It leaves out those that have been fixed since the round.
func fixRequest(c *tools.Context, in RoundQuery) (Progress, error) {
	v, err := in.load(c)
	if err != nil {
		return Progress{}, err
	}
	own, err := surveyOwn(c, v)
	if err != nil {
		return Progress{}, err
	}

	own = slices.DeleteFunc(own, func(s Standing) bool { return !s.awaitsFix() || s.Request.Round != in.Round })
	if len(own) == 0 {
		return Progress{}, tools.Refuse(tools.NotFound, "None of your products is left to fix.")
	}
	return progressOf(c, v, own, Query{}), nil
}

func fixRequestCard(l card.Layout, p Progress) card.Card {
	request := p.Products[0].Request
	where := card.Clip(p.Products[0].ProductName, 60)
	if p.Total > 1 {
		where = card.Count(p.Total, "product")
	}
	c := card.Card{
		Mark:     card.Warning,
		Title:    "Please fix " + card.Clip(p.ID, 60) + " in " + where,
		Subtitle: card.Text{card.Plain(card.Clip(p.Summary, 200))},
		Actions:  []card.Action{answerButton(p.ID), scan.ResponseButton("Where my products stand", p.ID)},
		Footer:   card.Text{card.Plain(whatCountsAsFixed)},
	}

	due := tools.FormatDeadline(request.Due, l.Zone)
	ask := card.NewLine(card.None, card.Plain(request.Told.By.Label()+" asks for a fix by "), card.Strong(due+"."))
	if note := request.Told.Reason; note != "" {
		ask.Text = append(ask.Text, card.Plain("\n“"+note+"”"))
	}
	c.Add("", ask)
	p.Products = slices.Clone(p.Products)
	for i := range p.Products {
		p.Products[i].Request = nil // the date is above, and is the same for all
	}
	c.Add("Your products", productLines(l, p)...)
	return c
}

// productLines draws a page of products, and counts the others.
func productLines(l card.Layout, p Progress) []card.Line {
	lines := card.Lines(p.Products, func(s Standing) card.Line { return standingLine(l, s) })
	if more := p.Total - len(p.Products); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Count(more, "more product")+"."))
	}
	return lines
}
