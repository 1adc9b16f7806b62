package product

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// ProductChange is the arguments of save_product. Whatever is left out stays as it is.
type ProductChange struct {
	ProductID string `json:"product_id,omitempty" jsonschema:"The id or name of the product to change; leave it out to register a new one"`
	Details
	Version    string        `json:"version,omitempty" jsonschema:"A new version starts NOT READY, with the answers copied"`
	Owners     []string      `json:"owners,omitempty" jsonschema:"E-mail addresses or Slack user ids; replaces the list"`
	Answers    rules.Answers `json:"answers,omitempty" jsonschema:"true, false, a choice, a number or null (unknown) by question, such as has_rest_api"`
	TargetDate string        `json:"target_date,omitempty" jsonschema:"When sign-off is wanted, as YYYY-MM-DD; opens an assessment if need be"`
	tools.Seen
}

var saveProduct = tools.Define(tools.Tool[ProductChange, edit.Change]{
	Name:        "save_product",
	Description: "Register a product, or change its details, version, owners or answers. An answer that drops a requirement is refused: only a person can approve that.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Run:         runSaveProduct,
	Card:        edit.Card,
	Forms:       saveForms,
	Cues:        saveCues,
	Help:        []tools.Help{{Ask: "/prodsec new", Gives: "register a product"}},
})

func runSaveProduct(c *tools.Context, in ProductChange) (edit.Change, error) {
	change := revision{Details: in.Details, version: in.Version, answers: in.Answers}
	for _, text := range in.Owners {
		owner, err := rules.ParsePerson(text)
		if err != nil {
			return edit.Change{}, tools.BadArgument("owners", "%v.", err)
		}
		change.owners = append(change.owners, owner)
	}
	e, err := in.begin(c, &change)
	if err != nil {
		return edit.Change{}, err
	}
	before := e.Facts
	if err := e.revise(change); err != nil {
		return edit.Change{}, err
	}
	if e.asksMoreOfTheTeam(before) {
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

// A productEdit is an edit of a product's details, owners, version or answers.
type productEdit struct {
	*edit.Edit
	// names is loaded when it is first needed, unless an import shares its own.
	names *store.Names
	// seen is the state that the caller was shown.
	seen tools.Seen
}

func newEdit(c *tools.Context, f rules.Facts) *productEdit { return &productEdit{Edit: edit.New(c, f)} }

func (e *productEdit) notifyOfMoreWork(before rules.Facts) error {
	if err := e.NotifyOwners(); err != nil {
		return err
	}
	a := e.Assessment
	if a == nil || !a.Status.Open() || a.ReadyAt.IsZero() || maps.Equal(before.Version.Answers, e.Version.Answers) {
		return nil
	}
	return e.NotifyReviewers(store.TaskStart, "") // there may be more testing to start
}

// asksMoreOfTheTeam reports whether there is a new owner or version, or a requirement that there was not.
func (e *productEdit) asksMoreOfTheTeam(before rules.Facts) bool {
	policy := e.Context.Policy
	return slices.ContainsFunc(e.Product.Owners, func(p rules.Person) bool { return !before.Product.OwnedBy(p) }) ||
		e.Version.Name != before.Version.Name || len(policy.Scope(e.Version.Answers).Dropped(policy.Scope(before.Version.Answers))) > 0
}

// begin loads the product to change, or starts one that its registrant owns. A
// reviewer may register a product for others, and the local operator owns nothing.
func (in ProductChange) begin(c *tools.Context, change *revision) (*productEdit, error) {
	if in.ProductID != "" {
		f, err := tools.ProductRef{ProductID: in.ProductID}.Load(c, tools.Contribute)
		if err != nil {
			return nil, err
		}
		e := newEdit(c, f)
		e.seen = in.Seen
		return e, nil
	}
	if c.Caller.Account == "" && (c.Caller.Role < tools.Reviewer || len(change.owners) == 0) {
		change.owners = slices.Insert(change.owners, 0, c.Caller.Person)
	}
	id, err := c.NewProductID(func(id string) bool { return rules.Fold(id) == rules.Fold(in.Name) })
	e := register(c, id)
	c.Concerns(e.Product)
	return e, err
}

// register starts the edit that creates a product.
func register(c *tools.Context, id string) *productEdit {
	return newEdit(c, rules.Facts{
		Product: rules.Product{ID: id, CreatedAt: c.Now},
		Version: rules.Version{Answers: rules.Answers{}, CreatedAt: c.Now},
	})
}

// A revision is a change to a product, from save_product or from a spreadsheet's row.
type revision struct {
	Details
	version  string
	owners   []rules.Person
	answers  rules.Answers
	imported bool
}

// revise applies r and stores what it changes, if anything.
func (e *productEdit) revise(r revision) error {
	before, isNew := e.Facts, e.Product.Revision == 0
	details, err := e.setDetails(r.Details)
	if err != nil {
		return err
	}
	if err := e.setOwners(r.owners, isNew); err != nil {
		return err
	}
	if err := e.setVersion(strings.TrimSpace(r.version), isNew, r.imported); err != nil {
		return err
	}
	answers, err := e.setAnswers(r.answers)
	if err != nil {
		return err
	}
	dropped, err := e.guardScope(before)
	if err != nil {
		return err
	}

	events := []tools.Event{edit.Registered{Title: tools.ProductVersionOf(e.Facts).Title()}}
	if !isNew {
		events = e.describe(before, details, answered{Answers: answers, Dropped: dropped})
	}
	if len(events) == 0 {
		return nil
	}
	if err := e.Context.SaveProduct(e.Product, e.Version, before.Product.Owners); err != nil {
		return err
	}
	for _, event := range events {
		if err := e.Record(event, ""); err != nil {
			return err
		}
	}
	return nil
}

// describe returns an event for each part of the product that differs from before.
func (e *productEdit) describe(before rules.Facts, details detailsChanged, answers answered) []tools.Event {
	var events []tools.Event
	if !details.isEmpty() {
		events = append(events, details)
	}
	if !slices.Equal(before.Product.Owners, e.Product.Owners) {
		events = append(events, ownersSet{Owners: tools.Convert(e.Product.Owners, rules.Person.Label)})
	}
	if before.Product.Version != e.Product.Version {
		moved := versionChanged{From: before.Version.Name, To: e.Product.Version}
		if old := before.Assessment; old != nil && old != e.Assessment && old.Status.Open() {
			moved.LeftOpen = old.ID
		}
		events = append(events, moved)
	}
	if len(answers.Answers) > 0 {
		events = append(events, answers)
	}
	return events
}
