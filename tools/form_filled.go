package tools

import (
	"cmp"
	"encoding/json"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/card"
)

// FilledFormButton returns a button that opens the named form, with the request's arguments as its initial values.
// The request may lack any argument. If the form needs a product and the request names none, the person picks one.
// Only what the form shows is sent, and only when the person submits it.
func FilledFormButton(label, form string, request card.Request) card.Action {
	if len(request.Arguments) == 0 || string(request.Arguments) == "null" {
		request.Arguments = json.RawMessage("{}")
	}
	button := card.FormButton(label, form)
	button.Intent.Prefill = &request

	given := request.Given()
	if ref := cmp.Or(given["product_id"], given["assessment_id"]); ref != "" {
		button.Intent.About = []string{ref}
	}
	return button
}

// FormRequestOf returns the request for the form that a button opens.
func FormRequestOf(button card.Intent) FormRequest {
	request := FormRequest{Form: button.Form, About: button.About, Topic: button.Topic, TooLong: button.TooLong}
	if button.Prefill != nil {
		request.Given = button.Prefill.Given()
	}
	return request
}

// FormRefusalCard says why a button's form did not open. Each of the refusal's choices opens it again.
func FormRefusalCard(button card.Intent, refusal *Refusal) card.Card {
	request := card.Request{}
	if button.Prefill != nil {
		request = *button.Prefill
	}
	reopen := func(label string, chosen card.Request) card.Action {
		again := FilledFormButton(label, button.Form, chosen)
		again.Intent.Topic = button.Topic
		again.Intent.TooLong = button.TooLong
		return again
	}
	if refusal.Field != "product_id" || refusal.Code != Invalid {
		return refusalCard(request, refusal, reopen)
	}

	c := card.Notice(card.Question, refusal.Message)
	c.Add("", choiceLines(request, refusal, reopen)...)
	return c
}

// fill gives a form the request's initial values, and says in its intro which ones it could not take.
func (r FormRequest) fill(c *Context, form *card.Form) {
	if c.productID != "" { // the form has loaded the product, and names it
		r.Given.Take("product_id")
		r.Given.Take("assessment_id")
	}
	r.Given.Take("seen") // a form has its own, for the state that it shows
	form.Prefill(r.Given)
	for _, name := range r.TooLong {
		form.Warn("Not filled in: ", card.Words(name)+". It was too long for a button, so enter it again.")
	}
}

// maxProductsOffered keeps the list of products to choose from within one modal.
const maxProductsOffered = 30

// askForProduct returns the refusal that offers the products to which the caller may contribute.
func askForProduct(c *Context) error {
	choices, err := productChoices(c)
	if err != nil {
		return err
	}
	if len(choices) == 0 {
		return Refuse(NotFound, "You have no product yet. Register one with /prodsec new.")
	}

	refusal := BadArgument("product_id", "Which product is this for?")
	if len(choices) > maxProductsOffered {
		refusal.Message += " If it is not among these, ask me again with its name."
		choices = choices[:maxProductsOffered]
	}
	refusal.Choices = choices
	return refusal
}

// productChoices may leave out some, once it has more than are offered.
func productChoices(c *Context) ([]Choice, error) {
	if c.Caller.Role >= Reviewer {
		first, err := c.FirstListings(maxProductsOffered + 1)
		if err != nil {
			return nil, err
		}
		return Convert(first, func(p store.Listing) Choice { return Choice{ID: p.ID, Name: p.Name} }), nil
	}
	owned, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	return Convert(owned, func(f rules.Facts) Choice { return Choice{ID: f.Product.ID, Name: f.Product.Name} }), nil
}
