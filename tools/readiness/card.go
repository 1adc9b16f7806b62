package readiness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

func Card(l card.Layout, r Report) card.Card {
	c := VerdictCard(l, r)
	AddBlockers(&c, r.ProductVersion, r.BlockerDetails, r.AsOf)
	c.Add("Evidence in hand", evidenceInHand(l, r.Evidence)...)
	AddServices(&c, r.RequiredServices, r.Progress, len(r.Unanswered) > 0)
	c.Add("Due at sign-off", closingEvidence(l, r)...)
	c.Add("Recommended, not required", card.Lines(r.Advisory, func(a AdviceLine) card.Line {
		return card.Line{Mark: map[bool]card.Mark{true: card.Done, false: card.Idle}[a.Followed], Text: card.Text{card.Plain(a.Title)}, Note: card.Join("Why: "+a.Reason, strings.Join(a.Rules, ", "))}
	})...)
	c.Actions = nextSteps(r)
	return c
}

// VerdictCard starts a card with the verdict and what it means.
func VerdictCard(l card.Layout, r Report) card.Card {
	c := card.Card{Mark: card.Stop, Title: card.Join(r.Verdict, r.Title()), Subtitle: Subtitle(r.ProductVersion), Footer: tools.Footer(l, r.Basis)}
	switch {
	case r.SignOff != nil && len(r.SignOff.ChangedSince) == 0:
		c.Mark, c.Title = card.Signed, card.Join("SIGNED OFF", r.Title())
	case r.Verdict == Ready:
		c.Mark, c.Title = card.Go, card.Join(c.Title, caveatOf(r))
	}
	c.Add("", standing(l, r)...)
	return c
}

// caveatOf is what the title of a READY card must add, since a notification shows nothing else.
func caveatOf(r Report) string {
	switch {
	case r.Clearance() != card.NotClear:
		return ""
	case r.SignOff != nil:
		return "its sign-off is at risk"
	default:
		return "sign-off is blocked"
	}
}

// nextSteps are the same for everyone, since a card can be shared. Each click is authorised for the clicker.
func nextSteps(r Report) (actions []card.Action) {
	offer := func(when bool, a card.Action) {
		if when {
			actions = append(actions, a)
		}
	}
	writable := r.Status != rules.StatusComplete
	carry := card.Button("Offer the last version's evidence", "carry_evidence", tools.ProductRef{ProductID: r.ProductID})
	offer(len(r.Unanswered) > 0, tools.FormButton("Answer the questions", "answers", r.ProductVersion).AsPrimary())
	offer(r.Carriable > 0, carry.AsPrimary())
	offer(writable && len(r.MissingEvidence) == 0, tools.FormButton("Submit evidence", "evidence", r.ProductVersion))
	offer(writable && (len(r.Blockers)+len(r.Waivers) > 0 || r.Progress != nil && *r.Progress < 100), tools.FormButton("Request a waiver", "waiver", r.ProductVersion))
	offer(r.AssessmentID != "", card.Button("Review", "get_assessment", tools.AssessmentRef{AssessmentID: r.AssessmentID}))
	offer(!writable && !r.Superseded, tools.FormButton("Start the next version", "version", r.ProductVersion))
	offer(!r.Superseded, card.Button("Details", "get_product_info", tools.ProductRef{ProductID: r.ProductID}))
	return actions
}

func Subtitle(s tools.ProductVersion) card.Text {
	state, owners := "No assessment yet", "No owner"
	if s.AssessmentID != "" {
		state = s.AssessmentID + ", " + card.Words(s.Status)
	}
	if len(s.Owners) > 0 {
		owners = "Owned by " + card.People(s.Owners)
	}
	parts := []string{s.ProductID, state, owners}
	if s.Status.Open() {
		parts = append(parts, TargetDate(s.TargetDate))
	}
	if s.Superseded {
		parts = append(parts, "Not the current version")
	}
	return card.Text{card.Plain(card.Join(parts...))}
}

func TargetDate(date string) string {
	t, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return ""
	}
	return "Target " + t.Format("2 Jan 2006")
}

