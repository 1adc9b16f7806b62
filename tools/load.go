package tools

import (
	"errors"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/store"
)

// MaxChoices is how many products are offered for a name that fits several.
const MaxChoices = 5

// AssessmentID matches an assessment's id. No product may have such a name, so one argument can name either.
var AssessmentID = lazyregexp.New(`(?i)^\s*ASM-\d+\s*$`)

// A ProductRef is the argument of a tool that is about one product.
type ProductRef struct {
	ProductID string `json:"product_id" jsonschema:"The product's id, such as PROD-002, or its exact name"`
}

// Load loads the product, if the caller has the access.
func (r ProductRef) Load(c *Context, access Access) (rules.Facts, error) {
	return c.Load(access, "product_id", r.ProductID)
}

// An AssessmentRef is the argument of a tool that is about one assessment.
type AssessmentRef struct {
	AssessmentID string `json:"assessment_id" jsonschema:"Such as ASM-001; a product's id or name means its current assessment"`
}

// Load loads the assessment, if the caller has the access. For a product that has none, the facts have none.
func (r AssessmentRef) Load(c *Context, access Access) (rules.Facts, error) {
	return c.Load(access, "assessment_id", r.AssessmentID)
}

// Load finds a product or an assessment by id or name, and checks the caller's access. field is ref's argument.
//
// A name's case, spacing and punctuation are ignored, unless two products differ in nothing else.
// Load never guesses: it refuses a misspelt name, and offers choices.
func (c *Context) Load(access Access, field, ref string) (rules.Facts, error) {
	f, err := c.find(field, ref)
	if _, refused := errors.AsType[*Refusal](err); refused && c.Caller.Pipeline != "" {
		return rules.Facts{}, PipelineRefusal(c.Caller) // the usual refusal names other products
	}
	if err != nil {
		return rules.Facts{}, err
	}
	if err := c.Authorize(access, f.Product); err != nil {
		return rules.Facts{}, err
	}
	return f, nil
}

func (c *Context) find(field, ref string) (rules.Facts, error) {
	if AssessmentID.MatchString(ref) {
		f, err := c.Assessment(ref)
		if errors.Is(err, store.ErrNotFound) {
			return rules.Facts{}, Refuse(NotFound, "There is no assessment %s.", strings.ToUpper(ref)).On(field)
		}
		return f, err
	}
	f, err := c.Product(ref)
	if errors.Is(err, store.ErrNotFound) {
		return c.findOtherSpelling(field, ref)
	}
	return f, err
}

func (c *Context) findOtherSpelling(field, name string) (rules.Facts, error) {
	names, err := c.NamesLike(name)
	if err != nil {
		return rules.Facts{}, err
	}
	alike := names.Like(name)
	switch len(alike) {
	case 0:
		return rules.Facts{}, c.noSuchProduct(field, name)
	case 1:
		return c.Product(alike[0].ID)
	}
	refusal := Refuse(NotFound, "“%s” could be more than one product.", name).On(field)
	for _, product := range alike[:min(len(alike), MaxChoices)] {
		refusal.Choices = append(refusal.Choices, Choice{ID: product.ID, Name: product.Name})
	}
	return rules.Facts{}, refusal
}
