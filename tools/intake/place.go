package intake

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/mention"
)

// PlaceQuery is the arguments of place_intake.
type PlaceQuery struct {
	Message string `json:"message,omitempty" max:"5000" jsonschema:"What came with the file, and the file's name"`
}

// Places are the forms that a dropped file may fill in.
type Places struct {
	// NewProduct is set if the caller has no product, or speaks of a new one.
	NewProduct bool    `json:"new_product"`
	Products   []Place `json:"products"`
}

// A Place is a product with unanswered questions.
type Place struct {
	tools.ProductVersion
	Unanswered []string `json:"unanswered"`
}

// IsEmpty reports whether there is no form to fill in, so that the file need not be read.
func (p Places) IsEmpty() bool { return !p.NewProduct && len(p.Products) == 0 }

var placeIntake = tools.Define(tools.Tool[PlaceQuery, Places]{
	Name:               "place_intake",
	Description:        "Which intake forms of the caller's a file could fill in.",
	Class:              tools.Direct,
	Run:                place,
	NeverLogsArguments: true,
})

const maxPlaces = 3

var newProductWords = []string{"new product", "new service", "new app", "register", "intake"}

func place(c *tools.Context, in PlaceQuery) (Places, error) {
	products, err := mention.Products(c, in.Message)
	if err != nil {
		return Places{}, err
	}
	isSaid := func(words string) bool { return mention.Has(in.Message, words) }
	isUnnamed := func(f rules.Facts) bool { return !isSaid(f.Product.Name) && !isSaid(f.Product.ID) }
	out := Places{NewProduct: len(products) == 0 || slices.ContainsFunc(newProductWords, isSaid)}
	if named := slices.DeleteFunc(slices.Clone(products), isUnnamed); len(named) > 0 {
		products = named
	}

	for _, f := range products {
		open := clue.Unanswered(c.Policy, f.Version.Answers)
		if len(open) > 0 && len(out.Products) < maxPlaces {
			fields := tools.Convert(open, func(q rules.Question) string { return q.Field })
			out.Products = append(out.Products, Place{ProductVersion: tools.ProductVersionOf(f), Unanswered: fields})
		}
	}
	return out, nil
}

// PlaceRequest returns the request whose result is [Places].
func PlaceRequest(message string) card.Request {
	const maxMessage = 4000
	return card.NewRequest(placeIntake.Name, PlaceQuery{Message: card.Clip(message, maxMessage)})
}

// Offer draws the card that leads from a dropped file to the forms. It returns false if it would add nothing to the
// question of which evidence the file is.
func Offer(r Reading, places Places) (card.Card, bool) {
	var (
		actions []card.Action
		shown   []string // the fields that some form takes
	)
	for _, p := range places.Products {
		isAnswered := func(s clue.Suggestion) bool { return !slices.Contains(p.Unanswered, s.Field) }
		fitting := slices.DeleteFunc(slices.Clone(r.Suggestions), isAnswered)
		if len(fitting) > 0 {
			product := card.Args{"product_id": tools.RefOf(p.ProductVersion)}
			actions = append(actions, clue.FormButton("Answer for "+p.Title(), "answers", product, fitting))
			shown = append(shown, p.Unanswered...)
		}
	}
	if places.NewProduct {
		actions = append(actions, clue.FormButton("Register a product", "intake", card.Args{}, r.Suggestions))
	} else {
		isNotShown := func(s clue.Suggestion) bool { return !slices.Contains(shown, s.Field) }
		r.Suggestions = slices.DeleteFunc(slices.Clone(r.Suggestions), isNotShown)
	}
	if len(actions) == 0 {
		return card.Card{}, false
	}

	c := readingCard(card.Layout{}, r)
	actions[0].Primary = true
	c.Actions = actions
	c.Footer = card.Text{
		card.Plain("Nothing is saved until you confirm the form, and the form does not keep the file. " + onlyYes),
	}
	return c, true
}