// standing says what the verdict means, so that READY is never read as a sign-off.
func standing(l card.Layout, r Report) []card.Line {
	var lines []card.Line
	switch s := r.SignOff; {
	case s != nil:
		signed := fmt.Sprintf("Signed off by %s on %s", s.By.Label(), l.Date(s.At))
		if s.SelfApproved {
			signed += ", as a self-approval"
		}
		if len(s.ChangedSince) == 0 {
			lines = append(lines, card.NewLine(card.None, card.Plain(signed+". Nothing has changed since.")))
		} else {
			lines = append(lines, card.NewLine(card.Warning, card.Plain(signed+". "), card.Strong("Changed since:"), card.Plain(" "+strings.Join(s.ChangedSince, "; ")+".")))
		}
	case r.Verdict == Ready:
		lines = append(lines, card.NewLine(card.None, card.Plain("Security has what it needs to test this version. "), card.Strong("This is not a sign-off.")))
	default:
		var needs []string
		if n := len(r.Unanswered); n > 0 {
			needs = append(needs, card.Count(n, "answer"))
		}
		if n := len(r.MissingEvidence); n > 0 {
			needs = append(needs, card.Count(n, "piece")+" of accepted evidence")
		}
		lines = append(lines, card.NewLine(card.None, card.Plain("The assessment cannot begin without "), card.Strong(strings.Join(needs, " and ")), card.Plain(".")))
	}
	for _, w := range r.Waivers {
		lines = append(lines, card.NewLine(card.Waived, card.Plainf("This rests on a waiver for %s, until %s.", w.Title, tools.Until(w.ExpiresAt, l.Zone))))
	}
	isBlocker := slices.ContainsFunc(r.BlockerDetails, func(b rules.Blocker) bool { return b.Kind == rules.BlockNotScanned })
	if gap := CoverageGap(r.Coverage); gap != "" && !isBlocker {
		lines = append(lines, card.NewLine(card.Warning, card.Plain(gap)))
	}
	return lines
}

var (
	Parties         = []rules.Party{rules.Team, rules.Security}
	WaitingHeadings = map[rules.Party]string{rules.Team: "Waiting on the team", rules.Security: "Waiting on security"}
)

func AddBlockers(c *card.Card, s tools.ProductVersion, blockers []rules.Blocker, now time.Time) {
	for _, party := range Parties {
		var lines []card.Line
		for _, b := range blockers {
			if b.WaitingOn == party {
				lines = append(lines, DrawBlocker(s, b, now))
			}
		}
		c.Add(WaitingHeadings[party], lines...)
	}
}

func DrawBlocker(s tools.ProductVersion, b rules.Blocker, now time.Time) card.Line {
	l := card.NewLine(BlockerMark(b.Kind), card.Plain(b.Text+"  "), card.Faint(card.Join(card.Age(b.Since, now), strings.Join(b.Rules, ", "))))
	if b.WaitingOn == rules.Team && (b.IsEvidence() || b.Kind == rules.BlockNotScanned) && s.Status != rules.StatusComplete {
		submit := tools.FormButton("Submit", "evidence", s)
		submit.Intent.Topic = b.About
		l.Actions = []card.Action{submit}
	}
	if b.Kind == rules.BlockFindings {
		l.Actions = []card.Action{scan.FindingsButton("Show them", scan.FindingsRef(s), "blocking")}
	}
	if b.WaitingOn == rules.Team && s.Status.Open() && (b.Kind == rules.BlockServiceBlocked || b.Kind == rules.BlockServiceFailed) {
		back := card.Button("It is fixed", "hand_back_service", card.Args{"product_id": s.AssessmentID, "service": b.About})
		back.Intent.About = []string{s.AssessmentID}
		l.Actions = []card.Action{back.WithForm("hand_back", b.About)}
	}
	return l
}

func BlockerMark(kind rules.BlockerKind) card.Mark {
	switch kind {
	case rules.BlockUnanswered:
		return card.Question
	case rules.BlockEvidenceAwaiting, rules.BlockServiceStalled:
		return card.Waiting
	case rules.BlockServiceBlocked:
		return card.Blocked
	case rules.BlockNoOwner, rules.BlockWaiverLapsed:
		return card.Warning
	default:
		return card.Missing
	}
}

