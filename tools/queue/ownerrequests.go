package queue

import "prodsec/tools/card"

// addOwnerRequests leads to the requests to become an owner, if any waits.
func addOwnerRequests(c *card.Card, count int) {
	if count == 0 {
		return
	}
	line := card.NewLine(card.Waiting, card.Plain(card.Count(count, "request")+" to become an owner"))
	line.Actions = []card.Action{card.Button("Decide", "list_owner_requests", card.Args{})}
	c.Sections = append(c.Sections, card.Section{Apart: true, Lines: []card.Line{line}})
}
