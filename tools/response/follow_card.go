package response

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

var stateLooks = map[State]struct {
	mark  card.Mark
	label string
}{
	Overdue:    {card.Missing, "Overdue"},
	Unanswered: {card.Waiting, "No answer yet"},
	NotTold:    {card.Warning, "Affected, not told yet"},
	Answered:   {card.Running, "Answered, not fixed yet"},
	Unknown:    {card.Question, "Unknown"},
	NotLive:    {card.Bullet, "Affected, not signed off"},
	Accepted:   {card.Waived, "Risk accepted"},
	Fixed:      {card.Done, "Fixed"},
	Ended:      {card.Idle, "No longer live"},
}

const whatCountsAsFixed = "It counts as fixed once an accepted SBOM no longer has it, or a reviewer has triaged it."

func progressCard(l card.Layout, p Progress) card.Card {
	c := card.Card{
		Mark:   p.mark(),
		Title:  card.Join(card.Clip(p.ID, 60), p.headline()),
		Footer: card.Text{card.Plain(card.Sentences(whatCountsAsFixed, "As of "+l.DateTime(p.AsOf)+"."))},
	}
	c.Sections = []card.Section{{Lines: overviewLines(l, p), Actions: stateButtons(p)}}

	var last State
	for _, s := range p.Products {
		if s.State != last {
			last = s.State
			heading := card.Join(stateLooks[last].label, card.Number(p.Counts[last]))
			c.Sections = append(c.Sections, card.Section{Heading: heading})
		}
		section := &c.Sections[len(c.Sections)-1]
		section.Lines = append(section.Lines, standingLine(l, s))
	}

	ref := VulnerabilityRef{ID: p.ID}
	tools.Paginate(&c, p.Paged, len(p.Products), "get_response", Query{VulnerabilityRef: ref, State: p.State})
	c.Actions = append(c.Actions, progressButtons(p)...)
	return c
}

func (p Progress) count(states ...State) int {
	n := 0
	for _, state := range states {
		n += p.Counts[state]
	}
	return n
}

func (p Progress) open() int { return p.count(Overdue, Unanswered, NotTold, Answered, NotLive) }

// mark is green only if nothing is affected and nothing is unknown.
func (p Progress) mark() card.Mark {
	switch {
	case p.count(Overdue) > 0:
		return card.Stop
	case p.open()+p.count(Unknown, Accepted) > 0:
		return card.Warning
	default:
		return card.Done
	}
}

func (p Progress) headline() string {
	headline := card.Number(p.count(Fixed)) + " fixed, " + card.Number(p.open()) + " to fix"
	if unknown := p.count(Unknown); unknown > 0 {
		headline += ", " + card.Number(unknown) + " unknown"
	}
	return headline
}

func overviewLines(l card.Layout, p Progress) []card.Line {
	var status string
	switch {
	case p.OwnOnly:
		status = "These are your own products."
	case p.Response == nil:
		status = "No owner has been told yet."
	default:
		status = "The owners of " + card.Count(
			p.Response.Told,
			"product",
		) + " have been told. The first message went out on " +
			l.Date(
				p.Response.OpenedAt,
			) + "."
		if !p.Response.ClosedAt.IsZero() {
			status += " Closed on " + l.Date(p.Response.ClosedAt) + "."
		}
	}
	if n := p.count(Unaffected); n > 0 {
		status += " Not affected: " + card.Count(n, "other product") + "."
	}

	lines := []card.Line{card.PlainLine(status)}
	if p.Summary != "" {
		lines = slices.Insert(lines, 0, card.FaintLine(card.Clip(p.Summary, 200)))
	}
	return lines
}

// stateButtons count each state and lead to it, unless the card already shows every product.
func stateButtons(p Progress) []card.Action {
	if p.State == "" && len(p.Products) == p.Total {
		return nil
	}
	var buttons []card.Action
	for _, state := range listedStates {
		if n := p.Counts[state]; n > 0 {
			query := Query{VulnerabilityRef: VulnerabilityRef{ID: p.ID}, State: state}
			label := card.Join(stateLooks[state].label, card.Number(n))
			buttons = append(buttons, card.Button(label, "get_response", query))
		}
	}
	return buttons
}