func evidenceInHand(l card.Layout, all []EvidenceLine) []card.Line {
	accepted := slices.DeleteFunc(slices.Clone(all), func(e EvidenceLine) bool { return e.State != rules.EvidenceAccepted })
	return card.Lines(accepted, func(item EvidenceLine) card.Line { return DrawEvidence(l, item) })
}

// closingEvidence is what sign-off will need, and that is not among the blockers yet.
func closingEvidence(l card.Layout, r Report) (lines []card.Line) {
	for _, e := range r.Evidence {
		if e.AtSignOff && !e.State.Met() && !slices.ContainsFunc(r.BlockerDetails, func(b rules.Blocker) bool { return b.About == e.Type }) {
			lines = append(lines, DrawEvidence(l, e))
		}
	}
	return lines
}

// Cited gives a requirement's sources, and says if it cannot be waived.
func Cited(citations []string, unwaivable bool) string {
	return card.Join(card.Clip(strings.Join(citations, "; "), 200), map[bool]string{true: "cannot be waived"}[unwaivable])
}

func DrawEvidence(l card.Layout, e EvidenceLine) card.Line {
	mark := map[rules.EvidenceState]card.Mark{rules.EvidenceAccepted: card.Done, rules.EvidenceWaived: card.Waived, rules.EvidenceAwaiting: card.Waiting}[e.State]
	if mark == card.None {
		mark = card.Missing
	}
	until := ""
	if !e.ExpiresAt.IsZero() {
		until = "until " + l.Date(e.ExpiresAt)
	}
	if e.AtSignOff && e.State == rules.EvidenceMissing {
		mark, until = card.Idle, "due at sign-off"
	}
	return card.NewLine(mark, card.Plain(e.Title+": "+card.Words(e.State)+"  "), card.Faint(card.Join(until, strings.Join(e.Rules, ", "), Cited(e.Citations, e.Unwaivable))))
}

func AddServices(c *card.Card, services []ServiceLine, progress *int, undecided bool) {
	lines := card.Lines(services, DrawService)
	for i := range len(lines) - 1 { // neighbours with the same reason give it once
		if lines[i].Note == lines[i+1].Note {
			lines[i].Note = ""
		}
	}
	switch {
	case undecided:
		lines = append(lines, card.NewLine(card.None, card.Faint("The open questions may add more.")))
	case len(lines) == 0:
		lines = append(lines, card.NewLine(card.None, card.Plain("None.")))
	}
	c.Add(TestingHeading(progress), lines...)
}

func TestingHeading(progress *int) string {
	if progress == nil {
		return "Required testing"
	}
	return fmt.Sprintf("Required testing · %d%% done", *progress)
}

func DrawService(s ServiceLine) card.Line {
	state := card.Words(s.Status)
	mark := map[rules.ServiceStatus]card.Mark{
		rules.ServiceNotStarted: card.Idle, rules.ServiceRunning: card.Running, rules.ServiceBlocked: card.Blocked,
		rules.ServiceFailed: card.Missing, rules.ServiceComplete: card.Done,
	}[s.Status]
	if s.Waived {
		mark, state = card.Waived, "waived"
	}
	return card.Line{Mark: mark, Text: card.Text{card.Plain(s.Service + ": " + state)}, Note: card.Join("Why: "+s.Reason, strings.Join(s.Rules, ", "), Cited(s.Citations, s.Unwaivable))}
}

// CoverageGap says how much of the SBOMs was not assessed, as a sentence, or is empty.
func CoverageGap(c *rules.Coverage) string {
	if c == nil || c.Gap() == "" {
		return ""
	}
	return c.Gap() + "."
}

// Clearance implements [tools.ClearedResult].
func (r Report) Clearance() card.Clearance {
	testingLeft := r.Progress != nil && *r.Progress < 100
	evidenceLeft := slices.ContainsFunc(r.Evidence, func(e EvidenceLine) bool { return !e.State.Met() })
	switch {
	case len(r.Blockers) > 0, r.SignOff != nil && !r.SignOff.Holds:
		return card.NotClear
	case testingLeft || evidenceLeft:
		return card.UnderWay
	default:
		return card.AllClear
	}
}
