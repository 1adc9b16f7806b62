package portfolio

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// This file has the filters on a product's type and environment, and on its assessment's dates and status.

func (s *Selector) addType() error {
	if s.filter.Type == "" {
		return nil
	}
	spellings, err := findSpellings("type", s.filter.Type, s.c.Types)
	if err != nil {
		return err
	}
	s.filter.Type = spellings[0]

	inverted := s.use("type")
	words := "of type " + s.filter.Type
	ofType := withProfile(func(p *profile) bool { return slices.Contains(spellings, p.kind) })
	s.keep(inverted, s.among(ofType), card.Modifier(words), card.Modifier("not "+words))
	if inverted {
		s.show(func(p *product) string { return card.Clip(cmp.Or(p.Product.Type, "no type"), 40) })
	}
	return nil
}

func (s *Selector) addEnvironment() error {
	if s.filter.Environment == "" {
		return nil
	}
	spellings, err := findSpellings("environment", s.filter.Environment, s.c.Environments)
	if err != nil {
		return err
	}
	s.filter.Environment = spellings[0]

	inverted := s.use("environment")
	words := onEnvironment(s.filter.Environment)
	hosted := withProfile(func(p *profile) bool { return slices.Contains(spellings, p.environment) })
	s.keep(inverted, s.among(hosted), card.Modifier(words), card.Modifier("not "+words))
	if inverted {
		s.show(func(p *product) string { return card.Clip(cmp.Or(p.Product.Environment, "no environment"), 40) })
	}
	return nil
}

// onEnvironment writes "on AWS", but not "on On-premise".
func onEnvironment(name string) string {
	if words := spell.Words(name); len(words) > 0 && words[0] == "on" {
		return "hosted " + name
	}
	return "on " + name
}

// findSpellings returns each stored spelling of a typed value, or refuses if no product has it.
func findSpellings(field, typed string, stored func() ([]string, error)) ([]string, error) {
	all, err := stored()
	if err != nil {
		return nil, err
	}
	found, err := tools.KnownNames(field, all).Find(typed)
	if err != nil {
		return nil, err
	}
	return tools.Convert(found, func(c tools.Choice) string { return c.ID }), nil
}

func (s *Selector) addDates() error {
	if err := s.addDue("due_before", s.filter.DueBefore, isDueBefore); err != nil {
		return err
	}
	if err := s.addDue("due_after", s.filter.DueAfter, isDueAfter); err != nil {
		return err
	}
	if overdue := s.filter.Overdue; overdue != nil {
		today := s.c.Now.In(s.c.Zone).Format(time.DateOnly)
		inverted := s.useFlag("overdue", *overdue)
		s.where(inverted, isDueBefore(today), are("overdue"), areNot("overdue"))
	}

	if s.filter.DueBefore != "" || s.filter.DueAfter != "" || s.filter.Overdue != nil {
		s.show(targetDate)
	}
	return nil
}

func (s *Selector) addDue(name, day string, isDue func(day string) func(*standing) bool) error {
	if day == "" {
		return nil
	}
	date, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return tools.BadArgument(name, "%s must be a date, as YYYY-MM-DD.", name)
	}
	words := card.Words(name) + " " + date.Format("2 Jan 2006")
	s.where(s.use(name), isDue(day), card.Modifier(words), card.Modifier("not "+words))
	return nil
}

// isDueBefore tests whether the assessment is open, and its target date is earlier than day, which is YYYY-MM-DD.
func isDueBefore(day string) func(*standing) bool {
	return func(s *standing) bool {
		return s.assessment.isOpen() && s.assessment.targetDate != "" && s.assessment.targetDate < day
	}
}

// isDueAfter is [isDueBefore] for a later target date.
func isDueAfter(day string) func(*standing) bool {
	return func(s *standing) bool { return s.assessment.isOpen() && s.assessment.targetDate > day }
}

// hasStatus tests the assessment's status. The empty status is that of a version with no assessment.
func hasStatus(status rules.Status) func(*standing) bool {
	return func(s *standing) bool { return s.assessment.status == status }
}

func targetDate(p *product) string {
	if p.Assessment == nil || !p.Assessment.Status.Open() {
		return "no open assessment"
	}
	return cmp.Or(readiness.TargetDate(p.Assessment.TargetDate), "no target date")
}

func (s *Selector) addStatus() {
	switch status := s.filter.Status; status {
	case "":
	case None:
		is, isNot := card.Modifier("with no assessment"), card.Modifier("with an assessment")
		s.where(s.use("status"), hasStatus(""), is, isNot)
	default:
		words := "the status “" + card.Words(status) + "”"
		s.where(s.use("status"), hasStatus(status), card.Modifier("with "+words), card.Modifier("without "+words))
	}

	if signedOff := s.filter.SignedOff; signedOff != nil {
		isSignedOff := func(version *standing) bool { return version.assessment.isSignedOff }
		s.where(s.useFlag("signed_off", *signedOff), isSignedOff, are("signed off"), areNot("signed off"))
	}
}

func are(state string) card.Phrase { return card.Clause("is", "are", state) }

func areNot(state string) card.Phrase { return are("not " + state) }
