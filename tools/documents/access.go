package documents

import (
	"slices"

	"prodsec/store"
	"prodsec/tools"
)

// restrictEvidence keeps the call's result or refusal for the caller alone, if any of the shelves is for evidence.
// That is so even if nothing is found there, because that also says something about the evidence.
// It is the only function in this package that restricts a call.
func restrictEvidence(c *tools.Context, shelves ...store.Shelf) {
	for _, shelf := range shelves {
		if shelf != store.Guides {
			c.Restrict()
		}
	}
}

// A Selection narrows the documents that the caller may read.
type Selection struct {
	Only      string `json:"only,omitempty" enum:"guides,evidence"`
	ProductID string `json:"product_id,omitempty" jsonschema:"Only this product's evidence"`
}

// filledShelves is [Selection.shelves], less the products' shelves that have nothing to list or to search.
func (s Selection) filledShelves(c *tools.Context) ([]store.Shelf, error) {
	shelves, err := s.shelves(c)
	if err != nil {
		return nil, err
	}
	return c.WithoutEmptyShelves(shelves)
}

// shelves returns the selected shelves that the caller may read, and restricts the call if they hold evidence.
func (s Selection) shelves(c *tools.Context) ([]store.Shelf, error) {
	if s.ProductID != "" {
		restrictEvidence(c, store.AllEvidence)
		f, err := c.Load(tools.Contribute, "product_id", s.ProductID)
		if err != nil {
			return nil, err
		}
		return []store.Shelf{store.EvidenceOf(f.Product.ID)}, nil
	}
	if s.Only == "guides" {
		return []store.Shelf{store.Guides}, nil
	}

	evidence, err := readableEvidence(c)
	if err != nil {
		return nil, err
	}
	restrictEvidence(c, evidence...)
	if s.Only == "evidence" {
		return evidence, nil
	}
	return slices.Insert(evidence, 0, store.Guides), nil
}

// readableEvidence returns the shelves of evidence that the caller may read.
func readableEvidence(c *tools.Context) ([]store.Shelf, error) {
	if c.Caller.Role >= tools.Reviewer {
		return []store.Shelf{store.AllEvidence}, nil
	}
	owned, err := c.OwnedIDsWithRetired(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	return tools.Convert(owned, store.EvidenceOf), nil
}

func isGuide(d store.Document) bool { return d.ProductID == "" }

func shelfOf(d store.Document) store.Shelf {
	if isGuide(d) {
		return store.Guides
	}
	return store.EvidenceOf(d.ProductID)
}

// isOn reports whether one of the shelves holds the document.
func isOn(shelves []store.Shelf, d store.Document) bool {
	if !isGuide(d) && slices.Contains(shelves, store.AllEvidence) {
		return true
	}
	return slices.Contains(shelves, shelfOf(d))
}
