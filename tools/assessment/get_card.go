package assessment

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// assessmentCard leads with the waivers and with what stands before sign-off. A reviewer works on it.
// An owner gets it without the reviewer's buttons, and anyone else without the records.
func assessmentCard(l card.Layout, a Assessment) card.Card {
	if a.Records == nil {
		return readiness.ProductCard(l, a.Standing, readiness.LeadReview, publicPart(l, a))
	}
	return readiness.ProductCard(l, a.Standing, readiness.LeadReview, recordsPart(l, a))
}

// publicPart is what every member may see. The head of the card has the waivers that the verdict rests on.
func publicPart(l card.Layout, a Assessment) card.Card {
	var testsLeft []card.Line
	for _, s := range a.RequiredServices {
		isMet := s.Status == rules.ServiceComplete || s.Waived
		if !isMet && !a.HasBlocker(s.Service) {
			testsLeft = append(testsLeft, readiness.DrawTest(l, s))
		}
	}

	part := card.Card{Actions: readiness.TeamActions(a.Report)}
	readiness.AddBlockers(&part, a.Standing, a.BlockerDetails)
	part.Add("Testing left before sign-off", testsLeft...)
	readiness.AddDueAtSignOff(&part, l, a.Report)
	if len(a.Waivers) == 0 {
		part.Add("Waivers", card.PlainLine("The verdict rests on none."))
	}
	return part
}

func recordsPart(l card.Layout, a Assessment) card.Card {
	v := reviewView{
		Assessment: a,
		layout:     l,
		buttons:    review.Buttons{Layout: l, ProductVersion: a.ProductVersion, Seen: a.Seen},
		mayDecide:  a.Records.MayApprove && a.Status.Open(),
	}

	part := card.Card{Actions: v.actions()}
	v.addAssignment(&part)
	v.addWarnings(&part)
	v.addRequest(&part)
	part.Add("Contradicted answers", v.contradictionLines()...)
	v.addUnreviewed(&part)
	v.addWaivers(&part)
	readiness.AddBlockers(&part, a.Standing, v.otherBlockers())
	part.Add("Scopes that need a new SBOM", card.Lines(a.Records.Owed, v.owedLine)...)
	part.Add(readiness.TestingHeading(a.Progress), card.Lines(a.Records.Services, v.serviceLine)...)
	readiness.AddDueAtSignOff(&part, l, a.Report)
	part.Add("Accepted", card.Lines(a.Records.Accepted, v.acceptedLine)...)
	return part
}

// A reviewView draws the parts of an assessment that has its records.
type reviewView struct {
	Assessment
	layout  card.Layout
	buttons review.Buttons
	// mayDecide is true if the caller may approve, and the assessment is open.
	mayDecide bool
}

// addAssignment adds a reviewer's buttons to take the assessment or hand it on, while there can be work in it.
func (v reviewView) addAssignment(c *card.Card) {
	if !v.Records.IsReviewer || !v.Status.Open() && v.ReviewDue.IsZero() {
		return
	}
	actions := []card.Action{v.buttons.Assign()}
	if v.Assignee.IsZero() && v.Records.MayApprove {
		actions = slices.Insert(actions, 0, v.buttons.Take())
	}
	c.Sections = append(c.Sections, card.Section{Actions: actions})
}

func (v reviewView) addRequest(c *card.Card) {
	switch request := v.Records.Request; {
	case request == nil:
	case v.Records.IsReviewer:
		c.Add("", v.buttons.RequestLine(*request))
	default:
		c.Add("", review.DrawRequest(*request))
	}
}

func (v reviewView) addWarnings(c *card.Card) {
	if v.Records.IsReviewer && !v.Records.MayApprove {
		const text = "You have owned this product during the assessment, so its approvals are another reviewer's."
		c.Add("", card.WarningLine(text))
	}
	if text := review.LeftOutWarning(v.Records.ScopesLeftOut); text != "" {
		c.Add("", card.WarningLine(text))
	}
	c.Add("", review.UnscannedLines(v.Records.Unscanned, v.AssessmentID, v.mayDecide)...)
	if text := review.ClosureWarning(v.layout, v.Records.MassClosures); text != "" {
		c.Add("", card.WarningLine(text))
	}
}

func (v reviewView) contradictionLines() []card.Line {
	var lines []card.Line
	for _, found := range v.Records.Contradictions {
		lines = append(lines, found.Line(v.ProductVersion, v.Seen, v.mayDecide))
	}
	for _, found := range v.Records.Dismissed {
		lines = append(lines, found.DismissedLine(v.layout))
	}
	return lines
}

func (v reviewView) addUnreviewed(c *card.Card) {
	c.Add("Awaiting review", card.Lines(v.Records.Unreviewed, v.unreviewedLine)...)
	isCarried := func(s review.Submission) bool { return s.CarriedFrom != "" }
	if v.mayDecide && slices.ContainsFunc(v.Records.Unreviewed, isCarried) {
		section := &c.Sections[len(c.Sections)-1]
		section.Actions = []card.Action{v.buttons.AcceptCarried()}
	}
}

