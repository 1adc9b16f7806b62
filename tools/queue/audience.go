package queue

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// An Audience is the people whom a batch of notices may concern.
type Audience struct {
	Owners []rules.Person `json:"owners"`
	// Assignees have one of the assessments, or have just lost one.
	Assignees []rules.Person `json:"assignees"`
	// HasUnassigned means that a notice is about an assessment that nobody has, and so is for all reviewers.
	HasUnassigned bool `json:"has_unassigned"`
}

var getAudience = tools.Define(tools.Tool[NewsQuery, Audience]{
	Name:        "get_news_audience",
	Description: "The owners and assignees of the products in a batch of notices.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Run:         audience,
})

func audience(c *tools.Context, in NewsQuery) (Audience, error) {
	batch, err := c.NoticesInBatch(in.Batch)
	if err != nil {
		return Audience{}, err
	}
	products, err := c.ProductsByID(slices.Collect(maps.Keys(batch)))
	if err != nil {
		return Audience{}, err
	}
	owners := map[string]rules.Person{}
	for _, f := range products {
		for _, owner := range f.Product.Owners {
			owners[owner.InFull()] = owner
		}
	}

	out := Audience{Owners: tools.OrEmpty(slices.Collect(maps.Values(owners))), Assignees: []rules.Person{}}
	named, err := namedAssessments(c, batch)
	if err != nil {
		return Audience{}, err
	}
	for _, f := range named {
		assignee := f.Assessment.Assignee
		if assignee.IsZero() {
			out.HasUnassigned = true
		} else if !slices.Contains(out.Assignees, assignee) {
			out.Assignees = append(out.Assignees, assignee)
		}
	}
	losses, err := lossesIn(c, batch)
	if err != nil {
		return Audience{}, err
	}
	for _, loss := range losses {
		if !slices.Contains(out.Assignees, loss.From) {
			out.Assignees = append(out.Assignees, loss.From)
		}
	}
	return out, nil
}

// namedAssessments loads the assessments whose tasks the notices name, if they can still need action.
func namedAssessments(c *tools.Context, batch map[string][]store.Notice) ([]rules.Facts, error) {
	named, err := store.Gather(c.Tx, slices.Sorted(maps.Keys(batch)), func(productID string) ([]rules.Facts, error) {
		notices := batch[productID]
		if !slices.ContainsFunc(notices, func(n store.Notice) bool { return n.Task.AssessmentID != "" }) {
			return nil, nil
		}
		active, err := c.ActiveOf(productID)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(active, func(f rules.Facts) bool {
			namesIt := func(n store.Notice) bool { return n.Task.AssessmentID == f.Assessment.ID }
			return !slices.ContainsFunc(notices, namesIt)
		}), nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(named...), nil
}
