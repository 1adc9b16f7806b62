package owners

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// The limits on requests, which keep them from flooding anyone.
const (
	maxPerPersonPerDay  = 3
	maxPerProductPerDay = 3
)

// Request is the arguments of request_ownership.
type Request struct {
	tools.ProductRef
	Reason string `json:"reason,omitempty" jsonschema:"Why the asker should be an owner"`
}

// Requested is the result of request_ownership.
type Requested struct {
	store.OwnerRequest
	// ToReviewers is true if the reviewers were asked, because the product has no owner who can be reached.
	ToReviewers bool `json:"to_reviewers"`
}

// Preview implements [tools.Previewer].
func (r Requested) Preview(t tools.Tense) []string {
	return []string{r.ProductName, t.Verb("asked", "ask") + " to become an owner"}
}

var requestOwnership = tools.Define(tools.Tool[Request, Requested]{
	Name:        "request_ownership",
	Description: "Ask to become an owner of a product. It gives no access until an owner or a reviewer grants it.",
	Class:       tools.Write,
	OnlyAdds:    true,
	Run:         request,
	Card:        requestedCard,
	Forms:       []tools.Form{{Name: "request_ownership", Build: requestForm}},
	Questions:   requestQuestions,
})

func request(c *tools.Context, in Request) (Requested, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Requested{}, err
	}
	if err := checkMayAsk(c, f.Product); err != nil {
		return Requested{}, err
	}

	asked := c.Act(tools.OneLine(in.Reason))
	r := store.OwnerRequest{ProductID: f.Product.ID, ProductName: f.Product.Name, Asked: asked}
	if err := c.AddOwnerRequest(&r); err != nil {
		return Requested{}, err
	}
	hasOwner, err := hasKnownOwner(c, f.Product)
	if err != nil {
		return Requested{}, err
	}
	if hasOwner {
		err = c.SendMessages(r.ID, f.Product.Owners, showRequest(r.ID))
	} else {
		err = askReviewers(c, r)
	}
	if err != nil {
		return Requested{}, err
	}
	return Requested{OwnerRequest: r, ToReviewers: !hasOwner}, nil
}

// checkMayAsk refuses a request that is needless, that repeats one, or that is past a limit.
func checkMayAsk(c *tools.Context, p rules.Product) error {
	asker := c.Caller.Person
	if asker.Email == "" && asker.SlackID == "" {
		return tools.Refuse(tools.Invalid, "An owner needs an e-mail address or a Slack id, and you have neither here.")
	}
	if p.OwnedBy(asker) {
		return tools.Refuse(tools.Conflict, "You own %s already.", p.Name)
	}
	recent, err := c.RecentOwnerRequests()
	if err != nil {
		return err
	}

	var byAsker, forProduct int
	for _, r := range recent {
		isAskers, isProducts := r.Asked.By.Is(asker), r.ProductID == p.ID
		if isAskers && isProducts && r.State != store.RequestGranted {
			return repeatRefusal(c, r)
		}
		isToday := c.Now.Sub(r.Asked.At) < rules.Day
		if isToday && isAskers {
			byAsker++
		}
		if isToday && isProducts {
			forProduct++
		}
	}

	const otherwise = "Ask again tomorrow, or have an owner add you with Add a teammate, on its Details."
	if byAsker >= maxPerPersonPerDay {
		return tools.Refuse(tools.Conflict, "You have asked for %d products within a day. %s", byAsker, otherwise)
	}
	if forProduct >= maxPerProductPerDay {
		const format = "%d people have asked for %s within a day. %s"
		return tools.Refuse(tools.Conflict, format, forProduct, p.Name, otherwise)
	}
	return nil
}

func repeatRefusal(c *tools.Context, r store.OwnerRequest) error {
	if r.State == store.RequestOpen {
		return tools.Refuse(tools.Conflict, "You have asked for %s already. You will hear the answer.", r.ProductName)
	}
	again := card.Layout{Zone: c.Zone}.Date(r.Asked.At.Add(store.OwnerRequestLife))
	const format = "%s declined your request for %s. You can ask again after %s."
	return tools.Refuse(tools.Conflict, format, r.Decided.By.Label(), r.ProductName, again)
}

// hasKnownOwner reports whether p has an owner who is not known to be missing from Slack.
func hasKnownOwner(c *tools.Context, p rules.Product) (bool, error) {
	for _, owner := range p.Owners {
		isUnknown, err := c.IsUnknownOwner(owner)
		if err != nil {
			return false, err
		}
		if !isUnknown {
			return true, nil
		}
	}
	return false, nil
}

// askReviewers sends the reviewers at most one message a day, which lists all that wait. Home has the later ones.
func askReviewers(c *tools.Context, r store.OwnerRequest) error {
	isFirst, err := c.IsFirstWithin("owner requests", rules.Day)
	if err != nil || !isFirst {
		return err
	}
	return c.SendToReviewers(r.ID, card.NewRequest("list_owner_requests", Query{}))
}

func requestedCard(_ card.Layout, r Requested) card.Card {
	who := "Its owners have been asked, and one of them or a reviewer decides."
	if r.ToReviewers {
		who = "It has no owner whom I can reach, so a reviewer decides."
	}
	c := card.Notice(card.Waiting, "You asked to become an owner of "+r.ProductName+".")
	c.Add("", card.PlainLine(who+" You will hear the answer, and have no more access until then."))
	return c
}

func requestForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	if len(in.About) != 1 {
		return card.Form{}, tools.BadArgument("about", "Ask me again with the product's name.")
	}
	f, err := c.Load(tools.View, "product_id", in.About[0])
	if err != nil {
		return card.Form{}, err
	}
	if err := checkMayAsk(c, f.Product); err != nil {
		return card.Form{}, err
	}
	why := card.Field{
		Name:      "reason",
		Label:     "Why",
		Hint:      "Its owners and the reviewers can read this.",
		Optional:  true,
		MaxLength: tools.MaxLine,
	}
	return card.Form{
		Title:     "Ask to become an owner",
		Submit:    "Ask",
		Intro:     card.Text{card.Strong(f.Product.Name), card.Plain("\nAn owner or a reviewer decides.")},
		Fields:    []card.Field{why},
		Arguments: card.Args{"product_id": f.Product.ID},
	}, nil
}
