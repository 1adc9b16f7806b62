package owners

import (
	"errors"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A RequestRef is the argument of a tool that is about one request.
type RequestRef struct {
	RequestID string `json:"request_id" jsonschema:"Such as OWN-001"`
}

// load loads the request and its product. It checks no right.
func (ref RequestRef) load(c *tools.Context) (store.OwnerRequest, rules.Facts, error) {
	r, err := c.OwnerRequest(ref.RequestID)
	if errors.Is(err, store.ErrNotFound) {
		refusal := tools.Refuse(tools.NotFound, "There is no request “%s”.", ref.RequestID)
		return store.OwnerRequest{}, rules.Facts{}, refusal
	}
	if err != nil {
		return store.OwnerRequest{}, rules.Facts{}, err
	}
	f, err := c.Product(r.ProductID)
	if err != nil {
		return store.OwnerRequest{}, rules.Facts{}, err
	}
	return r, f, nil
}

// A Standing is a request as it stands now.
type Standing struct {
	store.OwnerRequest
}

var getRequest = tools.Define(tools.Tool[RequestRef, Standing]{
	Name:        "get_owner_request",
	Description: "The message about a request: the question for those who may decide, or the answer for who asked.",
	Class:       tools.Direct,
	Run:         get,
	Card:        standingCard,
})

func showRequest(id string) card.Request {
	return card.NewRequest("get_owner_request", RequestRef{RequestID: id})
}

// get refuses what is no longer worth a message, so that none is sent.
func get(c *tools.Context, in RequestRef) (Standing, error) {
	r, f, err := in.load(c)
	if err != nil {
		return Standing{}, err
	}
	if r.Asked.By.Is(c.Caller.Person) && r.State != store.RequestOpen {
		return Standing{OwnerRequest: r}, nil
	}
	if err := c.Authorize(tools.Contribute, f.Product); err != nil {
		return Standing{}, err
	}
	if r.State != store.RequestOpen || r.HasLapsed(c.Now) || f.Product.IsRetired() {
		return Standing{}, tools.Refuse(tools.NotFound, "%s is no longer waiting.", r.ID)
	}
	return Standing{OwnerRequest: r}, nil
}

func standingCard(l card.Layout, s Standing) card.Card {
	asker, decider := s.Asked.By.Label(), s.Decided.By.Label()
	switch s.State {
	case store.RequestGranted:
		return card.Notice(card.Done, decider+" made "+asker+" an owner of "+s.ProductName+".")
	case store.RequestDeclined:
		text := decider + " declined the request of " + asker + " to become an owner of " + s.ProductName + "."
		return card.Notice(card.None, text)
	default:
		c := card.Card{Footer: card.Text{card.Plain(whatOwnersSee)}}
		c.Add("", openLine(l, s.OwnerRequest))
		return c
	}
}
