package report

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/task"
)

const (
	// maxRows is how many products a digest gives a line to.
	maxRows = 8
	// quietRows is how far a digest is filled up with products that are neither overdue nor changed.
	quietRows       = 5
	unassessedNamed = 2
)

// A Digest is the portfolio's blockers, compared with those of the last digest.
type Digest struct {
	// Blockers are oldest first.
	Blockers []DigestBlocker `json:"blockers"`
	// Overdue has the assessments in which security is late. A team's digest has none.
	Overdue    []task.Overdue   `json:"overdue"`
	Cleared    []ClearedBlocker `json:"cleared"`
	Unassessed Unassessed       `json:"unassessed"`
	// Snoozed counts the blockers that someone asked to leave out.
	Snoozed int `json:"snoozed"`
	// PolicyWas is the hash of the policy at the last digest. It is set only if the policy has changed since.
	PolicyWas string `json:"policy_was,omitempty"`
	// AuditHead is set only in the digest of the whole portfolio.
	AuditHead string `json:"audit_head,omitempty"`
	// Scope asks for the list of the same blockers.
	Scope BlockerQuery `json:"-"`
	tools.Basis
}

// A ClearedBlocker was in the last digest, and is gone.
type ClearedBlocker struct {
	// ProductID is empty if an earlier release posted that digest.
	ProductID, AssessmentID string
	// Title names the product and its version.
	Title, Text string
}

// MarshalText makes the blocker one string in JSON.
func (b ClearedBlocker) MarshalText() ([]byte, error) { return []byte(card.Join(b.Title, b.Text)), nil }

// A DigestBlocker is a blocker in a digest.
type DigestBlocker struct {
	PortfolioBlocker
	// New is set if the last digest did not have it.
	New bool `json:"new"`
}

// Empty reports whether nothing is blocked or overdue.
func (d Digest) Empty() bool { return len(d.Blockers)+len(d.Overdue)+d.Unassessed.Total == 0 }

// DigestCard draws a digest. The card's size is limited, however many blockers there are.
func DigestCard(l card.Layout, d Digest) card.Card {
	c := card.Card{
		Title:  card.Join("Security blockers", d.Scope.Label, l.Date(d.AsOf)),
		Footer: tools.Footer(l, d.Basis),
	}
	if d.AuditHead != "" {
		c.Footer = append(c.Footer, card.Plain(" · Audit head "), card.Code(d.AuditHead))
	}
	if d.PolicyWas != "" {
		c.Add("", d.policyChangedLine())
	}
	if d.Empty() {
		c.Add("", d.nothingBlockedLine())
		return c
	}

	c.Subtitle = card.Text{card.Plain(d.totals())}
	d.addRows(&c, l)
	return c
}

func (d Digest) policyChangedLine() card.Line {
	const format = " since the last digest, from %s to %s. That may account for what is new or cleared."
	details := card.Plainf(format, d.PolicyWas, d.Policy)
	line := card.NewLine(card.Warning, card.Strong("The policy has changed"), details)
	line.Actions = []card.Action{card.Button("See the rules", "explain_policy", struct{}{})}
	return line
}

func (d Digest) nothingBlockedLine() card.Line {
	if d.Snoozed == 0 {
		return card.NewLine(card.Done, card.Plain("Nothing is blocked."))
	}
	return card.NewLine(card.None, card.Plainf("Nothing is blocked but %s.", card.Count(d.Snoozed, "snoozed blocker")))
}

func (d Digest) totals() string {
	assessments := map[string]bool{}
	added := 0
	for _, b := range d.Blockers {
		assessments[b.AssessmentID] = true
		if b.New {
			added++
		}
	}

	blockers := "No blocker to report in open assessments"
	if len(d.Blockers) > 0 {
		blockers = card.Count(len(d.Blockers), "blocker") + " in " + card.Count(len(assessments), "assessment")
	}
	parts := []string{blockers}
	if d.Snoozed > 0 {
		parts = append(parts, card.Number(d.Snoozed)+" more snoozed")
	}
	if added > 0 {
		parts = append(parts, card.Number(added)+" new")
	}
	if len(d.Cleared) > 0 {
		parts = append(parts, card.Number(len(d.Cleared))+" cleared")
	}
	return card.Join(parts...)
}

// A rowGroup is the products under one heading.
type rowGroup struct {
	heading string
	rows    []*digestRow
	shown   int
}

// groupRows sorts the products into those that are overdue, those that have changed and the others, and shares the
// digest's lines among them. However much is overdue, half of the lines are free for what has changed.
func (d Digest) groupRows(l card.Layout) []rowGroup {
	var overdue, added, cleared, others []*digestRow
	for _, row := range d.rows(l.Zone) {
		switch {
		case row.late != nil:
			overdue = append(overdue, row)
		case row.hasNew():
			added = append(added, row)
		case len(row.cleared) > 0:
			cleared = append(cleared, row)
		default:
			others = append(others, row)
		}
	}
	slices.SortStableFunc(overdue, func(a, b *digestRow) int { return worstFirst(*a.late, *b.late) })
	changed := slices.Concat(added, cleared)

	overdueShown := min(len(overdue), maxRows-min(len(changed), maxRows/2))
	changedShown := min(len(changed), maxRows-overdueShown)
	othersShown := min(len(others), max(0, quietRows-overdueShown-changedShown))
	return []rowGroup{
		{heading: "Overdue", rows: overdue, shown: overdueShown},
		{heading: "Changed since the last digest", rows: changed, shown: changedShown},
		{heading: "Waiting", rows: others, shown: othersShown},
	}
}

// addRows adds a line for each product that there is room for, and the buttons that list the rest or snooze one.
func (d Digest) addRows(c *card.Card, l card.Layout) {
	var shownAssessments []string
	hidden := 0
	for _, group := range d.groupRows(l) {
		shown := group.rows[:group.shown]
		hidden += len(group.rows) - len(shown)
		lines := card.Lines(shown, func(row *digestRow) card.Line { return row.line(d.AsOf) })
		c.Add(card.Join(group.heading, card.Number(len(group.rows))), lines...)
		for _, row := range shown {
			for _, b := range row.blockers {
				shownAssessments = append(shownAssessments, b.AssessmentID)
			}
		}
	}
	var rest []card.Line
	if hidden > 0 {
		rest = append(rest, card.PlainLine("And "+card.Count(hidden, "more product")+"."))
	}
	c.Add("", append(rest, unassessedLines(d.Unassessed, unassessedNamed)...)...)

	if len(d.Blockers) > 0 {
		c.Actions = append(c.Actions, card.Button("See all blockers", "list_blockers", d.Scope))
	}
	if len(d.Overdue) > 0 {
		late := portfolio.Filter{Label: d.Scope.Label, ReviewOverdue: new(true)}
		c.Actions = append(c.Actions, card.Button("See late reviews", "list_assessments", late))
	}
	if len(shownAssessments) > 0 {
		slices.Sort(shownAssessments)
		c.Actions = append(
			c.Actions,
			card.FormButton("Snooze a blocker", "snooze", slices.Compact(shownAssessments)...),
		)
	}
}
