package product

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/mention"
	"prodsec/tools/readiness"
)

var findMentions = tools.Define(tools.Tool[mention.Query, mention.Mentions]{
	Name:        "find_mentions",
	Description: "The products, services and evidence types that a sentence names.",
	Class:       tools.Direct,
	Fragments:   true,
	Run:         runFindMentions,
})

func runFindMentions(c *tools.Context, in mention.Query) (mention.Mentions, error) {
	f := mention.Finder{Call: c, Query: in, Standings: map[string]readiness.Summary{}}
	found, err := f.All()
	if f.Lenient = true; err == nil && !slices.ContainsFunc(found, func(m mention.Mention) bool { return m.Kind == mention.OfProduct }) {
		found, err = f.All()
	}
	return mention.Mentions{Mentions: found}, err
}
