package assessment

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

const maxChoices = 5

// A ProductRef is the argument of a tool that is about one product.
type ProductRef struct {
	ProductID string `json:"product_id" jsonschema:"The product's id, such as PROD-002, or its exact name"`
}

// A Ref is the argument of a tool that is about one assessment.
type Ref struct {
	AssessmentID string `json:"assessment_id" jsonschema:"Such as ASM-001; a product's id or name means its current assessment"`
}

// assessmentID matches what no product may be called, so that one argument can name either.
var assessmentID = regexp.MustCompile(`(?i)^\s*ASM-\d+\s*$`)

func (r ProductRef) load(c *tools.Call, access tools.Access) (rules.Facts, error) {
	return load(c, access, "product_id", r.ProductID)
}

func (r Ref) load(c *tools.Call, access tools.Access) (rules.Facts, error) {
	return load(c, access, "assessment_id", r.AssessmentID)
}

// load finds a product or an assessment by exactly what it is called, and checks
// the caller's access. It never guesses: a near miss is refused with choices.
func load(c *tools.Call, access tools.Access, field, ref string) (f rules.Facts, err error) {
	if assessmentID.MatchString(ref) {
		if f, err = c.Assessment(ref); errors.Is(err, store.ErrNotFound) {
			return f, &tools.Refusal{Code: tools.NotFound, Field: field, Message: "There is no assessment " + strings.ToUpper(ref) + "."}
		}
	} else if f, err = c.Product(ref); errors.Is(err, store.ErrNotFound) {
		return f, noSuchProduct(c, field, ref)
	}
	if err != nil {
		return f, err
	}
	return f, c.Authorize(access, f.Product)
}

func noSuchProduct(c *tools.Call, field, ref string) error {
	all, err := c.Listings()
	if err != nil {
		return err
	}
	refusal := tools.Refuse(tools.NotFound, "There is no product “%s”.", ref)
	refusal.Field, refusal.Choices = field, nearest(rules.Fold(ref), all)
	if len(all) == 0 {
		refusal.Message += " None is registered yet; an admin can add them with prodsec import."
	}
	return refusal
}

// nearest ranks the products that typed could stand for: those with its words in
// their name, then those whose id, name or first words it nearly spells.
func nearest(typed string, all []store.Listing) []tools.Choice {
	type ranked struct {
		tools.Choice
		edits int
	}
	var found []ranked
	typedWords := len(strings.Fields(typed))
	for _, l := range all {
		name := rules.Fold(l.Name)
		if strings.Contains(" "+name+" ", " "+typed+" ") {
			found = append(found, ranked{tools.Choice{ID: l.ID, Name: l.Name, Partial: true}, -1})
			continue
		}
		spellings := []string{strings.ToLower(l.ID), name}
		for words := strings.Fields(name); len(words) >= typedWords && len(typed) > 3; words = words[1:] {
			spellings = append(spellings, strings.Join(words[:typedWords], " "))
		}
		best := ranked{edits: len(typed) + 1}
		for _, spelling := range spellings {
			if edits, near := spell.Distance(typed, spelling); near && edits < best.edits {
				best = ranked{tools.Choice{ID: l.ID, Name: l.Name}, edits}
			}
		}
		if best.ID == "" && len(typed) > 2 && (strings.Contains(name, typed) || strings.HasPrefix(typed, name+" ")) {
			best.Choice = tools.Choice{ID: l.ID, Name: l.Name}
		}
		if best.ID != "" {
			found = append(found, best)
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.edits, b.edits) })
	var choices []tools.Choice
	for _, r := range found[:min(len(found), maxChoices)] {
		choices = append(choices, r.Choice)
	}
	return choices
}

// A Subject says which product, version and assessment a result is about.
type Subject struct {
	ProductID    string         `json:"product_id"`
	ProductName  string         `json:"product_name"`
	Version      string         `json:"version"`
	Owners       []rules.Person `json:"owners"`
	AssessmentID string         `json:"assessment_id,omitempty"`
	Status       rules.Status   `json:"status,omitempty"`
	TargetDate   string         `json:"target_date,omitempty"`
	// Superseded is true when Version is no longer the product's current one.
	Superseded bool `json:"superseded,omitempty"`
}

func subjectOf(f rules.Facts) Subject {
	s := Subject{
		ProductID: f.Product.ID, ProductName: f.Product.Name, Version: f.Version.Name,
		Owners: orEmpty(f.Product.Owners), Superseded: f.Version.Name != f.Product.Version,
	}
	if a := f.Assessment; a != nil {
		s.AssessmentID, s.Status, s.TargetDate = a.ID, a.Status, a.TargetDate
	}
	return s
}

// Title is the product's name and version.
func (s Subject) Title() string { return strings.TrimSpace(s.ProductName + " " + s.Version) }

// Paging is the optional arguments of a list.
type Paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many to skip"`
	Limit  int `json:"limit,omitempty" max:"500" jsonschema:"How many to return; 25 by default"`
}

func (p Paging) page() store.Page { return store.Page{Offset: p.Offset, Limit: cmp.Or(p.Limit, 25)} }

func window[T any](all []T, page store.Page) []T {
	start := min(page.Offset, len(all))
	return orEmpty(all[start:min(start+page.Limit, len(all))])
}

// Paged says where a page lies in its list.
type Paged struct {
	Total  int `json:"total"`
	Offset int `json:"offset"`
}

// orEmpty makes a nil list encode as [] rather than null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func convert[From, To any](list []From, f func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}
