package queue

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// How much one notification shows.
const (
	maxNewsTasks    = 8
	maxNewsProducts = 5
)

// NewsQuery is the arguments of get_news and get_news_audience.
type NewsQuery struct {
	Batch string      `json:"batch"`
	Party rules.Party `json:"party" enum:"team,security"`
}

// News is one person's part of a batch of notices.
// It is read when it is sent, so it leaves out what has been done since.
type News struct {
	// Products are for an owner, and Tasks for a reviewer. They are the first of Total.
	Products []ProductNews `json:"products"`
	Tasks    []Task        `json:"tasks"`
	Total    int           `json:"total"`
	// Handed are the first of the assessments that someone else has assigned to the reviewer.
	Handed      []Handover `json:"handed,omitempty"`
	HandedTotal int        `json:"handed_total,omitempty"`
	// Lost are the first of those that someone else has taken out of the reviewer's queue.
	Lost      []Loss `json:"lost,omitempty"`
	LostTotal int    `json:"lost_total,omitempty"`
	tools.Basis
}

// IsEmpty reports whether there is nothing to tell.
func (n News) IsEmpty() bool { return n.Total+n.HandedTotal+n.LostTotal == 0 }

// ProductNews is what an owner is told of one product.
type ProductNews struct {
	Owned
	Events  []store.Event          `json:"events"`
	Lapsing []readiness.WaiverLine `json:"lapsing"`
}

var getNews = tools.Define(tools.Tool[NewsQuery, News]{
	Name:        "get_news",
	Description: "The caller's share of a batch of notices.",
	Class:       tools.Direct,
	Run:         news,
	Card:        newsCard,
})

func news(c *tools.Context, in NewsQuery) (News, error) {
	batch, err := c.NoticesInBatch(in.Batch)
	if err != nil {
		return News{}, err
	}
	out := News{Products: []ProductNews{}, Tasks: []Task{}, Basis: tools.BasisOf(c)}
	if in.Party == rules.Security {
		if err := out.addReviewerNews(c, batch); err != nil {
			return News{}, err
		}
		if err := out.addLosses(c, batch); err != nil {
			return News{}, err
		}
		return out, nil
	}

	products, err := ownerNews(c, batch)
	if err != nil {
		return News{}, err
	}
	out.Products = tools.PageOf(products, store.Page{Limit: maxNewsProducts})
	out.Total = len(products)
	return out, nil
}

// eventOf returns the history entry that a notice is about. A notice of a lapsing waiver has none.
func eventOf(c *tools.Context, n store.Notice) (event store.Event, found bool, err error) {
	events, err := c.History(n.ProductID, n.Revision-1, n.Revision)
	if err != nil || len(events) == 0 {
		return store.Event{}, false, err
	}
	return events[0], true, nil
}

// ownerNews returns the news of the products that the caller owns now.
func ownerNews(c *tools.Context, batch map[string][]store.Notice) ([]ProductNews, error) {
	ids, err := c.OwnedIDsWithRetired(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return len(batch[id]) == 0 })
	all, err := store.Gather(c.Tx, ids, func(id string) (ProductNews, error) { return productNews(c, id, batch[id]) })
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(p ProductNews) bool { return len(p.Events)+len(p.Lapsing) == 0 }), nil
}

func productNews(c *tools.Context, productID string, notices []store.Notice) (ProductNews, error) {
	owned, err := loadOwned(c, productID)
	if err != nil {
		return ProductNews{}, err
	}
	// A retired product's only news is its retirement, which no notice follows.
	notices = slices.DeleteFunc(notices, func(n store.Notice) bool { return n.At.Before(owned.retiredAt) })
	product := ProductNews{Owned: owned, Events: []store.Event{}, Lapsing: []readiness.WaiverLine{}}
	for _, n := range notices {
		if n.WaiverID != "" {
			if err := product.addLapsing(c, n.WaiverID); err != nil {
				return ProductNews{}, err
			}
			continue
		}
		event, found, err := eventOf(c, n)
		if err != nil {
			return ProductNews{}, err
		}
		if found && !event.By.Is(c.Caller.Person) {
			product.Events = append(product.Events, event)
		}
	}
	return product, nil
}

// addLapsing adds a waiver if a verdict still rests on it.
// That is not so if it has been renewed, or if its requirement has been met.
func (p *ProductNews) addLapsing(c *tools.Context, waiverID string) error {
	f, err := c.AssessmentWithWaiver(waiverID)
	if err != nil {
		return err
	}
	isCurrent := f.Assessment.ID == p.AssessmentID
	isKept := f.Assessment.IsLive() && f.Product.KeepsVersions
	if f.Assessment.IsEnded() || !isCurrent && !isKept && !f.Assessment.Status.Open() {
		return nil
	}
	for _, w := range c.Policy.Evaluate(f, c.Now).Waivers() {
		if w.ID == waiverID {
			p.Lapsing = append(p.Lapsing, readiness.WaiverLineOf(c.Policy, w))
		}
	}
	return nil
}
