package owners

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Decision is the arguments of decide_owner_request.
type Decision struct {
	RequestRef
	Decision string `json:"decision" enum:"grant,decline"`
}

// It is Direct, because an Approve tool is only for reviewers. No model is offered either kind.
var decideRequest = tools.Define(tools.Tool[Decision, Standing]{
	Name:        "decide_owner_request",
	Description: "Grant or decline a request to become an owner. For the product's owners and for reviewers.",
	Class:       tools.Direct,
	Changes:     true,
	Run:         decide,
	Card:        standingCard,
})

func decide(c *tools.Context, in Decision) (Standing, error) {
	r, f, err := in.load(c)
	if err != nil {
		return Standing{}, err
	}
	if err := c.Authorize(tools.Contribute, f.Product); err != nil {
		return Standing{}, err
	}
	if err := c.RequireOwnName(tools.Easing{What: "That decides who owns " + f.Product.Name + "."}); err != nil {
		return Standing{}, err
	}
	if r.State != store.RequestOpen {
		return Standing{}, tools.Refuse(tools.Conflict, "%s has already %s this.", r.Decided.By.Label(), r.State)
	}
	if r.HasLapsed(c.Now) {
		const format = "This request has lapsed. %s can ask again."
		return Standing{}, tools.Refuse(tools.Conflict, format, r.Asked.By.Label())
	}

	r.Decided = c.Act("")
	r.State = store.RequestDeclined
	if in.Decision == "grant" {
		r.State = store.RequestGranted
	}
	if err := c.DecideOwnerRequest(r); err != nil {
		return Standing{}, err
	}
	if err := carryOut(edit.New(c, f), r); err != nil {
		return Standing{}, err
	}
	return Standing{OwnerRequest: r}, nil
}

// carryOut makes the asker an owner, who then gets the product's news, or else tells them that it was declined.
func carryOut(e *edit.Edit, r store.OwnerRequest) error {
	asker := r.Asked.By
	if r.State == store.RequestDeclined {
		return e.Context.SendMessages(r.ID+":declined", []rules.Person{asker}, showRequest(r.ID))
	}
	if e.Product.OwnedBy(asker) {
		return nil
	}
	asker.Account = "" // an owner is known only by an address or a Slack id
	if err := makeOwner(e, asker); err != nil {
		return err
	}
	_, err := e.Finish()
	return err
}
