package product

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Product is the result of get_product_info.
type Product struct {
	readiness.Standing
	Type          string `json:"type"`
	Environment   string `json:"environment"`
	Channel       string `json:"channel"`
	RepositoryURL string `json:"repository_url"`
	KeepsVersions bool   `json:"keeps_versions"`
	// Labels has each value by its name.
	Labels map[string]string `json:"labels,omitempty"`
	// MergedFrom are the products that have been merged into this one. Each keeps its own record.
	MergedFrom []store.Listing `json:"merged_from,omitempty"`
	// TestURL is given only to owners and reviewers.
	TestURL string `json:"test_url,omitempty"`
	// Questions are those that apply to the product. Answers has an entry for each, with null for unknown.
	Answers   rules.Answers    `json:"answers"`
	Questions []rules.Question `json:"questions"`
}

var getProduct = tools.Define(tools.Tool[tools.ProductVersionRef, Product]{
	Name:        "get_product_info",
	Description: "A product's version, type, environment, labels, owners, channel and answers to the intake questions.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         get,
	Card:        productCard,
	Help:        []tools.Help{{Ask: "who owns PRODUCT?", Gives: "owners, details and answers"}},
	Questions:   getQuestions,
})

func get(c *tools.Context, in tools.ProductVersionRef) (Product, error) {
	f, err := in.View(c)
	if err != nil {
		return Product{}, err
	}
	standing, err := readiness.StandingOf(c, f, c.Policy.Evaluate(f, c.Now))
	if err != nil {
		return Product{}, err
	}
	questions, answers := c.Policy.Asked(f.Version.Answers)
	for _, q := range questions {
		if _, known := answers[q.Field]; !known {
			answers[q.Field] = ""
		}
	}

	p := f.Product
	out := Product{
		Standing:      standing,
		Type:          p.Type,
		Environment:   p.Environment,
		Channel:       p.Channel,
		RepositoryURL: p.RepositoryURL,
		KeepsVersions: p.KeepsVersions,
		Labels:        p.Labels.Map(),
		Answers:       answers,
		Questions:     questions,
	}
	out.MergedFrom, err = c.MergedInto(p.ID)
	if err != nil {
		return Product{}, err
	}
	if p.TestURL == "" {
		return out, nil
	}
	if c.Reveal(p) {
		out.TestURL = p.TestURL
	}
	return out, nil
}

func productCard(l card.Layout, p Product) card.Card {
	var part card.Card
	if details := detailLines(p); len(details) > 0 {
		part.Sections = []card.Section{{Apart: true, Lines: details}}
	}
	if !p.Superseded {
		part.Sections = append(part.Sections, card.Section{Actions: ownerButtons(p.ProductID)})
	}
	part.Add("Merged into it", mergedLines(p.MergedFrom)...)
	part.Add("Answers", answerLines(p)...)
	part.Actions = detailButtons(p)
	return readiness.ProductCard(l, p.Standing, readiness.LeadDetails, part)
}

// detailButtons opens no form from an earlier version's card, since a form starts from the current one.
func detailButtons(p Product) []card.Action {
	ref := tools.ProductRef{ProductID: p.ProductID}
	live := card.Button("Live versions", "list_live_versions", ref)
	history := card.Button("History", "get_history", ref)
	if p.Superseded {
		return []card.Action{live, history}
	}
	return []card.Action{
		card.FormButton("Edit", "edit", p.ProductID),
		card.FormButton("Start the next version", "version", p.ProductID),
		live,
		history,
		card.FormButton("Merge into another", "merge", p.ProductID),
		card.FormButton("Retire", "retire_product", p.ProductID),
	}
}

// ownerButtons are both for everyone, because the card can be shared. Each click is authorised.
func ownerButtons(productID string) []card.Action {
	return []card.Action{
		card.FormButton("Add a teammate", "add_owner", productID),
		card.FormButton("Ask to become an owner", "request_ownership", productID),
	}
}

func mergedLines(merged []store.Listing) []card.Line {
	const most = 5
	lines := card.Lines(merged[:min(len(merged), most)], func(l store.Listing) card.Line {
		line := card.NewLine(card.Bullet, card.Plain(card.Join(l.Name, l.ID)))
		line.Actions = []card.Action{card.Button("Its record", "get_product_info", tools.ProductRef{ProductID: l.ID})}
		return line
	})
	if more := len(merged) - len(lines); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Number(more)+" more, among the retired products."))
	}
	return lines
}

// detailLines has a line for each detail that is set.
func detailLines(p Product) []card.Line {
	var lines []card.Line
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, card.NewLine(card.None, card.Strong(label), card.Plain("  "+value)))
		}
	}

	for _, owner := range p.Owners {
		add("Owner", card.Join(owner.Name, owner.ID()))
	}
	add("Type", p.Type)
	add("Environment", p.Environment)
	for _, name := range slices.Sorted(maps.Keys(p.Labels)) {
		add("Label", name+"="+p.Labels[name])
	}
	isChannelID := p.Channel != "" && !strings.HasPrefix(p.Channel, "#")
	if isChannelID {
		link := card.Span{Text: p.Channel, Style: card.ChannelStyle}
		lines = append(lines, card.NewLine(card.None, card.Strong("Channel"), card.Plain("  "), link))
	} else {
		add("Channel", p.Channel)
	}
	add("Repository", p.RepositoryURL)
	add("Test URL", p.TestURL)
	return lines
}

func answerLines(p Product) []card.Line {
	return card.Lines(p.Questions, func(q rules.Question) card.Line {
		answer := cmp.Or(p.Answers[q.Field], "unknown")
		return card.NewLine(card.Bullet, card.Plain(q.Text+" "), card.Strong(card.Words(answer)))
	})
}
