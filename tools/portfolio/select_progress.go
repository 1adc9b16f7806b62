package portfolio

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// addProgress adds the filters on how far a product has come, and what holds it up.
func (s *Selector) addProgress() {
	if stage := s.filter.Stage; stage != "" {
		isNot := are("at any stage other than “" + stage.Words() + "”")
		if stage == rules.StageRetired {
			s.decidesRetired = true
			isNot = areNot(stage.Words())
		}
		isAtStage := func(version *standing) bool { return version.stage == stage }
		s.where(s.use("stage"), isAtStage, are(stage.Words()), isNot)
	}
	if verdict := s.filter.Readiness; verdict != "" {
		inverted := s.useFlag("readiness", verdict == readiness.Ready)
		isReady := func(version *standing) bool { return version.isReady }
		s.where(inverted, isReady, are(readiness.Ready), are(readiness.NotReady))
	}
	if blocked := s.filter.Blocked; blocked != nil {
		hasBlocker := func(version *standing) bool { return len(version.waitingOn) > 0 }
		is, isNot := card.Modifier("with a blocker"), card.Modifier("with no blocker")
		s.where(s.useFlag("blocked", *blocked), hasBlocker, is, isNot)
	}
	s.addWaitingOn()
	s.addWaived()
}

func (s *Selector) addWaitingOn() {
	party := s.filter.WaitingOn
	if party == "" {
		return
	}
	waiting := func(p *product) int {
		n := 0
		for _, b := range p.verdict.Blockers {
			if b.WaitingOn == party {
				n++
			}
		}
		return n
	}

	inverted := s.use("waiting_on")
	words := waitingOn(party)
	isWaiting := func(version *standing) bool { return slices.Contains(version.waitingOn, party) }
	s.where(inverted, isWaiting, card.Modifier(words), card.Modifier("not "+words))
	if !inverted {
		s.show(func(p *product) string { return card.Number(waiting(p)) + " " + words })
	}
}

func waitingOn(party rules.Party) string { return strings.ToLower(readiness.WaitingHeading(party)) }

// addWaived counts only the waivers that the verdict rests on, because a product's card shows members no others.
func (s *Selector) addWaived() {
	if s.filter.Waived == nil {
		return
	}
	inverted := s.useFlag("waived", *s.filter.Waived)
	hasWaiver := func(version *standing) bool { return version.isWaived }
	s.where(inverted, hasWaiver, card.Modifier("with a waiver in force"), card.Modifier("with no waiver in force"))
	if inverted {
		return
	}
	s.show(func(p *product) string {
		title := func(w rules.Waiver) string { return s.c.Policy.Title(w.Requirement) }
		titles := slices.Compact(tools.Convert(p.verdict.Waivers(), title))
		return strings.Join(titles, ", ") + ": waived"
	})
}
