package product

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Request is the arguments of save_product. Whatever is left out stays as it is.
type Request struct {
	ProductID string `json:"product_id,omitempty" jsonschema:"The id or name of the product to change; leave it out to register a new one"`
	Details
	Version       string        `json:"version,omitempty" jsonschema:"A new version starts NOT READY, with the answers copied"`
	Owners        []string      `json:"owners,omitempty" jsonschema:"E-mail addresses or Slack user ids; replaces the list"`
	Answers       rules.Answers `json:"answers,omitempty" jsonschema:"true, false, a choice, a number or null (unknown) by question, such as has_rest_api"`
	TargetDate    string        `json:"target_date,omitempty" jsonschema:"When sign-off is wanted, as YYYY-MM-DD; opens an assessment if need be"`
	KeepsVersions *bool         `json:"keeps_versions,omitempty" jsonschema:"true for what customers install: a sign-off then does not end the earlier versions"`
	LabelChanges
	tools.Seen
}

var saveProduct = tools.Define(tools.Tool[Request, edit.Change]{
	Name: "save_product",
	Description: "Register a product, or change its details, labels, version, owners or answers. " +
		"An answer that drops a requirement is refused: only a person can approve that.",
	Class:     tools.Write,
	Audience:  tools.Members,
	Run:       save,
	Card:      edit.Card,
	Forms:     saveForms,
	Help:      []tools.Help{{Ask: "/prodsec new", Gives: "register a product"}},
	Questions: saveQuestions,
})

func save(c *tools.Context, in Request) (edit.Change, error) {
	owners, err := parseOwners(in.Owners)
	if err != nil {
		return edit.Change{}, err
	}
	if in.ProductID == "" && registersForSelf(c.Caller, owners) {
		owners = slices.Insert(owners, 0, c.Caller.Person)
	}
	labels, err := in.parseLabels()
	if err != nil {
		return edit.Change{}, err
	}
	e, err := beginSave(c, in)
	if err != nil {
		return edit.Change{}, err
	}

	before := e.Facts
	err = e.apply(update{
		Details:    in.Details,
		version:    in.Version,
		owners:     owners,
		answers:    in.Answers,
		labels:     labels,
		labelsFrom: in.labelsArgument(),
	})
	if err != nil {
		return edit.Change{}, err
	}
	if in.KeepsVersions != nil {
		if err := e.setKeepsVersions(*in.KeepsVersions); err != nil {
			return edit.Change{}, err
		}
	}
	if e.addsWork(before) {
		if err := e.notifyOfMoreWork(before); err != nil {
			return edit.Change{}, err
		}
	}
	if in.TargetDate != "" {
		if err := e.SetTarget(in.TargetDate); err != nil {
			return edit.Change{}, err
		}
	}
	return e.Finish()
}

// registersForSelf reports whether the caller becomes an owner of the product that they register.
// A reviewer may register one for other owners, and the local operator owns nothing.
func registersForSelf(caller tools.Caller, owners []rules.Person) bool {
	isOperator := caller.Account != ""
	isForOthers := caller.Role >= tools.Reviewer && len(owners) > 0
	return !isOperator && !isForOthers
}

// beginSave loads the product to change, or starts a new one.
func beginSave(c *tools.Context, in Request) (*productEdit, error) {
	if in.ProductID != "" {
		f, err := c.Load(tools.Contribute, "product_id", in.ProductID)
		if err != nil {
			return nil, err
		}
		e := newEdit(c, f)
		e.seen = in.Seen
		return e, nil
	}

	isOwnName := func(id string) bool { return rules.Fold(id) == rules.Fold(in.Name) }
	id, err := c.NewProductID(isOwnName)
	if err != nil {
		return nil, err
	}
	e := newProduct(c, id)
	c.Concerns(e.Product)
	return e, nil
}

// addsWork reports whether the edit has added an owner, a version or a requirement.
func (e *productEdit) addsWork(before rules.Facts) bool {
	if e.Version.Name != before.Version.Name || hasNewOwner(before.Product, e.Product.Owners) {
		return true
	}
	policy := e.Context.Policy
	added := policy.Scope(e.Version.Answers).Dropped(policy.Scope(before.Version.Answers))
	return len(added) > 0
}

func (e *productEdit) notifyOfMoreWork(before rules.Facts) error {
	if err := e.NotifyOwners(); err != nil {
		return err
	}
	a := e.Assessment
	hasBeenReady := a != nil && a.Status.Open() && !a.ReadyAt.IsZero()
	if !hasBeenReady || maps.Equal(before.Version.Answers, e.Version.Answers) {
		return nil
	}
	return e.NotifyReviewers(store.TaskStart, "") // there may be more testing to start
}
