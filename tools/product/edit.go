package product

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// A productEdit is an edit of a product's details, owners, version or answers.
type productEdit struct {
	*edit.Edit
	// names is set by an import, which has read them all.
	names *store.Names
	// seen is the state that the caller was shown.
	seen tools.Seen
	past *past
	// namesVersion is as in [store.ProductChange].
	namesVersion bool
}

func newEdit(c *tools.Context, f rules.Facts) *productEdit {
	return &productEdit{Edit: edit.New(c, f), past: newPast(c, f.Product.ID)}
}

// newProduct starts the edit that registers a product.
func newProduct(c *tools.Context, id string) *productEdit {
	return newEdit(c, rules.Facts{
		Product: rules.Product{ID: id, CreatedAt: c.Now},
		Version: rules.Version{Answers: rules.Answers{}, CreatedAt: c.Now},
	})
}

// isNew reports whether the product has yet to be stored.
func (e *productEdit) isNew() bool { return e.Product.Revision == 0 }

// An update is a change to a product, from a tool's arguments or a spreadsheet's row. Empty fields change nothing.
type update struct {
	Details
	version string
	owners  []rules.Person
	answers rules.Answers
	// labels are changes, and labelsFrom is the argument that gave them.
	labels     []rules.Label
	labelsFrom string
	imported   bool
}

// apply makes the update. If that changes anything, it stores the product and records the events.
func (e *productEdit) apply(u update) error {
	change, err := e.plan(u)
	if err != nil || change == nil {
		return err
	}
	return e.Context.RecordChanges(change)
}

// plan makes the update to the edit's facts, and returns what must be stored, or nil if nothing has changed.
// It stores nothing itself, unless the update returns to a version that has ended.
func (e *productEdit) plan(u update) (*store.ProductChange, error) {
	before := e.Facts
	details, err := e.setDetails(u.Details)
	if err != nil {
		return nil, err
	}
	if err := e.setLabels(u.labels, u.labelsFrom); err != nil {
		return nil, err
	}
	if err := e.setOwners(u.owners); err != nil {
		return nil, err
	}
	if err := e.setVersion(strings.TrimSpace(u.version), u.imported); err != nil {
		return nil, err
	}
	answers, err := e.setAnswers(u.answers)
	if err != nil {
		return nil, err
	}
	if e.isNew() {
		return e.changeWith(before, edit.Registered{Title: tools.ProductVersionOf(e.Facts).Title()})
	}

	dropped, err := e.approveDropped(before.Version.Answers)
	if err != nil {
		return nil, err
	}
	events := e.changesSince(before, details, answered{Answers: answers, Dropped: dropped})
	if len(events) == 0 {
		return nil, nil
	}
	return e.changeWith(before, events...)
}

// changesSince returns an event for each part of the product that differs from before.
func (e *productEdit) changesSince(before rules.Facts, details detailsChanged, answers answered) []tools.Event {
	var events []tools.Event
	if !details.isEmpty() {
		events = append(events, details)
	}
	if !slices.Equal(before.Product.Labels, e.Product.Labels) {
		events = append(events, compareLabels(before.Product.Labels, e.Product.Labels))
	}
	if !slices.Equal(before.Product.Owners, e.Product.Owners) {
		events = append(events, ownersSet{Owners: tools.Convert(e.Product.Owners, rules.Person.Label)})
	}
	if before.Product.Version != e.Product.Version {
		moved := edit.VersionChanged{From: before.Version.Name, To: e.Product.Version}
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

// changeWith returns the change that stores the product and records the events.
func (e *productEdit) changeWith(before rules.Facts, events ...tools.Event) (*store.ProductChange, error) {
	change := &store.ProductChange{
		Version:      e.Version,
		StoredOwners: before.Product.Owners,
		StoredLabels: before.Product.Labels,
		IsNew:        e.isNew(),
		KeepsVersion: e.Version.Name == before.Version.Name,
		NamesVersion: e.namesVersion,
	}
	for _, event := range events {
		entry, err := e.Draft(event)
		if err != nil {
			return nil, err
		}
		change.Events = append(change.Events, entry)
	}
	change.Product = e.Product
	return change, nil
}
