// Package documents is the tool set for the team's guides, and for evidence that is text.
//
// Every member may read a guide. Evidence is for its product's owners and for
// reviewers, and nobody else can tell from a search or a name what there is.
// No result has a document's secrets or hidden characters in it.
package documents

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

// Tools returns the set.
func Tools() []tools.Definition {
	return []tools.Definition{searchDocuments, list, read, scan, editTool, add}
}

// Info says which document a result is about.
type Info struct {
	// Name is a guide's own, or has a product's id and a slash before it.
	Name     string    `json:"name"`
	Revision int       `json:"revision"`
	AddedAt  time.Time `json:"added_at"`
	// Superseded means that there is a later revision.
	Superseded bool         `json:"superseded,omitempty"`
	EvidenceID string       `json:"evidence_id,omitempty"`
	Review     rules.Review `json:"review,omitempty"`
	// Flagged counts the scan's findings, by kind.
	Flagged document.Counts `json:"flagged,omitempty"`
}

func infoOf(c *tools.Context, d store.Document) Info {
	if d.ProductID != "" {
		c.Restrict()
	}
	return Info{Name: d.FullName(), Revision: d.Revision, AddedAt: d.AddedAt, Superseded: !d.Latest, EvidenceID: d.EvidenceID, Review: d.Review, Flagged: d.Findings}
}

// A Ref is the argument of a tool that is about one document.
type Ref struct {
	Name string `json:"name" max:"300" jsonschema:"Such as onboarding.md, PROD-001/threat_model.md or EVD-003"`
}

var evidenceID = regexp.MustCompile(`(?i)^EVD-\d+$`)

// load finds the one document that the name stands for, among those that the caller may read.
func (r Ref) load(c *tools.Context) (store.Document, error) {
	name := strings.TrimPrefix(strings.TrimSpace(r.Name), "@")
	if evidenceID.MatchString(name) {
		return loadEvidence(c, name)
	}
	mayRead, err := readableBy(c)
	if slash := strings.LastIndex(name, "/"); slash >= 0 && err == nil {
		var f rules.Facts
		f, err = c.Load(tools.Contribute, "name", name[:slash])
		if refusal, refused := errors.AsType[*tools.Refusal](err); refused && refusal.Code == tools.NotFound {
			return store.Document{}, r.unknown(c)
		}
		name, mayRead = name[slash+1:], func(d store.Document) bool { return d.ProductID == f.Product.ID }
	}
	if err != nil {
		return store.Document{}, err
	}
	found, err := c.DocumentsCalled(name)
	if err != nil {
		return store.Document{}, err
	}
	found = slices.DeleteFunc(found, func(d store.Document) bool { return !mayRead(d) })
	if i := slices.IndexFunc(found, func(d store.Document) bool { return d.ProductID == "" && rules.Fold(d.Name) == rules.Fold(name) }); i >= 0 {
		found = found[i : i+1]
	}
	switch len(found) {
	case 0:
		return store.Document{}, r.unknown(c)
	case 1:
		c.Concerns(rules.Product{ID: found[0].ProductID})
		return found[0], nil
	}
	return store.Document{}, withChoices(tools.BadArgument("name", "More than one document is called “%s”.", r.Name), found)
}

func loadEvidence(c *tools.Context, id string) (store.Document, error) {
	f, err := c.AssessmentWithEvidence(id)
	if errors.Is(err, store.ErrNotFound) {
		err = &tools.Refusal{Code: tools.NotFound, Field: "name", Message: "There is no evidence " + id + "."}
	} else if err == nil {
		err = c.Authorize(tools.Contribute, f.Product)
	}
	if err != nil {
		return store.Document{}, err
	}
	d, err := c.EvidenceDocument(id)
	if errors.Is(err, store.ErrNotFound) {
		err = tools.BadArgument("name", "%s is not a document. Only evidence that is UTF-8 text, of up to %d MB, is one.", id, document.MaxSize>>20)
	}
	return d, err
}

// ownProducts lists the ids of the caller's products. A reviewer, who may read all evidence, needs none.
func ownProducts(c *tools.Context) ([]string, error) {
	if c.Caller.Role >= tools.Reviewer {
		return nil, nil
	}
	owned, err := c.OwnedBy(c.Caller.Person)
	return tools.Convert(owned, func(f rules.Facts) string { return f.Product.ID }), err
}

func readableBy(c *tools.Context) (func(store.Document) bool, error) {
	own, err := ownProducts(c)
	return func(d store.Document) bool {
		return d.ProductID == "" || c.Caller.Role >= tools.Reviewer || slices.Contains(own, d.ProductID)
	}, err
}

// unknown offers the guides with a like name.
func (r Ref) unknown(c *tools.Context) error {
	guides, err := c.DocumentsOn(store.Guides)
	if err != nil {
		return err
	}
	typed := strings.Join(spell.Words(strings.TrimSuffix(r.Name, path.Ext(r.Name))), " ")
	like := slices.DeleteFunc(guides, func(d store.Document) bool {
		name := strings.Join(spell.Words(strings.TrimSuffix(d.Name, path.Ext(d.Name))), " ")
		_, near := spell.Distance(typed, name)
		return !near && !strings.Contains(name, typed)
	})
	return withChoices(&tools.Refusal{Code: tools.NotFound, Field: "name", Message: "There is no document “" + r.Name + "” that you may read."}, like)
}

func withChoices(refusal *tools.Refusal, some []store.Document) error {
	for _, d := range some[:min(len(some), tools.MaxChoices)] {
		refusal.Choices = append(refusal.Choices, tools.Choice{ID: cmp.Or(d.EvidenceID, d.Name), Name: d.FullName()})
		refusal.Restricted = refusal.Restricted || d.ProductID != ""
	}
	return refusal
}

// loadText also refuses a document that has been erased.
func (r Ref) loadText(c *tools.Context) (store.Document, string, error) {
	d, err := r.load(c)
	if err != nil {
		return d, "", err
	}
	text, err := c.DocumentText(d)
	if err == nil && text == "" {
		if _, err = c.DocumentSource(d); errors.Is(err, store.ErrErased) {
			err = erased(d)
		}
	}
	return d, text, err
}

func erased(d store.Document) error {
	return &tools.Refusal{Code: tools.NotFound, Field: "name", Restricted: d.ProductID != "", Message: "An admin has erased the content of " + d.FullName() + "."}
}

// SourceName implements [tools.SourcedResult].
func (i Info) SourceName() string { return i.Name }