func progressButtons(p Progress) []card.Action {
	buttons := []card.Action{scan.ResponseButton("Refresh", p.ID)}
	if p.OwnOnly && p.count(Overdue, Unanswered, Answered, Unknown) > 0 {
		buttons = append(buttons, answerButton(p.ID))
	}
	if !p.OwnOnly && p.count(NotTold, NotLive) > 0 {
		buttons = append(buttons, scan.TellOwnersButton(p.tellLabel(), p.ID))
	}
	if !p.OwnOnly && p.count(Overdue, Unanswered, Answered) > 0 {
		buttons = append(buttons, dateButton(p.ID))
	}
	if p.Response != nil && p.Response.ClosedAt.IsZero() {
		closing := card.Button("Close", "close_response", VulnerabilityRef{ID: p.ID})
		closing.Confirm = "Take this out of the reviewers' queue? The vulnerability's card will still lead here."
		buttons = append(buttons, closing)
	}
	return buttons
}

func (p Progress) tellLabel() string {
	if p.Response == nil {
		return "Tell the owners"
	}
	return "Tell the other owners"
}

func standingLine(l card.Layout, s Standing) card.Line {
	owners := "no owner, so nobody can be told"
	if len(s.Owners) > 0 {
		owners = card.People(s.Owners)
	}
	due := ""
	if s.awaitsFix() {
		due = "due by " + tools.FormatDeadline(s.Request.Due, l.Zone)
	}
	line := card.NewLine(stateLooks[s.State].mark,
		card.Strong(card.Clip(s.ProductName, 80)),
		card.Plain(" · "+card.Join(owners, due)),
	)

	if versions := describeVersions(s); versions != "" {
		line.Text = append(line.Text, card.Plain("\n"+versions))
	}
	if s.awaitsFix() && s.Request.Answer != nil {
		line.Text = append(line.Text, card.Plain("\n"+describeAnswer(l, *s.Request.Answer)))
	}
	if affected, ok := s.newest(Affected); ok {
		line.Actions = []card.Action{scan.FindingsButton("Its findings", affected.AssessmentID, "")}
	}
	return line
}

// describeVersions names the first few versions, those that need work before the others.
func describeVersions(s Standing) string {
	const shown = 2
	var parts []string
	for _, exposure := range []Exposure{Affected, Unassessed, RiskAccepted, Triaged, Absent} {
		for _, v := range s.Versions {
			if v.Exposure == exposure {
				parts = append(parts, describeVersion(v))
			}
		}
	}
	if more := len(parts) - shown; more > 0 {
		parts = append(parts[:shown], "and "+card.Count(more, "more version"))
	}
	return card.Join(parts...)
}

func describeVersion(v Version) string {
	name := "Version " + card.Clip(v.Name, 30)
	if v.Name == "" {
		name = "Its version"
	}
	if !v.Live {
		name += " (not signed off)"
	}

	switch v.Exposure {
	case Affected:
		return name + " has " + describeOpen(v.Findings)
	case Unassessed:
		return name + ": " + v.Why
	case RiskAccepted:
		return name + ": a reviewer accepted the risk"
	case Triaged:
		return name + ": a reviewer marked it " + card.Words(v.Findings[0].Triage.Outcome)
	default:
		return name + ": not in its SBOM"
	}
}

// describeOpen is for findings of which at least one is open.
func describeOpen(findings []scan.Finding) string {
	open := slices.DeleteFunc(slices.Clone(findings), func(f scan.Finding) bool { return f.Cleared })
	first := open[0]
	packages := card.AndMore([]string{card.Clip(first.Label(), 70)}, len(open))

	if slices.ContainsFunc(open, func(f scan.Finding) bool { return !f.OnlyInEarlier }) {
		return packages + ", " + scan.DescribeFix(card.Clip(first.Fixed, 30))
	}
	return packages + "; a newer SBOM without it awaits review"
}
