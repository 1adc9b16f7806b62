package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Others is any assignee but the caller.
const Others = "others"

// addAssignee keeps only the assessments that are in hand, unless the filter asks for closed ones.
func (s *Selector) addAssignee() error {
	if s.filter.Assignee == "" {
		return nil
	}
	all, err := s.c.Assignees()
	if err != nil {
		return err
	}
	people, words, err := s.findAssignees(all)
	if err != nil {
		return err
	}

	isTheirs := func(version *standing) bool { return slices.Contains(people, version.assessment.assignee) }
	s.where(s.use("assignee"), isTheirs, card.Modifier(words), card.Modifier("not "+words))
	if s.filter.Status == "" && s.filter.SignedOff == nil && !s.filter.Stage.IsSignedOff() {
		s.tests = append(s.tests, whether(isInHand))
	}
	s.show(s.reviewDetails)
	return nil
}

// isInHand reports whether the assessment is open, or security has a task in it.
func isInHand(s *standing) bool { return s.assessment.isOpen() || !s.assessment.reviewDue.IsZero() }

// findAssignees returns those of all whom the filter means, and says it in words.
func (s *Selector) findAssignees(all []rules.Person) (people []rules.Person, words string, err error) {
	caller := s.c.Caller.Person
	switch word := rules.Fold(s.filter.Assignee); word {
	case None:
		s.filter.Assignee = word
		return []rules.Person{{}}, "left unassigned", nil
	case Others:
		s.filter.Assignee = word
		return slices.DeleteFunc(all, caller.Is), "assigned to a reviewer other than " + caller.Label(), nil
	}

	who, err := findAssignee(all, s.filter.Assignee, caller)
	if err != nil {
		return nil, "", err
	}
	who = owners(all).complete(who)
	s.filter.Assignee = who.ID()
	isOther := func(p rules.Person) bool { return !p.Is(who) }
	return slices.DeleteFunc(all, isOther), "assigned to " + card.Clip(who.Label(), 60), nil
}

// findAssignee takes any address or Slack id, since a reviewer may have nothing. A name must be that of an assignee.
func findAssignee(all []rules.Person, typed string, caller rules.Person) (rules.Person, error) {
	if rules.Fold(typed) == Me {
		return caller, nil
	}
	if who, err := rules.ParsePerson(typed); err == nil {
		if who.SlackID != "" && !slices.ContainsFunc(all, who.Is) {
			who.Email = "" // it came from Slack's directory, and a channel may read the list
		}
		return who, nil
	}

	known := owners(all).known()
	known.Field, known.Noun = "assignee", "assignee"
	found, err := known.FindByName(typed, func(a, b tools.Choice) bool { return a.ID == b.ID })
	if err != nil {
		return rules.Person{}, err
	}
	return rules.ParsePerson(found[0].ID)
}

func (s *Selector) addReviewOverdue() error {
	if late := s.filter.ReviewOverdue; late != nil {
		is, isNot := card.Modifier("on which security is late"), card.Modifier("on which security is not late")
		s.where(s.useFlag("review_overdue", *late), s.isReviewOverdue, is, isNot)
		s.show(s.reviewDetails)
	}
	return nil
}

func (s *Selector) isReviewOverdue(version *standing) bool {
	due := version.assessment.reviewDue
	return !due.IsZero() && !s.c.Now.Before(due)
}

// reviewDetails says who has the product's assessment, and by when they must act.
func (s *Selector) reviewDetails(p *product) string {
	a := p.Assessment
	if a == nil {
		return ""
	}
	var due string
	if !a.Clock.Due.IsZero() {
		due = readiness.DueWords(card.Layout{Zone: s.c.Zone}, a.Clock.Due, s.c.Now)
	}
	return card.Join(readiness.AssigneeWords(a.Assignee), due)
}

// LateReviews counts the assessments on which security is late, and names the first few.
type LateReviews struct {
	Total  int      `json:"total"`
	Titles []string `json:"titles"`
}

// lateReviews returns nil if there is none, or if the filter is not just "overdue".
func (s *Selector) lateReviews() (*LateReviews, error) {
	asksOnlyThat := slices.Equal(s.given, []string{"overdue"}) && *s.filter.Overdue && len(s.filter.Not) == 0
	if !asksOnlyThat {
		return nil, nil
	}
	late := Selector{c: s.c, tests: []test{whether(s.isReviewOverdue)}}
	first, filtered, err := late.page(Assessments, store.Page{Limit: 5})
	if err != nil || filtered.Total == 0 {
		return nil, err
	}
	title := func(f rules.Facts) string { return card.Clip(tools.ProductVersionOf(f).Title(), 60) }
	return &LateReviews{Total: filtered.Total, Titles: tools.Convert(first, title)}, nil
}

func (r LateReviews) line() card.Line {
	line := card.WarningLine("Security's own tasks are overdue on " + card.AndMore(r.Titles, r.Total) + ".")
	line.Actions = []card.Action{card.Button("Show them", "list_assessments", Filter{ReviewOverdue: new(true)})}
	return line
}
