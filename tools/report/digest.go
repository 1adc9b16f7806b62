package report

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// These bounds keep a digest to one message that can be read over a coffee.
const (
	digestProducts = 6 // for each party
	digestBlockers = 4 // for each product
	digestCleared  = 5
)

// A Digest is the portfolio's blockers, set against the last digest's.
type Digest struct {
	// Blockers are oldest first.
	Blockers   []DigestBlocker `json:"blockers"`
	Cleared    []string        `json:"cleared"`
	Unassessed Unassessed      `json:"unassessed"`
	// Snoozed counts the blockers left out at someone's request.
	Snoozed int `json:"snoozed"`
	// PolicyWas is the digest of the last one's policy, if that was another.
	PolicyWas string `json:"policy_was,omitempty"`
	// AuditHead is in the portfolio's digest only.
	AuditHead string `json:"audit_head,omitempty"`
	tools.Basis
}

// A DigestBlocker is a blocker, marked if the last digest did not have it.
type DigestBlocker struct {
	PortfolioBlocker
	New bool `json:"new"`
}

// Empty reports whether nothing is blocked.
func (d Digest) Empty() bool { return len(d.Blockers) == 0 && d.Unassessed.Total == 0 }

// DigestCard lays out a digest, at a bounded size however many blockers it has.
func DigestCard(l card.Layout, d Digest) card.Card {
	c := card.Card{Title: card.Join("Security blockers", l.Date(d.AsOf)), Footer: tools.Footer(l, d.Basis)}
	if d.AuditHead != "" {
		c.Footer = append(c.Footer, card.Plain(" · Audit head "), card.Code(d.AuditHead))
	}
	if d.PolicyWas != "" {
		changed := card.NewLine(card.Warning, card.Strong("The policy has changed"), card.Plain(" since the last digest, from "+d.PolicyWas+" to "+d.Policy+". That may account for what is new or cleared."))
		changed.Actions = []card.Action{card.Button("See the rules", "explain_policy", struct{}{})}
		c.Add("", changed)
	}
	if d.Empty() {
		mark, text := card.Done, "Nothing is blocked."
		if d.Snoozed > 0 {
			mark, text = card.None, "Nothing is blocked but "+card.Count(d.Snoozed, "snoozed blocker")+"."
		}
		c.Add("", card.NewLine(mark, card.Plain(text)))
		return c
	}
	c.Subtitle = card.Text{card.Plain(d.totals())}
	snooze := card.Action{Label: "Snooze a blocker", Intent: card.Intent{Form: "snooze"}}
	for _, party := range readiness.Parties {
		groups, total := groupByAssessment(d.Blockers, party)
		sections, shown := blockerGroups(groups[:min(len(groups), digestProducts)], digestBlockers, d.AsOf)
		for _, group := range groups[:len(sections)] {
			if id := group[0].AssessmentID; !slices.Contains(snooze.Intent.About, id) {
				snooze.Intent.About = append(snooze.Intent.About, id)
			}
		}
		if shown < total {
			rest := card.NewLine(card.None, card.Plain(card.Number(total-shown)+" more not shown: "), card.Code("/blockers"), card.Plain(" lists them all."))
			sections = append(sections, card.Section{Lines: []card.Line{rest}})
			c.Actions = []card.Action{card.Button("See all blockers", "list_blockers", struct{}{})}
		}
		c.AddGroups(card.Join(portfolioHeadings[party], card.Number(total)), sections...)
	}
	if len(d.Blockers) > 0 {
		c.Actions = append(c.Actions, snooze)
	}
	cleared := card.Lines(d.Cleared[:min(len(d.Cleared), digestCleared)], func(text string) card.Line { return card.NewLine(card.Done, card.Plain(card.Clip(text, 140))) })
	if more := len(d.Cleared) - len(cleared); more > 0 {
		cleared = append(cleared, card.NewLine(card.None, card.Faint("And "+card.Number(more)+" more.")))
	}
	c.Add("Cleared since the last digest", cleared...)
	c.Add("", unassessed(d.Unassessed)...)
	return c
}

var portfolioHeadings = map[rules.Party]string{rules.Team: "Waiting on product teams", rules.Security: "Waiting on security"}

func (d Digest) totals() string {
	assessments, fresh := map[string]bool{}, 0
	for _, b := range d.Blockers {
		assessments[b.AssessmentID] = true
		if b.New {
			fresh++
		}
	}
	parts := []string{card.Count(len(d.Blockers), "blocker") + " in " + card.Count(len(assessments), "assessment")}
	if len(d.Blockers) == 0 {
		parts[0] = "No blocker to report in open assessments"
	}
	if d.Snoozed > 0 {
		parts = append(parts, card.Number(d.Snoozed)+" more snoozed")
	}
	if fresh > 0 {
		parts = append(parts, card.Number(fresh)+" new")
	}
	if len(d.Cleared) > 0 {
		parts = append(parts, card.Number(len(d.Cleared))+" cleared")
	}
	return card.Join(parts...)
}

// groupByAssessment gathers one party's blockers, keeping the order of each group's oldest.
func groupByAssessment(all []DigestBlocker, party rules.Party) (groups [][]DigestBlocker, total int) {
	position := map[string]int{}
	for _, b := range all {
		if b.WaitingOn != party {
			continue
		}
		i, seen := position[b.AssessmentID]
		if !seen {
			i, position[b.AssessmentID] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], b)
		total++
	}
	return groups, total
}

func blockerGroups(groups [][]DigestBlocker, perGroup int, now time.Time) (sections []card.Section, shown int) {
	for _, group := range groups {
		s := group[0].PortfolioBlocker
		lines := []card.Line{card.NewLine(card.None, card.Strong(card.Clip(s.Title(), 60)), card.Plain(" · "+card.Join(s.ProductID, cmp.Or(card.People(s.Owners), "no owner"), readiness.TargetDate(s.TargetDate))))}
		for _, b := range group[:min(len(group), perGroup)] {
			l := card.NewLine(readiness.BlockerMark(b.Kind), card.Plain(card.Clip(b.Text, 110)+"  "), card.Faint(card.Age(b.Since, now)))
			if b.New {
				l.Text = append(l.Text, card.Plain("  "), card.Code("NEW"))
			}
			lines = append(lines, l)
			shown++
		}
		open := card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: s.AssessmentID})
		sections = append(sections, card.Section{Lines: lines, Actions: []card.Action{open}})
	}
	return sections, shown
}

func unassessed(u Unassessed) []card.Line {
	if u.Total == 0 {
		return nil
	}
	names := slices.Clone(u.Names)
	for i := range names {
		names[i] = card.Clip(names[i], 60)
	}
	return []card.Line{card.NewLine(card.Idle, card.Strong("No assessment yet:"), card.Plain(" "+card.AndMore(names, u.Total)))}
}
