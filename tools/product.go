package tools

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
)

// MaxChoices is how many products are offered for a name that fits several.
const MaxChoices = 5

// A ProductRef is the argument of a tool that is about one product.
type ProductRef struct {
	ProductID string `json:"product_id" jsonschema:"The product's id, such as PROD-002, or its exact name"`
}

// AssessmentID matches what no product may be called, so that one argument can name either.
var AssessmentID = regexp.MustCompile(`(?i)^\s*ASM-\d+\s*$`)

// Load loads the product, if the caller has the access.
func (r ProductRef) Load(c *Context, access Access) (rules.Facts, error) {
	return c.Load(access, "product_id", r.ProductID)
}

// Load finds a product or an assessment by what it is called, and checks the caller's access.
// A name's case, spacing and punctuation do not count, unless two products differ in nothing else.
// It never guesses: a near miss is refused with choices.
func (c *Context) Load(access Access, field, ref string) (f rules.Facts, err error) {
	if AssessmentID.MatchString(ref) {
		if f, err = c.Assessment(ref); errors.Is(err, store.ErrNotFound) {
			return f, &Refusal{Code: NotFound, Field: field, Message: "There is no assessment " + strings.ToUpper(ref) + "."}
		}
	} else if f, err = c.Product(ref); errors.Is(err, store.ErrNotFound) {
		f, err = c.loadNamesake(field, ref)
	}
	if err != nil {
		return f, err
	}
	return f, c.Authorize(access, f.Product)
}

func (c *Context) loadNamesake(field, name string) (rules.Facts, error) {
	names, err := c.Names()
	if err != nil {
		return rules.Facts{}, err
	}
	namesakes := names.Like(name)
	switch len(namesakes) {
	case 0:
		return rules.Facts{}, noSuchProduct(c, field, name)
	case 1:
		return c.Product(namesakes[0].ID)
	}
	refusal := Refuse(NotFound, "“%s” could be more than one product.", name)
	refusal.Field = field
	for _, l := range namesakes[:min(len(namesakes), MaxChoices)] {
		refusal.Choices = append(refusal.Choices, Choice{ID: l.ID, Name: l.Name})
	}
	return rules.Facts{}, refusal
}

func noSuchProduct(c *Context, field, ref string) error {
	all, err := c.Listings()
	if err != nil {
		return err
	}
	refusal := Refuse(NotFound, "There is no product “%s”.", ref)
	refusal.Field, refusal.Choices = field, nearest(rules.Fold(ref), all)
	if len(all) == 0 {
		refusal.Message += " None is registered yet; an admin can add them with prodsec import."
	}
	return refusal
}

// nearest ranks the products that typed could stand for: those with its words in
// their name, then those whose id, name or first words it nearly spells.
func nearest(typed string, all []store.Listing) []Choice {
	type ranked struct {
		Choice
		edits int
	}
	var found []ranked
	typedWords := len(strings.Fields(typed))
	for _, l := range all {
		name := rules.Fold(l.Name)
		if strings.Contains(" "+name+" ", " "+typed+" ") {
			found = append(found, ranked{Choice{ID: l.ID, Name: l.Name, Partial: true}, -1})
			continue
		}
		spellings := []string{strings.ToLower(l.ID), name}
		for words := strings.Fields(name); len(words) >= typedWords && len(typed) > 3; words = words[1:] {
			spellings = append(spellings, strings.Join(words[:typedWords], " "))
		}
		best := ranked{edits: len(typed) + 1}
		for _, spelling := range spellings {
			if edits, near := spell.Distance(typed, spelling); near && edits < best.edits {
				best = ranked{Choice{ID: l.ID, Name: l.Name}, edits}
			}
		}
		if best.ID == "" && len(typed) > 2 && (strings.Contains(name, typed) || strings.HasPrefix(typed, name+" ")) {
			best.Choice = Choice{ID: l.ID, Name: l.Name}
		}
		if best.ID != "" {
			found = append(found, best)
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.edits, b.edits) })
	var choices []Choice
	for _, r := range found[:min(len(found), MaxChoices)] {
		choices = append(choices, r.Choice)
	}
	return choices
}

// A ProductVersion says which product, version and assessment a result is about.
type ProductVersion struct {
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

// ProductVersionOf names what f is about.
func ProductVersionOf(f rules.Facts) ProductVersion {
	s := ProductVersion{
		ProductID: f.Product.ID, ProductName: f.Product.Name, Version: f.Version.Name,
		Owners: OrEmpty(f.Product.Owners), Superseded: f.Version.Name != f.Product.Version,
	}
	if a := f.Assessment; a != nil {
		s.AssessmentID, s.Status, s.TargetDate = a.ID, a.Status, a.TargetDate
	}
	return s
}

// Title is the product's name and version.
func (s ProductVersion) Title() string { return strings.TrimSpace(s.ProductName + " " + s.Version) }

// A AssessmentRef is the argument of a tool that is about one assessment.
type AssessmentRef struct {
	AssessmentID string `json:"assessment_id" jsonschema:"Such as ASM-001; a product's id or name means its current assessment"`
}

func (r AssessmentRef) Load(c *Context, access Access) (rules.Facts, error) {
	return c.Load(access, "assessment_id", r.AssessmentID)
}

// AboutProduct implements [ProductResult].
func (s ProductVersion) AboutProduct() string { return s.ProductID }
