package portfolio

import (
	"cmp"
	"time"

	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// This file has the filters that the database decides, except the owner.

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
	s.where(inverted, store.TypeIn(spellings), card.Modifier(words), card.Modifier("not "+words))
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
	s.where(inverted, store.EnvironmentIn(spellings), card.Modifier(words), card.Modifier("not "+words))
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
	if err := s.addDue("due_before", s.filter.DueBefore, store.DueBefore); err != nil {
		return err
	}
	if err := s.addDue("due_after", s.filter.DueAfter, store.DueAfter); err != nil {
		return err
	}
	if overdue := s.filter.Overdue; overdue != nil {
		today := s.c.Now.In(s.c.Zone).Format(time.DateOnly)
		inverted := s.useFlag("overdue", *overdue)
		s.where(inverted, store.DueBefore(today), are("overdue"), areNot("overdue"))
	}

	if s.filter.DueBefore != "" || s.filter.DueAfter != "" || s.filter.Overdue != nil {
		s.show(targetDate)
	}
	return nil
}

func (s *Selector) addDue(name, day string, condition func(day string) store.Condition) error {
	if day == "" {
		return nil
	}
	date, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return tools.BadArgument(name, "%s must be a date, as YYYY-MM-DD.", name)
	}
	words := card.Words(name) + " " + date.Format("2 Jan 2006")
	s.where(s.use(name), condition(day), card.Modifier(words), card.Modifier("not "+words))
	return nil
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
		s.where(s.use("status"), store.StatusIs(""), is, isNot)
	default:
		words := "the status “" + card.Words(status) + "”"
		s.where(s.use("status"), store.StatusIs(status), card.Modifier("with "+words), card.Modifier("without "+words))
	}

	if signedOff := s.filter.SignedOff; signedOff != nil {
		s.where(s.useFlag("signed_off", *signedOff), store.SignedOff(), are("signed off"), areNot("signed off"))
	}
}

func are(state string) card.Phrase { return card.Clause("is", "are", state) }

func areNot(state string) card.Phrase { return are("not " + state) }