// mayDecideOn is also true for the SBOM or VEX file of a live version.
func (v reviewView) mayDecideOn(s review.Submission) bool {
	isLive := v.SignOff != nil && !v.Ended
	return v.mayDecide || v.Records.MayApprove && isLive && s.IsWatched()
}

func (v reviewView) unreviewedLine(s review.Submission) card.Line {
	if v.mayDecideOn(s) {
		return v.buttons.SubmissionLine(s)
	}
	line := review.DrawSubmission(v.layout, s)
	line.Actions = append(line.Actions, readiness.AskButtons(v.Records.Party, v.ProductVersion, s.ID)...)
	return line
}

func (v reviewView) addWaivers(c *card.Card) {
	lines := card.Lines(v.Records.Waivers, v.waiverLine)
	if len(lines) == 0 {
		lines = append(lines, card.PlainLine("None is in force or awaits a decision."))
	}
	c.Add("Waivers", lines...)
}

func (v reviewView) waiverLine(w review.Waiver) card.Line {
	if v.mayDecide {
		return v.buttons.WaiverLine(w)
	}
	return review.DrawWaiver(v.layout, w)
}

// otherBlockers returns the blockers that no other section of the card shows.
func (v reviewView) otherBlockers() []rules.Blocker {
	return slices.DeleteFunc(slices.Clone(v.BlockerDetails), v.hasOwnLine)
}

func (v reviewView) hasOwnLine(b rules.Blocker) bool {
	isService := slices.ContainsFunc(v.Records.Services, func(s rules.Service) bool { return s.Name == b.About })
	return b.Kind == rules.BlockEvidenceAwaiting || b.Kind == rules.BlockContradiction || isService && v.Status.Open()
}

func (v reviewView) acceptedLine(s review.Submission) card.Line {
	line := review.DrawSubmission(v.layout, s)
	isSinceSignOff := v.SignOff != nil && s.Reviewed.At.After(v.SignOff.At)
	if v.mayDecide || isSinceSignOff && v.mayDecideOn(s) {
		withdraw := v.buttons.ReviewEvidence("Withdraw", "withdraw", s).WithForm("reject", s.Title)
		line.Actions = append(line.Actions, withdraw)
		line.Actions = append(line.Actions, v.buttons.RetireScope(s)...)
	}
	return line
}

func (v reviewView) owedLine(s review.Submission) card.Line {
	line := review.DrawSubmission(v.layout, s)
	line.Mark = card.Missing
	if v.mayDecideOn(s) {
		line.Actions = append(line.Actions, v.buttons.RetireScope(s)...)
	}
	return line
}

func (v reviewView) serviceLine(s rules.Service) card.Line {
	waived := slices.ContainsFunc(v.Waivers, func(w readiness.WaiverLine) bool { return w.Requirement == s.Name })
	stalled := slices.ContainsFunc(v.BlockerDetails, func(b rules.Blocker) bool {
		return b.About == s.Name && b.Kind == rules.BlockServiceStalled
	})

	line := readiness.DrawService(s.Name, s.Status, waived)
	if stalled {
		line.Mark = card.Waiting
	}
	line.Text = append(line.Text, card.Plain("  "), card.Faint(serviceDetails(v.layout, s, stalled)))

	if !v.Records.IsReviewer || !v.Status.Open() {
		return line
	}
	for _, move := range review.ServiceMoves(s.Status, stalled) {
		if v.Records.MayApprove || !move.IsApproval {
			line.Actions = append(line.Actions, v.buttons.MoveService(s.Name, move))
		}
	}
	return line
}

func serviceDetails(l card.Layout, s rules.Service, stalled bool) string {
	var details []string
	if carried := readiness.CarriedTestOf(s); carried != nil {
		details = append(details, carried.Words())
	}
	if s.Status != rules.ServiceNotStarted {
		details = append(details, s.Changed.By.Label()+", "+l.Date(s.Changed.At), s.Changed.Reason)
	}
	if s.WaitingOn != "" {
		details = append(details, readiness.WaitingHeading(s.WaitingOn))
	}
	if !s.FailedAt.IsZero() && s.Status != rules.ServiceFailed {
		details = append(details, "failed on "+l.Date(s.FailedAt))
	}
	if stalled {
		details = append(details, "stalled")
	}
	return card.Join(details...)
}

// actions returns the buttons that are about the whole assessment.
func (v reviewView) actions() []card.Action {
	var actions []card.Action
	switch {
	case v.Records.MayApprove && v.SignOff != nil:
		actions = append(actions, v.buttons.RevokeSignOff())
	case v.mayDecide && len(v.Outstanding) == 0:
		actions = append(actions, v.buttons.SignOff(v.Coverage))
	}

	if v.MayBePatch {
		actions = append(actions, readiness.PatchButton("Patch release", v.ProductVersion))
	}

	ref := tools.ProductRef{ProductID: v.AssessmentID}
	actions = append(actions, readiness.AskButtons(v.Records.Party, v.ProductVersion, "")...)
	actions = append(actions, card.Button("History", "get_history", ref))
	if v.Records.IsReviewer {
		actions = append(actions, review.BundleButton(v.AssessmentID))
	}
	if v.Records.IsReviewer && v.Status.Open() {
		actions = append(actions, v.buttons.Cancel())
	}
	return actions
}
