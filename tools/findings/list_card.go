package findings

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// listCard shows groups, so that a scan with thousands of findings fits one message.
// A list of one group shows its findings.
func listCard(l card.Layout, list List) card.Card {
	if list.Filter.Like != "" {
		return groupCard(l, list)
	}

	c := card.NewList(list.Total, list.Filter.noun(), list.description())
	if list.Blocking > 0 {
		c.Subtitle = card.Text{card.Plain(card.Number(list.Blocking) + " blocking sign-off")}
	}
	c.Add("", card.Lines(list.Groups, func(g Group) card.Line { return list.groupLine(l, g) })...)
	if list.Total == 0 && list.Settled == 0 {
		c.Add("", card.FaintLine("Only what a scanner or a tester has reported is here. That may be no test at all."))
	}
	addOtherVersions(&c, "Open in other versions", card.Lines(list.Elsewhere, list.elsewhereLine))

	shown := list.GroupsPage.Offset + len(list.Groups)
	if more := list.GroupsPage.Total - shown; more > 0 {
		next := card.Button("Next page", "list_findings", ListQuery{Filter: list.Filter, GroupOffset: shown})
		next.Intent.NextPage = true
		c.Actions = append(c.Actions, next)
		c.Footer = card.Text{card.Plain("And " + card.Count(more, "more group") + ".")}
	}
	c.Actions = append(c.Actions, list.productActions()...)
	return c
}

// noun is what the filter lists, such as "overdue high finding".
func (f Filter) noun() string {
	var state string
	switch {
	case f.Overdue:
		state = "overdue"
	case f.State == "":
		state = "open"
	}
	return card.Sentences(state, string(f.Severity), f.Service, "finding")
}

func (list List) description() string {
	var phrases []card.Phrase
	if list.Product != nil {
		phrases = append(phrases, card.Modifier("in "+list.Product.Title()))
	}
	if list.Product == nil && list.Filter.Label != "" {
		phrases = append(phrases, card.Modifier("in products labelled "+list.Filter.Label))
	}
	if state := list.Filter.State; state != "" && state != anyState {
		phrases = append(phrases, card.Clause("is", "are", "marked "+state.Words()))
	}
	if list.Filter.Proposed {
		phrases = append(phrases, card.Clause("has", "have", "a suppression to decide"))
	}
	return card.Describe(list.Total, phrases)
}

func (list List) groupLine(l card.Layout, g Group) card.Line {
	f := g.First
	var product string
	if list.Product == nil {
		product = f.productTitle()
	}
	if g.Count == 1 {
		line := list.findingLine(f, g.Seen)
		line.Note = card.Join(f.briefStanding(l), product, f.source(), f.proposal())
		return line
	}

	count := card.Strong(card.Number(g.Count) + " " + string(f.Severity))
	line := card.NewLine(f.mark(), count, card.Plain(" · "+card.Clip(f.Title, 120)))
	f.Scope = "" // the others may have another
	line.Note = card.Join(f.briefStanding(l), product, f.source(), f.proposal())
	group := Filter{Like: f.FindingID, VersionRef: tools.VersionRef{Version: f.Version}}
	line.Actions = append(list.rights.actions(f, g.Count, g.Seen), listButton("Show them", group))
	return line
}

func (list List) findingLine(f Finding, seen string) card.Line {
	text := card.Plain(" · " + f.FindingID + " · " + card.Clip(f.Title, 120))
	line := card.NewLine(f.mark(), card.Strong(string(f.Severity)), text)
	if f.Location != "" {
		line.Text = append(line.Text, card.Plain("\n"), card.Code(card.Clip(f.Location, 150)))
	}
	line.Actions = append(list.rights.actions(f, 1, seen), card.Button("Open", "get_finding", f.ref()))
	return line
}

func (list List) elsewhereLine(other OpenInVersion) card.Line {
	text := card.Plain(card.Clip(other.Version, 60) + ": " + card.Count(other.Open, "open finding"))
	line := card.NewLine(card.Bullet, text)
	line.Actions = []card.Action{listButton("Show them", filterOf(list.Product.ProductID, other.Version))}
	return line
}

func (list List) productActions() []card.Action {
	product := list.Product
	if product == nil {
		return nil
	}
	var actions []card.Action
	if list.Filter.State == "" && list.Settled > 0 {
		all := filterOf(product.ProductID, product.Version)
		all.State = anyState
		actions = append(actions, listButton("Show settled ones too", all))
	}

	ref := product.ProductID
	if product.Superseded && product.Status != rules.StatusCancelled {
		ref = product.AssessmentID
	}
	if ref != "" {
		actions = append(actions,
			card.FormButton("Add a scanner's results", resultsFormName, ref),
			card.FormButton("Add a finding", "finding", ref),
			card.FormButton("Add from a spreadsheet", "findings_sheet", ref),
		)
	}
	return actions
}

// groupCard lists the findings of one group.
func groupCard(l card.Layout, list List) card.Card {
	c := card.NewList(list.Total, "finding", "like "+list.Filter.Like+" in "+list.Product.Title())
	var lines []card.Line
	for i, f := range list.Findings {
		line := list.findingLine(f, list.seen[i])
		line.Note = card.Join(f.briefStanding(l), f.source(), f.proposal())
		if slices.ContainsFunc(list.Findings, func(other Finding) bool { return other.details != f.details }) {
			details := strings.TrimSuffix(tools.OneLine(f.details), ".") // such as which package
			line.Note = card.Join(card.Clip(details, 80), line.Note)
		}
		lines = append(lines, line)
	}
	c.Add("", lines...)

	tools.Paginate(&c, list.Paged, len(list.Findings), "list_findings", list.Filter)
	if list.Total > 1 && len(list.Groups) == 1 {
		group := list.Groups[0]
		c.Actions = append(c.Actions, list.rights.actions(group.First, group.Count, group.Seen)...)
	}
	c.Actions = append(c.Actions, listButton("All findings", filterOf(list.Product.ProductID, list.Product.Version)))
	return c
}
