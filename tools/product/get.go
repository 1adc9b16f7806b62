package product

import (
	"cmp"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A Product is what is on file about one product.
type Product struct {
	tools.ProductVersion
	Type          string `json:"type"`
	Environment   string `json:"environment"`
	Channel       string `json:"channel"`
	RepositoryURL string `json:"repository_url"`
	// TestURL is given only to owners and reviewers.
	TestURL string `json:"test_url,omitempty"`
	// Answers has each of Questions, which are those that are asked of it, with null for unknown.
	Answers   rules.Answers    `json:"answers"`
	Questions []rules.Question `json:"questions"`
}

var getProduct = tools.Define(tools.Tool[tools.ProductRef, Product]{
	Name:        "get_product_info",
	Description: "A product's version, type, environment, owners, channel and answers to the intake questions.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runGetProduct,
	Card:        productCard,
	Cues:        productCues,
	Help:        []tools.Help{{Ask: "who owns PRODUCT?", Gives: "owners, details and answers"}},
})

func runGetProduct(c *tools.Context, in tools.ProductRef) (Product, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Product{}, err
	}
	return productOf(c, f), nil
}

func productOf(c *tools.Context, f rules.Facts) Product {
	p := f.Product
	out := Product{
		ProductVersion: tools.ProductVersionOf(f), Type: p.Type, Environment: p.Environment, Channel: p.Channel, RepositoryURL: p.RepositoryURL,
	}
	if p.TestURL != "" && c.Reveal(p) {
		out.TestURL = p.TestURL
	}
	out.Questions, out.Answers = c.Policy.Asked(f.Version.Answers)
	for _, q := range out.Questions {
		if _, known := out.Answers[q.Field]; !known {
			out.Answers[q.Field] = ""
		}
	}
	return out
}

func productCard(l card.Layout, r Product) card.Card {
	c := card.Card{Title: r.Title(), Subtitle: readiness.Subtitle(r.ProductVersion)}
	var details []card.Line
	detail := func(label, value string) {
		if value != "" {
			details = append(details, card.NewLine(card.None, card.Strong(label), card.Plain("  "+value)))
		}
	}
	for _, owner := range r.Owners {
		detail("Owner", card.Join(owner.Name, owner.ID()))
	}
	detail("Type", r.Type)
	detail("Environment", r.Environment)
	if strings.HasPrefix(r.Channel, "#") {
		detail("Channel", r.Channel)
	} else if r.Channel != "" {
		details = append(details, card.NewLine(card.None, card.Strong("Channel"), card.Plain("  "), card.Span{Text: r.Channel, Style: card.ChannelStyle}))
	}
	detail("Repository", r.RepositoryURL)
	detail("Test URL", r.TestURL)
	c.Add("", details...)
	c.Add("Answers", card.Lines(r.Questions, func(q rules.Question) card.Line {
		return card.NewLine(card.Bullet, card.Plain(q.Text+" "), card.Strong(card.Words(cmp.Or(r.Answers[q.Field], "unknown"))))
	})...)
	ref, product := tools.ProductRef{ProductID: r.ProductID}, tools.ProductVersion{ProductID: r.ProductID}
	c.Actions = []card.Action{
		card.Button("Readiness", "check_assessment_readiness", ref), tools.FormButton("Edit", "edit", product),
		tools.FormButton("Start the next version", "version", product), card.Button("History", "get_history", ref),
	}
	return c
}
