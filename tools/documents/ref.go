package documents

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/lazyregexp"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

// A Ref is the argument of a tool that is about one document.
type Ref struct {
	Name string `json:"name" max:"300" jsonschema:"Such as onboarding.md, PROD-001/threat_model.md or EVD-003"`
}

var evidenceID = lazyregexp.New(`(?i)^EVD-\d+$`)

// load finds the one document that the name stands for, among those that the caller may read.
// If it has looked at any evidence, it restricts the call, unless it finds a guide.
func (r Ref) load(c *tools.Context) (store.Document, error) {
	name := strings.TrimPrefix(strings.TrimSpace(r.Name), "@")
	if evidenceID.MatchString(name) {
		return loadEvidence(c, name)
	}

	shelves, file, err := r.locate(c, name)
	if err != nil {
		return store.Document{}, err
	}
	d, err := r.findOn(c, shelves, file)
	if err != nil {
		restrictEvidence(c, shelves...)
		return store.Document{}, err
	}
	restrictEvidence(c, shelfOf(d))
	c.Concerns(rules.Product{ID: d.ProductID})
	return d, nil
}

func loadEvidence(c *tools.Context, id string) (store.Document, error) {
	f, err := c.AssessmentWithEvidence(id)
	if errors.Is(err, store.ErrNotFound) {
		return store.Document{}, refuseName(tools.NotFound, "There is no evidence %s.", id)
	}
	if err != nil {
		return store.Document{}, err
	}
	if err := c.Authorize(tools.Contribute, f.Product); err != nil {
		return store.Document{}, err
	}
	restrictEvidence(c, store.EvidenceOf(f.Product.ID))

	d, err := c.EvidenceDocument(id)
	if errors.Is(err, store.ErrNotFound) {
		const format = "%s is not a document. Only PDF, Word and draw.io files are, and UTF-8 text of up to %d MB."
		return store.Document{}, refuseName(tools.Invalid, format, id, document.MaxSize>>20)
	}
	return d, err
}

// locate splits a name into the shelves to look on and the name of a file.
// PRODUCT/FILE means that product's evidence, and FILE alone means all that the caller may read.
func (r Ref) locate(c *tools.Context, name string) (shelves []store.Shelf, file string, err error) {
	slash := strings.LastIndex(name, "/")
	if slash < 0 {
		evidence, err := readableEvidence(c)
		if err != nil {
			return nil, "", err
		}
		return append(evidence, store.Guides), name, nil
	}

	f, err := c.Load(tools.Contribute, "name", name[:slash])
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok && refusal.Code == tools.NotFound {
		return nil, "", r.notFound(c)
	}
	if err != nil {
		return nil, "", err
	}
	return []store.Shelf{store.EvidenceOf(f.Product.ID)}, name[slash+1:], nil
}

// findOn returns the one document on the shelves that has this name. A guide with exactly that name wins.
func (r Ref) findOn(c *tools.Context, shelves []store.Shelf, name string) (store.Document, error) {
	found, err := c.DocumentsByName(name)
	if err != nil {
		return store.Document{}, err
	}
	found = slices.DeleteFunc(found, func(d store.Document) bool { return !isOn(shelves, d) })
	for _, d := range found {
		if isGuide(d) && rules.Fold(d.Name) == rules.Fold(name) {
			return d, nil
		}
	}

	switch len(found) {
	case 0:
		return store.Document{}, r.notFound(c)
	case 1:
		return found[0], nil
	default:
		refusal := refuseName(tools.Invalid, "More than one document is called “%s”.", r.Name)
		return store.Document{}, withChoices(refusal, found)
	}
}

// notFound refuses the name, and offers the guides that have a similar one.
func (r Ref) notFound(c *tools.Context) error {
	guides, err := c.DocumentsOn(store.Guides)
	if err != nil {
		return err
	}

	typed := nameWords(r.Name)
	var similar []store.Document
	for _, guide := range guides {
		name := nameWords(guide.Name)
		_, isNear := spell.Distance(typed, name)
		if isNear || strings.Contains(name, typed) {
			similar = append(similar, guide)
		}
	}
	refusal := refuseName(tools.NotFound, "There is no document “%s” that you may read.", r.Name)
	return withChoices(refusal, similar)
}

// refuseName refuses a name that does not lead to exactly one document that can be read.
func refuseName(code tools.Code, format string, args ...any) *tools.Refusal {
	refusal := tools.Refuse(code, format, args...).On("name")
	refusal.Cause = "unknown_document"
	return refusal
}

// nameWords turns "Threat_model.md" into "threat model".
func nameWords(name string) string {
	base := strings.TrimSuffix(name, path.Ext(name))
	return strings.Join(spell.Words(base), " ")
}

func withChoices(refusal *tools.Refusal, choices []store.Document) *tools.Refusal {
	for _, d := range choices[:min(len(choices), tools.MaxChoices)] {
		refusal.Choices = append(refusal.Choices, tools.Choice{ID: cmp.Or(d.EvidenceID, d.Name), Name: d.FullName()})
	}
	return refusal
}

// checkRead refuses a file of which nothing was read, so that it cannot pass for an empty or a clean one.
func checkRead(d store.Document) error {
	if d.Coverage.IsUnread() {
		return tools.Refuse(tools.Conflict, "%s is not searched or scanned. %s", d.FullName(), d.Coverage.Problem())
	}
	return nil
}

// loadText returns the text that is safe to show. It refuses a document that is unread or has been erased.
func loadText(c *tools.Context, d store.Document) (string, error) {
	if err := checkRead(d); err != nil {
		return "", err
	}
	text, err := c.DocumentText(d)
	if err != nil {
		return "", err
	}
	if text == "" { // only the source can tell an erased document from one that shows nothing
		if _, err := loadSource(c, d); err != nil {
			return "", err
		}
	}
	return text, nil
}

// loadSource returns the text as it was written, with its secrets. It refuses a document that has been erased.
func loadSource(c *tools.Context, d store.Document) (string, error) {
	source, err := c.DocumentSource(d)
	if errors.Is(err, store.ErrErased) {
		return "", refuseName(tools.NotFound, "An admin has erased the content of %s.", d.FullName())
	}
	return source, err
}
