package findings

// This file has what the Slack door needs to place a report that someone drops.

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/mention"
)

// ReportClues is the arguments of place_results.
type ReportClues struct {
	Clues string `json:"clues,omitempty" max:"5000" jsonschema:"What came with the report: the message, the file's name"`
}

// ReportPlaces are guesses at what a report is for.
type ReportPlaces struct {
	Products []tools.ProductVersion `json:"products"`
	Services []string               `json:"services"`
}

var placeResults = tools.Define(tools.Tool[ReportClues, ReportPlaces]{
	Name:        "place_results",
	Description: "Which of the caller's products, and which service, a scanner's report may be meant for.",
	Class:       tools.Direct,
	Run:         placeReport,
})

const (
	maxProductsOffered = 5
	maxServicesOffered = 3
)

func placeReport(c *tools.Context, in ReportClues) (ReportPlaces, error) {
	products, err := mention.Products(c, in.Clues)
	if err != nil {
		return ReportPlaces{}, err
	}
	products = named(products, func(f rules.Facts) bool {
		return mention.Has(in.Clues, f.Product.Name) || mention.Has(in.Clues, f.Product.ID)
	}, products)

	all := c.Policy.Services()
	scanners := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !rules.IsScannerService(name) })
	services := named(all, func(name string) bool { return mention.Has(in.Clues, name) }, scanners)
	return ReportPlaces{
		Products: tools.Convert(products[:min(len(products), maxProductsOffered)], tools.ProductVersionOf),
		Services: tools.OrEmpty(services[:min(len(services), maxServicesOffered)]),
	}, nil
}

// named returns the items that are named, or the fallback if none is.
func named[T any](items []T, isNamed func(T) bool, fallback []T) []T {
	found := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !isNamed(item) })
	if len(found) == 0 {
		return fallback
	}
	return found
}

// PlacementRequest returns the request that guesses what a report is for. Its result is [ReportPlaces].
func PlacementRequest(clues string) card.Request {
	const maxClues = 4000
	return card.NewRequest(placeResults.Name, ReportClues{Clues: card.Clip(clues, maxClues)})
}

// ResultsCall returns the request that adds a report.
func ResultsCall(in ResultsRequest) card.Request { return card.NewRequest(addResults.Name, in) }

// AddsResults reports whether a request is one of [ResultsCall].
func AddsResults(request card.Request) bool { return request.Tool == addResults.Name }

var (
	reportWords = lazyregexp.New(`(?i)(\s+(sarif|scan|results?|reports?|findings))+$`)
	scopeWords  = lazyregexp.New(`(?i)[\s,(]*\bscope:?\s+([^\s,()]*[^\s,().])\)?`)
)

// ServiceOfLabel returns the service in words such as "SAST results".
func ServiceOfLabel(policy *rules.Policy, label string) (string, bool) {
	typed := reportWords.ReplaceAllString(label, "")
	for _, name := range policy.Services() {
		if strings.EqualFold(name, typed) {
			return name, true
		}
	}
	return "", false
}

// CutScope takes words such as "scope backend" out of a message.
func CutScope(message string) (rest, scope string) {
	found := scopeWords.FindStringSubmatch(message)
	if found == nil {
		return message, ""
	}
	return strings.Replace(message, found[0], "", 1), found[1]
}

// OfferReport draws the card that asks what a report is for. upload is the file's id in Slack.
func OfferReport(name, upload, scope string, places ReportPlaces) card.Card {
	c := card.Notice(card.Question, name+" is a scanner's report. Which product and service is it for?")
	for _, product := range places.Products {
		line := card.NewLine(card.None, card.Strong(product.Title()))
		for _, service := range places.Services {
			request := ResultsRequest{Service: service, Scope: scope}
			request.ProductID = tools.RefOf(product)
			intent := card.Intent{Calls: []card.Request{ResultsCall(request)}, Upload: upload}
			line.Actions = append(line.Actions, card.Action{Label: service, Intent: intent})
		}
		c.Add("", line)
	}

	other := card.Intent{Form: resultsFormName, Topic: hasFile, Upload: upload}
	c.Actions = []card.Action{{Label: "Choose…", Intent: other}}
	const footer = "Nothing is added until you choose. Next time, say “SAST results for PRODUCT”."
	c.Footer = card.Text{card.Plain(footer)}
	if scope != "" {
		c.Subtitle = card.Text{card.Plain("Scope: " + scope)}
	}
	return c
}
