package queue

import (
	"prodsec/tools"
	"prodsec/tools/card"
)

const worklistTitle = "Your security work"

// worklistCard is also Slack's Home tab. It shows the next thing to do in full, and gives the rest a line each.
func worklistCard(l card.Layout, w Worklist) card.Card {
	c := card.Card{Title: worklistTitle, Footer: tools.Footer(l, w.Basis)}
	isReviewer := w.Portfolio != nil
	switch {
	case isReviewer && w.overview == nil:
		addTaskPage(&c, l, w)
	case isReviewer:
		addReviewerHome(&c, l, w)
	case w.OwnedTotal > 0:
		others := addNextOwned(&c, w)
		addOwnedRows(&c, l, w, others)
		c.Actions = append(c.Actions, registerButton())
	default:
		addWelcome(&c)
	}
	addOwnerRequests(&c, w.OwnerRequests)
	return c
}

func registerButton() card.Action { return card.FormButton("Register a product", "intake") }

// addTaskPage shows a page of the queue, with every task's buttons.
func addTaskPage(c *card.Card, l card.Layout, w Worklist) {
	tasks := taskSections(l, w.Queue, w.AsOf)
	if len(tasks) == 0 {
		tasks = card.Notice(card.Done, nothingToDo).Sections
	}
	c.AddGroups(card.Join("Security's queue", card.Number(w.Total)), tasks...)
	tools.Paginate(c, w.Paged, len(w.Queue), "get_worklist", WorklistQuery{Mine: w.OnlyMine, Full: true})
}

const nothingToDo = "Nothing is waiting on you."

func addReviewerHome(c *card.Card, l card.Layout, w Worklist) {
	c.Subtitle = queueTotals(w)
	owned := w.Owned
	if len(w.overview.next) > 0 {
		c.AddGroups("Next", nextTaskSections(l, *w.overview, w.AsOf)...)
	} else if !owesAnswer(w.Asked) {
		owned = addNextOwned(c, w)
	}
	addQueueRows(c, l, "Yours", w.overview.mine, w.AsOf)
	addQueueRows(c, l, "Unassigned", w.overview.unassigned, w.AsOf)
	c.Add("Open questions", askedLines(w.Asked, w.AskedTotal, w.AsOf)...)
	c.Sections = append(c.Sections, card.Section{Apart: true, Lines: elsewhereLines(w)})

	c.AddGroups("Vulnerabilities being fixed", responseSections(l, w.Responses)...)
	if w.UnknownOwners != nil {
		c.Add(w.UnknownOwners.title(), w.UnknownOwners.lines(w.IsAdmin)...)
	}
	addOwnedRows(c, l, w, owned)

	if w.Total > len(w.overview.next) {
		c.Actions = append(
			c.Actions,
			card.Button("All tasks", "get_worklist", WorklistQuery{Mine: w.OnlyMine, Full: true}),
		)
	}
	c.Actions = append(c.Actions, registerButton())
	if w.IsAdmin {
		c.Actions = append(c.Actions, card.FormButton("Hand over a leaver's products", "handover"))
	}
}

// addNextOwned shows the first product in full if its team owes anything. It returns the products that it left.
func addNextOwned(c *card.Card, w Worklist) []Owned {
	if len(w.Owned) == 0 || w.Owned[0].owedCount() == 0 {
		c.Add("", card.NewLine(card.Done, card.Plain(nothingToDo)))
		return w.Owned
	}
	c.AddGroups("Next", ownedSections(w.Owned[0], nil, w.AsOf, false)...)
	return w.Owned[1:]
}

// addOwnedRows adds a line for each of the given products, and counts those that are not on the card.
func addOwnedRows(c *card.Card, l card.Layout, w Worklist, owned []Owned) {
	lines := card.Lines(owned, func(o Owned) card.Line { return ownedRow(l, o, w.AsOf) })
	if more := w.OwnedTotal - len(w.Owned); more > 0 {
		rest := card.PlainLine("And " + card.Count(more, "more product") + ".")
		rest.Actions = []card.Action{card.Button("List them", "list_products", card.Args{"query": w.Person.ID()})}
		lines = append(lines, rest)
	}
	heading := "Your products"
	if len(owned) < len(w.Owned) {
		heading = "Your other products"
	}
	c.Add(heading, lines...)
}

// addWelcome is for someone who has nothing here yet.
func addWelcome(c *card.Card) {
	c.Subtitle = card.Text{card.Plain("I tell you which security testing a product needs, and what is in its way.")}

	register := card.NewLine(card.None,
		card.Strong("Register your product."), card.Plain(" You own none yet. It takes one short form."))
	register.Actions = []card.Action{registerButton().AsPrimary()}
	c.Add("Next", register)

	find := card.PlainLine("If it is registered already, open it to see where it stands and who owns it.")
	find.Actions = []card.Action{card.Button("Find a product", "list_products", card.Args{})}
	ask := card.NewLine(card.None,
		card.Plain("Or ask me in your own words, such as "), card.Code("how do I get a security review?"))
	c.Sections = append(c.Sections, card.Section{Apart: true, Lines: []card.Line{find, ask}})
}
