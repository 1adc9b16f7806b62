package readiness

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// Parties are the sides that a blocker can wait on, in the order in which cards show them.
var Parties = []rules.Party{rules.Team, rules.Security}

// WaitingHeading says which side must act.
func WaitingHeading(party rules.Party) string {
	if party == rules.Team {
		return "Waiting on the team"
	}
	return "Waiting on security"
}

// NeedsAction reports whether someone must act on a blocker. Every blocker of an open assessment needs action.
// In a live version only these do: a finding, a fault in an SBOM that came after the sign-off, and a lapsed waiver,
// unless the next version is under way and will end this one.
func NeedsAction(f rules.Facts, b rules.Blocker) bool {
	a := f.Assessment
	switch {
	case a.Status.Open():
		return true
	case a.IsEnded():
		return false
	case b.Kind == rules.BlockWaiverLapsed:
		return f.Version.Name == f.Product.Version || f.Product.KeepsVersions
	case b.About == rules.SBOMType:
		return a.SignOff != nil && b.Since.After(a.SignOff.Signed.At)
	default:
		return b.Kind == rules.BlockFindings || b.IsTestFindings()
	}
}

// AddBlockers adds a section for each side that has blockers to act on.
// Nobody waits for a version that has ended or was given up, so its blockers get one section and no buttons.
// The same goes for a version whose blockers the approval of a patch release would clear.
func AddBlockers(c *card.Card, s Standing, blockers []rules.Blocker) {
	v, now := s.ProductVersion, s.AsOf
	if v.Retired { // the head of its card says so
		return
	}
	if s.PatchDue {
		draw := func(b rules.Blocker) card.Line { return card.NewLine(card.Idle, card.Plain(b.Text)) }
		c.Add("The patch release would take these from the last version", card.Lines(blockers, draw)...)
		return
	}
	if v.Ended || isLeftBehind(v) && v.Status != rules.StatusComplete {
		draw := func(b rules.Blocker) card.Line { return card.NewLine(BlockerMark(b.Kind), card.Plain(b.Text)) }
		c.Add("Left unresolved", card.Lines(blockers, draw)...)
		return
	}
	for _, party := range Parties {
		var lines []card.Line
		for _, b := range blockers {
			if b.WaitingOn == party {
				lines = append(lines, DrawBlocker(v, b, now))
			}
		}
		c.Add(WaitingHeading(party), lines...)
	}
}

// DrawBlocker draws a blocker with its age and the team's button for it.
func DrawBlocker(v tools.ProductVersion, b rules.Blocker, now time.Time) card.Line {
	line := card.NewLine(BlockerMark(b.Kind), card.Plain(b.Text+"  "), card.Faint(card.Age(b.Since, now)))
	line.Actions = blockerActions(v, b)
	return line
}

func blockerActions(v tools.ProductVersion, b rules.Blocker) []card.Action {
	waitsOnTeam := b.WaitingOn == rules.Team
	needsFix := b.Kind == rules.BlockServiceBlocked || b.Kind == rules.BlockServiceFailed
	needsEvidence := b.IsEvidence() || b.Kind == rules.BlockNotScanned

	switch {
	case b.Kind == rules.BlockFindings:
		return []card.Action{scan.FindingsButton("Show them", scan.FindingsRef(v), "blocking")}
	case b.Kind == rules.BlockContradiction:
		return []card.Action{card.Button("See why", "suggest_answers", tools.ProductRef{ProductID: tools.RefOf(v)})}
	case b.IsTestFindings():
		return []card.Action{findingsButton(v, b.Kind)}
	case waitsOnTeam && needsFix && v.Status.Open():
		arguments := card.Args{"product_id": v.AssessmentID, "service": b.About}
		handBack := card.Button("It is fixed", "hand_back_service", arguments)
		handBack.Intent.About = []string{v.AssessmentID}
		return []card.Action{handBack.WithForm("hand_back", b.About)}
	case waitsOnTeam && needsEvidence && v.Status != rules.StatusComplete:
		submit := tools.FormButton("Submit", "evidence", v)
		submit.Intent.Topic = b.About
		return []card.Action{submit}
	case waitsOnTeam && b.About == rules.SBOMType && !v.Ended:
		return []card.Action{NewSBOMButton(v)}
	default:
		return nil
	}
}

// BlockerMark returns the symbol for a kind of blocker.
func BlockerMark(kind rules.BlockerKind) card.Mark {
	switch kind {
	case rules.BlockUnanswered:
		return card.Question
	case rules.BlockEvidenceAwaiting, rules.BlockServiceStalled, rules.BlockRetest, BlockPatchDue:
		return card.Waiting
	case rules.BlockServiceBlocked:
		return card.Blocked
	case rules.BlockNoOwner, rules.BlockWaiverLapsed, rules.BlockContradiction:
		return card.Warning
	default:
		return card.Missing
	}
}
