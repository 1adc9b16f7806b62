package queue

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// NewsQuery is the arguments of get_news and get_news_audience.
type NewsQuery struct {
	Batch string      `json:"batch"`
	Party rules.Party `json:"party" enum:"team,security"`
}

// News is what one person should hear of a batch of notices. It is worked out
// when it is sent, so it leaves out what has been dealt with meanwhile.
type News struct {
	// Products and Tasks are the first of Total.
	Products []ProductNews `json:"products"`
	Tasks    []Task        `json:"tasks"`
	Total    int           `json:"total"`
	tools.Basis
}

// ProductNews is what an owner should hear of one product.
type ProductNews struct {
	Owned
	Events  []store.Event          `json:"events"`
	Lapsing []readiness.WaiverLine `json:"lapsing"`
}

// An Audience is the owners whom a batch concerns.
type Audience struct {
	Owners []rules.Person `json:"owners"`
}

var getAudience = tools.Define(tools.Tool[NewsQuery, Audience]{
	Name:        "get_news_audience",
	Description: "The owners of the products in a batch of notices.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Run:         runGetAudience,
})

func runGetAudience(c *tools.Context, in NewsQuery) (Audience, error) {
	batch, err := c.Batch(in.Batch)
	owners := map[string]rules.Person{}
	for id := range batch {
		f, err := c.Product(id)
		if err != nil {
			return Audience{}, err
		}
		for _, owner := range f.Product.Owners {
			owners[owner.InFull()] = owner
		}
	}
	return Audience{Owners: tools.OrEmpty(slices.Collect(maps.Values(owners)))}, err
}

var getNews = tools.Define(tools.Tool[NewsQuery, News]{
	Name:        "get_news",
	Description: "The caller's share of a batch of notices.",
	Class:       tools.Direct,
	Run:         runGetNews,
	Card:        NewsCard,
})

func runGetNews(c *tools.Context, in NewsQuery) (News, error) {
	c.Restrict()
	news := News{Products: []ProductNews{}, Tasks: []Task{}, Basis: tools.BasisOf(c)}
	batch, err := c.Batch(in.Batch)
	if err != nil {
		return news, err
	}
	if in.Party == rules.Security {
		tasks, err := newTasks(c, batch)
		news.Tasks, news.Total = tools.Window(tasks, store.Page{Limit: 8}), len(tasks)
		return news, err
	}
	mine, err := c.OwnedBy(c.Caller.Person)
	for _, f := range mine {
		if len(batch[f.Product.ID]) == 0 {
			continue
		}
		p, err := productNews(c, f, batch[f.Product.ID])
		if err != nil {
			return news, err
		}
		if len(p.Events)+len(p.Lapsing) > 0 {
			news.Products = append(news.Products, p)
		}
	}
	news.Products, news.Total = tools.Window(news.Products, store.Page{Limit: 5}), len(news.Products)
	return news, err
}

// eventsOf returns the history entries that notices point at, oldest first, less the caller's own.
func eventsOf(c *tools.Context, notices []store.Notice) ([]store.Event, error) {
	events := []store.Event{}
	for _, n := range notices {
		found, err := c.History(n.ProductID, n.Revision-1, n.Revision)
		if err != nil {
			return nil, err
		}
		if len(found) == 1 && !found[0].By.Is(c.Caller.Person) {
			events = append(events, found[0])
		}
	}
	return events, nil
}

func productNews(c *tools.Context, f rules.Facts, notices []store.Notice) (p ProductNews, err error) {
	p = ProductNews{Lapsing: []readiness.WaiverLine{}}
	if p.Owned, err = ownedOf(c, f); err != nil {
		return p, err
	}
	for _, n := range notices {
		if n.WaiverID == "" {
			continue
		}
		holder, err := c.AssessmentWithWaiver(n.WaiverID)
		if err != nil {
			return p, err
		}
		// One that has been renewed, or whose requirement has since been met, is no news.
		matters := holder.Assessment.Status.Open() || f.Assessment != nil && f.Assessment.ID == holder.Assessment.ID
		for _, w := range c.Policy.Evaluate(holder, c.Now).Waivers() {
			if matters && w.ID == n.WaiverID {
				p.Lapsing = append(p.Lapsing, readiness.WaiverLineOf(c.Policy, w))
			}
		}
	}
	p.Events, err = eventsOf(c, notices)
	return p, err
}

// newTasks finds the tasks that the batch's events gave rise to, and that are still to do.
func newTasks(c *tools.Context, batch map[string][]store.Notice) ([]Task, error) {
	arose := map[string][]store.Event{} // by assessment id
	for _, notices := range batch {
		events, err := eventsOf(c, notices)
		if err != nil {
			return nil, err
		}
		for _, n := range notices {
			if n.WaiverID == "" {
				continue
			}
			holder, err := c.AssessmentWithWaiver(n.WaiverID)
			if err != nil {
				return nil, err
			}
			i := slices.IndexFunc(holder.Assessment.Waivers, func(w rules.Waiver) bool { return w.ID == n.WaiverID })
			events = append(events, store.Event{AssessmentID: holder.Assessment.ID, At: holder.Assessment.Waivers[i].ExpiresAt})
		}
		for _, e := range events {
			arose[e.AssessmentID] = append(arose[e.AssessmentID], e)
		}
	}
	active, err := c.Active()
	if err != nil {
		return nil, err
	}
	queue, err := queueOf(c, slices.DeleteFunc(active, func(f rules.Facts) bool { return arose[f.Assessment.ID] == nil }))
	return slices.DeleteFunc(queue, func(t Task) bool {
		return !slices.ContainsFunc(arose[t.AssessmentID], func(e store.Event) bool {
			return e.At.Equal(t.Since) || e.Kind == store.EventAnswers && t.Kind == TaskStart
		})
	}), err
}
