package inventory

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Restoration is the arguments of restore_product.
type Restoration struct {
	tools.ProductRef
	tools.Seen
}

var restoreProduct = tools.Define(tools.Tool[Restoration, edit.Change]{
	Name:          "restore_product",
	Description:   "Put a retired or merged product back in service, as it was.",
	Class:         tools.Approve,
	Audience:      tools.Members,
	OpenToRetired: true,
	Run:           restore,
	Card:          edit.Card,
	Forms:         []tools.Form{{Name: "restore_product", Build: restoreForm}},
	Questions:     restoreQuestions,
})

func restore(c *tools.Context, in Restoration) (edit.Change, error) {
	f, err := loadToDecide(c, "product_id", in.ProductID)
	if err != nil {
		return edit.Change{}, err
	}
	if err := checkRetired(f.Product); err != nil {
		return edit.Change{}, err
	}
	if err := in.Check(c, f, edit.AnyEvent); err != nil {
		return edit.Change{}, err
	}

	if err := c.RestoreProduct(f.Product.ID); err != nil {
		return edit.Change{}, err
	}
	e := edit.New(c, f)
	e.Product.RetiredAt = time.Time{}
	e.Product.MergedInto = ""
	if err := e.Record(restored{Name: f.Product.Name}, ""); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func checkRetired(p rules.Product) error {
	if !p.IsRetired() {
		return tools.Refuse(tools.Conflict, "%s is not retired.", p.Name)
	}
	return nil
}

type restored struct {
	Name string `json:"name"`
}

func (e restored) Describe(t tools.Tense) store.Event {
	summary := t.Verb("restored", "restore") + " " + e.Name
	return store.Event{Action: "product_restored", Kind: store.EventRetirement, Summary: summary}
}

func restoreForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := loadForForm(c, in)
	if err != nil {
		return card.Form{}, err
	}
	if err := checkRetired(f.Product); err != nil {
		return card.Form{}, err
	}

	const effect = " returns to the queues, lists and digests, and is judged by today's policy and advisories."
	form := card.Form{
		Title:       "Restore a product",
		Submit:      "Restore",
		Intro:       card.Text{card.Strong(f.Product.Name), card.Plain(effect)},
		Arguments:   card.Args{"product_id": f.Product.ID, "seen": tools.SeenOf(c, f.Product).Token},
		OnlyConfirm: true,
	}
	if into := f.Product.MergedInto; into != "" {
		form.Warn("It was merged: ", into+" keeps what it took over.")
	}
	return form, nil
}
