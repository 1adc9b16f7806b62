package inventory

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Retirement is the arguments of retire_product.
type Retirement struct {
	tools.ProductRef
	Reason string `json:"reason" max:"500" jsonschema:"Why it is out of service; for its owners and for reviewers"`
	tools.Seen
}

var retireProduct = tools.Define(tools.Tool[Retirement, edit.Change]{
	Name: "retire_product",
	Description: "Take a product out of service. It leaves every queue, list and count, and its gate is closed. " +
		"Its record is kept.",
	Class:         tools.Approve,
	Audience:      tools.Members,
	OpenToRetired: true, // to say that it is retired already
	Run:           retire,
	Card:          edit.Card,
	Forms:         []tools.Form{{Name: "retire_product", Build: retireForm}},
	Questions:     retireQuestions,
})

func retire(c *tools.Context, in Retirement) (edit.Change, error) {
	f, err := loadToDecide(c, "product_id", in.ProductID)
	if err != nil {
		return edit.Change{}, err
	}
	if err := checkNotRetired(f.Product); err != nil {
		return edit.Change{}, err
	}
	reason := tools.OneLine(in.Reason)
	if reason == "" {
		return edit.Change{}, tools.BadArgument("reason", "Say why it is being retired.")
	}
	if err := in.Check(c, f, edit.AnyEvent); err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, f)
	if err := e.Record(retired{Name: f.Product.Name}, reason); err != nil {
		return edit.Change{}, err
	}
	if err := takeOutOfService(e, ""); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func checkNotRetired(p rules.Product) error {
	if p.IsRetired() {
		return tools.Refuse(tools.Conflict, "%s is retired already.", p.Name)
	}
	return nil
}

// takeOutOfService retires the product, and tells its owners and assignees of the last recorded event and of
// nothing before it.
func takeOutOfService(e *edit.Edit, successorID string) error {
	active, err := e.Context.ActiveOf(e.Product.ID)
	if err != nil {
		return err
	}
	if err := e.Context.RetireProduct(e.Product.ID, successorID); err != nil {
		return err
	}
	e.Product.RetiredAt = e.Context.Now
	e.Product.MergedInto = successorID
	if err := e.NotifyAssignees(active); err != nil {
		return err
	}
	return e.NotifyOwners()
}

type retired struct {
	Name string `json:"name"`
}

func (e retired) Describe(t tools.Tense) store.Event {
	summary := t.Verb("retired", "retire") + " " + e.Name
	return store.Event{Action: "product_retired", Kind: store.EventRetirement, Summary: summary}
}

// retireForm says what would no longer be watched.
func retireForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := loadForForm(c, in)
	if err != nil {
		return card.Form{}, err
	}
	if err := checkNotRetired(f.Product); err != nil {
		return card.Form{}, err
	}
	live, err := liveVersions(c, f.Product.ID)
	if err != nil {
		return card.Form{}, err
	}

	const effect = " leaves every queue, list and digest, and its gate is closed. " +
		"Its record is kept, and it can be restored."
	form := card.Form{
		Title:     "Retire a product",
		Submit:    "Retire",
		Intro:     card.Text{card.Strong(f.Product.Name), card.Plain(effect)},
		Fields:    []card.Field{tools.ReasonField("Its owners are told this.")},
		Arguments: card.Args{"product_id": f.Product.ID, "seen": tools.SeenOf(c, f.Product).Token},
	}
	if len(live) > 0 {
		const most = 5
		named := card.AndMore(live[:min(len(live), most)], len(live))
		form.Warn("Still live: ", named+". Nobody will hear of a new vulnerability there.")
	}
	if a := f.Assessment; a != nil && a.Status.Open() {
		form.Warn("Still open: ", a.ID+". It leaves the queue as it stands.")
	}
	if blockers := foundBlockers(c.Policy.Evaluate(f, c.Now)); len(blockers) > 0 {
		form.Warn("Not fixed: ", strings.Join(blockers, "; ")+".")
	}
	return form, nil
}

// foundBlockers words the blockers that record what testing or matching has found.
func foundBlockers(v rules.Verdict) []string {
	var texts []string
	for _, b := range v.Blockers {
		if b.IsTestFindings() || b.Kind == rules.BlockFindings || b.Kind == rules.BlockServiceFailed {
			texts = append(texts, b.Text)
		}
	}
	return texts
}
