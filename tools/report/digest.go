package report

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// These limits keep a digest to one short message.
const (
	maxProductsPerParty   = 6
	maxBlockersPerProduct = 4
	maxCleared            = 5
)

// A Digest is the portfolio's blockers, compared with those of the last digest.
type Digest struct {
	// Blockers are oldest first.
	Blockers   []DigestBlocker `json:"blockers"`
	Cleared    []string        `json:"cleared"`
	Unassessed Unassessed      `json:"unassessed"`
	// Snoozed counts the blockers that someone asked to leave out.
	Snoozed int `json:"snoozed"`
	// PolicyWas is the hash of the policy at the last digest. It is set only if the policy has changed since.
	PolicyWas string `json:"policy_was,omitempty"`
	// AuditHead is set only in the digest of the whole portfolio.
	AuditHead string `json:"audit_head,omitempty"`
	tools.Basis
}

// A DigestBlocker is a blocker in a digest.
type DigestBlocker struct {
	PortfolioBlocker
	// New is set if the last digest did not have it.
	New bool `json:"new"`
}

// Empty reports whether nothing is blocked.
func (d Digest) Empty() bool { return len(d.Blockers) == 0 && d.Unassessed.Total == 0 }

// DigestCard draws a digest. The card's size is limited, however many blockers there are.
func DigestCard(l card.Layout, d Digest) card.Card {
	c := card.Card{Title: card.Join("Security blockers", l.Date(d.AsOf)), Footer: tools.Footer(l, d.Basis)}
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
	d.addBlockers(&c)
	c.Add("Cleared since the last digest", d.clearedLines()...)
	addUnassessed(&c, d.Unassessed)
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

// addBlockers adds the oldest blockers of each party, and the buttons that list them all or snooze one.
func (d Digest) addBlockers(c *card.Card) {
	var shownAssessments []string
	for _, party := range readiness.Parties {
		groups, total := groupByAssessment(d.Blockers, party)
		hidden := total
		var sections []card.Section
		for _, group := range firstN(groups, maxProductsPerParty) {
			shown := firstN(group, maxBlockersPerProduct)
			sections = append(sections, assessmentSection(shown, d.AsOf))
			hidden -= len(shown)
			if id := group[0].AssessmentID; !slices.Contains(shownAssessments, id) {
				shownAssessments = append(shownAssessments, id)
			}
		}
		if hidden > 0 {
			sections = append(sections, hiddenSection(hidden))
			c.Actions = []card.Action{card.Button("See all blockers", "list_blockers", BlockerQuery{})}
		}
		c.AddGroups(card.Join(partyHeading(party), card.Number(total)), sections...)
	}
	if len(d.Blockers) > 0 {
		c.Actions = append(c.Actions, card.FormButton("Snooze a blocker", "snooze", shownAssessments...))
	}
}

func hiddenSection(hidden int) card.Section {
	count := card.Plain(card.Number(hidden) + " more not shown: ")
	line := card.NewLine(card.None, count, card.Code("/blockers"), card.Plain(" lists them all."))
	return card.Section{Lines: []card.Line{line}}
}

func (d Digest) clearedLines() []card.Line {
	var lines []card.Line
	for _, text := range firstN(d.Cleared, maxCleared) {
		lines = append(lines, card.NewLine(card.Done, card.Plain(card.Clip(text, 140))))
	}
	if more := len(d.Cleared) - len(lines); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Number(more)+" more."))
	}
	return lines
}

func firstN[T any](all []T, n int) []T { return all[:min(len(all), n)] }
