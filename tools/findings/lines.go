package findings

import (
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/secret"
	"prodsec/tools"
	"prodsec/tools/card"
)

func (f Finding) productTitle() string {
	return card.Clip(strings.TrimSpace(f.ProductName+" "+f.Version), 80)
}

// source says what found it.
func (f Finding) source() string {
	rule := f.Rule
	if strings.Contains(f.Title, rule) {
		rule = ""
	}
	return card.Join(f.Service, card.Clip(f.Tool, 40), card.Clip(f.Scope, 40), card.Clip(rule, 100))
}

func (f Finding) mark() card.Mark {
	switch {
	case f.State == rules.FindingReportedFixed:
		return card.Waiting
	case f.Blocking:
		return card.Missing
	case f.State == rules.FindingAccepted:
		return card.Waived
	default:
		return card.Bullet
	}
}

// standing says its state, whether it blocks, and its date.
func (f Finding) standing(l card.Layout) string {
	if f.State == rules.FindingAccepted {
		return "accepted until " + tools.FormatDeadline(f.Until, l.Zone)
	}
	if !f.State.IsOpen() {
		return f.State.Words()
	}

	parts := []string{f.State.Words()}
	if !f.Until.IsZero() {
		parts = append(parts, "its acceptance has ended")
	}
	if f.Blocking {
		parts = append(parts, "blocks sign-off")
	}
	return card.Join(append(parts, f.deadline())...)
}

// briefStanding is for a list, in which a finding is open unless it says otherwise.
func (f Finding) briefStanding(l card.Layout) string {
	return strings.TrimPrefix(f.standing(l), rules.FindingOpen.Words()+" · ")
}

func (f Finding) deadline() string {
	due, err := time.Parse(time.DateOnly, f.Due)
	if err != nil {
		return "" // it has none
	}
	day := card.Layout{Zone: time.UTC}.Date(due)
	if f.Overdue {
		return "overdue: it was due on " + day
	}
	return "fix by " + day
}

func (f Finding) proposal() string {
	switch {
	case !f.Proposed:
		return ""
	case f.Justification == "":
		return "The report suppresses it, with no reason. A reviewer must decide."
	default:
		return "The report suppresses it: “" + card.Clip(f.Justification, 200) + "”. A reviewer must decide."
	}
}

// maxOtherVersions keeps the card of a product with many live versions within one message.
const maxOtherVersions = 5

func addOtherVersions(c *card.Card, heading string, lines []card.Line) {
	if more := len(lines) - maxOtherVersions; more > 0 {
		lines = append(lines[:maxOtherVersions], card.FaintLine("And "+card.Count(more, "earlier version")+"."))
	}
	c.Add(heading, lines...)
}

// rights say which buttons a caller gets. Each click is authorised again.
type rights struct {
	// mayDecide holds the ids of the products on whose findings the caller may decide.
	mayDecide map[string]bool
}

func rightsIn(c *tools.Context, versions []rules.Facts) rights {
	r := rights{mayDecide: map[string]bool{}}
	for _, f := range versions {
		hasStake := f.Product.OwnedBy(c.Caller.Person) && !c.AllowSelfApproval
		r.mayDecide[f.Product.ID] = c.Caller.Role >= tools.Reviewer && !hasStake
	}
	return r
}

// actions returns the button for a finding or, if count is above 1, for its group.
func (r rights) actions(f Finding, count int, seen string) []card.Action {
	selection := Selection{FindingRef: f.ref(), Group: count > 1, Seen: seen}
	decide, fixed := "Decide", "It is fixed"
	topic := topicOf(f.FindingID+" ("+string(f.Severity)+")", ": "+card.Clip(f.Title, 100))
	if count > 1 {
		decide, fixed = "Decide all "+card.Number(count), "All are fixed"
		topic = topicOf(card.Count(count, string(f.Severity)+" finding"), " of "+card.Clip(f.Rule, 100))
	}

	var button card.Action
	switch {
	case r.mayDecide[f.ProductID]:
		button = card.Button(decide, "decide_finding", selection).WithForm("decide_finding", topic)
	case f.State == rules.FindingOpen:
		button = card.Button(fixed, "report_fixed", selection).WithForm("report_fixed", topic)
	default:
		return nil
	}
	button.Intent.About = []string{f.ProductID}
	return []card.Action{button}
}

// topicOf leaves out words that only look like a secret, such as a mask that was clipped,
// since the gate would refuse to open a form about them.
func topicOf(name, words string) string {
	if secret.In("topic: " + name + words) {
		return name
	}
	return name + words
}

func filterOf(productID, version string) Filter {
	return Filter{ProductID: productID, VersionRef: tools.VersionRef{Version: version}}
}

func listButton(label string, filter Filter) card.Action {
	return card.Button(label, "list_findings", filter)
}
