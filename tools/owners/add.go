package owners

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Teammate is the arguments of add_owner.
type Teammate struct {
	tools.ProductRef
	Person string `json:"person" max:"500" jsonschema:"An e-mail address or a Slack user id"`
}

var addOwner = tools.Define(tools.Tool[Teammate, edit.Change]{
	Name:        "add_owner",
	Description: "Add a teammate to a product's owners. They can then read its evidence and findings.",
	Class:       tools.Write,
	Audience:    tools.Members,
	OnlyAdds:    true,
	Run:         add,
	Card:        edit.DoneCard,
	Forms:       []tools.Form{{Name: "add_owner", Build: addForm}},
	Questions:   addQuestions,
})

const whatOwnersSee = "An owner can read the product's evidence, findings and history, and can add other owners."

func add(c *tools.Context, in Teammate) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	person, err := rules.ParsePerson(in.Person)
	if err != nil {
		return edit.Change{}, tools.BadArgument("person", "%v.", err)
	}
	if err := tools.CheckText("person", person.String(), tools.MaxLine); err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, f)
	if f.Product.OwnedBy(person) {
		return e.Finish()
	}
	if err := makeOwner(e, person); err != nil {
		return edit.Change{}, err
	}
	if err := grantRequestsOf(c, person, f.Product.ID); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// makeOwner adds someone who is not an owner yet. The owners hear of it, and so does the new one.
func makeOwner(e *edit.Edit, person rules.Person) error {
	before := e.Product.Owners
	if len(before) >= rules.MaxOwners {
		const format = "%s has %d owners, which is the most. An admin can remove one."
		return tools.Refuse(tools.Conflict, format, e.Product.Name, len(before))
	}
	e.Product.Owners = append(slices.Clone(before), person)
	if err := e.Context.SaveProduct(e.Product, e.Version, before); err != nil {
		return err
	}
	if err := e.Record(ownerAdded{Owner: person.String()}, ""); err != nil {
		return err
	}
	return e.NotifyOwners()
}

// grantRequestsOf closes the request of someone who has been made an owner without it.
func grantRequestsOf(c *tools.Context, person rules.Person, productID string) error {
	open, err := c.OpenOwnerRequests()
	if err != nil {
		return err
	}
	for _, r := range open {
		if r.ProductID != productID || !r.Asked.By.Is(person) {
			continue
		}
		r.State = store.RequestGranted
		r.Decided = c.Act("")
		if err := c.DecideOwnerRequest(r); err != nil {
			return err
		}
	}
	return nil
}

// ownerAdded has the address too, because two people can have one name.
type ownerAdded struct {
	Owner string `json:"owner"`
}

func (e ownerAdded) Describe(t tools.Tense) store.Event {
	summary := t.Verb("added", "add") + " " + e.Owner + " as an owner"
	return store.Event{Action: "owner_added", Kind: store.EventOwners, Summary: summary}
}

func addForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	return card.Form{
		Title:     "Add a teammate",
		Submit:    "Add",
		Intro:     card.Text{card.Strong(f.Product.Name)},
		Fields:    []card.Field{{Name: "person", Label: "Teammate", Kind: card.PersonField, Hint: whatOwnersSee}},
		Arguments: card.Args{"product_id": f.Product.ID},
	}, nil
}
