package portfoliotest

import (
	"fmt"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/clue"
	"prodsec/tools/edit"
	"prodsec/tools/task"
)

// A story is what happens to one product. It moves the transaction's time on as it goes.
type story struct {
	*generator
	*edit.Edit
	c               *tools.Context
	owner, reviewer rules.Person
	goal            goal
	// pace is the longest time between two acts.
	pace time.Duration

	wasSigned, shipsCommonFlaw bool
}

// A goal is how far an assessment gets.
type goal int

const (
	cancelled goal = iota
	opened
	gathering
	ready
	underTest
	tested
	signed
)

// goals has each as often as it happens.
var goals = []goal{
	cancelled, opened, opened, gathering, gathering, gathering, gathering, gathering, ready, ready,
	underTest, underTest, underTest, underTest, tested, signed, signed, signed, signed, signed,
}

// assessVersions assesses the first version and, after a sign-off, perhaps the next.
func (s *story) assessVersions() error {
	s.reviewer = commonOf(s.generator, Reviewers)
	s.c.Now = s.now.Add(-year)
	for {
		s.goal = anyOf(s.generator, goals)
		age := s.upTo(s.now.Sub(s.c.Now))
		if s.goal != signed && s.chance(70) {
			age /= 6 // most of the open ones are recent
		}
		s.c.Now = s.now.Add(-age)
		s.pace = min(age/40, 2*rules.Day)
		if err := s.assess(); err != nil {
			return err
		}
		if !s.Assessment.IsLive() || s.chance(65) {
			break
		}
		if err := s.startNextVersion(); err != nil {
			return err
		}
	}
	s.c.Now = s.now
	if !s.wasSigned {
		return nil
	}
	return s.c.NoteRisks(s.Product.ID)
}

func (s *story) startNextVersion() error {
	parts := strings.Split(s.Product.Version, ".")
	next, err := edit.ForVersion(s.c, s.Facts, fmt.Sprintf("%s.%s.%d", parts[0], parts[1], s.Product.Revision))
	if err != nil {
		return err
	}
	s.Edit = next
	return nil
}

// assess takes a new assessment as far as its goal.
func (s *story) assess() error {
	steps := []struct {
		from goal
		run  func() error
	}{
		{cancelled, s.open},
		{gathering, s.submitEvidence},
		{gathering, s.timeTasks},
		{gathering, s.reviewEvidence},
		{gathering, s.requestWaiver},
		{underTest, s.runServices},
		{underTest, s.addTestFindings},
		{cancelled, s.saveStatus},
		{opened, s.converse},
		{signed, s.sign},
		{gathering, s.timeTasks},
	}
	for _, step := range steps {
		if s.goal < step.from {
			continue
		}
		if err := step.run(); err != nil {
			return err
		}
	}
	return nil
}

// act moves the time on, and returns who acting then.
func (s *story) act(who rules.Person) rules.Act {
	if next := s.c.Now.Add(s.upTo(s.pace)); next.Before(s.now) {
		s.c.Now = next
	}
	return rules.Act{By: who, At: s.c.Now}
}

func (s *story) record(who rules.Person, event tools.Event) error {
	return s.RecordAct(rules.Act{By: who, At: s.c.Now}, event)
}

func (s *story) scope() rules.Scope { return s.Policy.Scope(s.Version.Answers) }

func (s *story) timeTasks() error { return task.Record(s.c, s.Product.ID) }

func (s *story) open() error {
	a := &rules.Assessment{Status: rules.StatusIntake, OpenedAt: s.c.Now}
	if s.chance(50) {
		a.TargetDate = s.c.Now.Add(14*rules.Day + s.upTo(90*rules.Day)).Format(time.DateOnly)
	}
	if s.goal > opened && s.chance(65) {
		a.Assignee = s.reviewer
	}
	s.Assessment = a
	if err := s.c.AddAssessment(s.Facts, a); err != nil {
		return err
	}
	return s.record(s.owner, edit.AssessmentOpened{ID: a.ID, Title: tools.ProductVersionOf(s.Facts).Title()})
}

func (s *story) saveStatus() error {
	a := s.Assessment
	s.act(s.reviewer)
	switch {
	case s.goal == cancelled:
		a.Status = rules.StatusCancelled
	case s.goal == underTest && s.chance(20):
		a.Status = rules.StatusBlocked
	case s.goal >= underTest:
		a.Status = rules.StatusInProgress
	case s.goal >= gathering && s.chance(70):
		a.Status = rules.StatusScoping
	default:
		return nil
	}
	return s.c.UpdateAssessment(a)
}

// requestWaiver sometimes asks for a waiver, and usually decides it.
func (s *story) requestWaiver() error {
	if s.chance(85) {
		return nil
	}
	states := []rules.WaiverState{rules.WaiverGranted, rules.WaiverDenied, rules.WaiverRequested}
	if s.goal == signed {
		states = states[:2]
	}
	return s.addWaiver(anyOf(s.generator, s.scope().Required()).Name, anyOf(s.generator, states))
}

func (s *story) addWaiver(requirement string, state rules.WaiverState) error {
	w := rules.Waiver{Requirement: requirement, Requested: s.act(s.owner), State: state}
	w.Requested.Reason = anyOf(s.generator, reasons)
	w.ExpiresAt = s.c.Now.Add(90*rules.Day + s.upTo(90*rules.Day))
	if state != rules.WaiverRequested {
		w.Decided = s.act(s.reviewer)
	}
	if err := s.c.AddWaiver(s.Assessment.ID, &w); err != nil {
		return err
	}
	s.Assessment.Waivers = append(s.Assessment.Waivers, w)

	event := edit.WaiverChanged{ID: w.ID, Requirement: requirement, Title: s.Policy.Title(requirement)}
	event.State = rules.WaiverRequested
	if err := s.RecordAct(w.Requested, event); err != nil {
		return err
	}
	if state == rules.WaiverRequested {
		return nil
	}
	event.State = state
	return s.RecordAct(w.Decided, event)
}

// unfinished has each status of a service under test as often as it happens.
var unfinished = []rules.ServiceStatus{
	rules.ServiceComplete, rules.ServiceComplete, rules.ServiceComplete, rules.ServiceRunning, rules.ServiceRunning,
	rules.ServiceNotStarted, rules.ServiceNotStarted, rules.ServiceBlocked, rules.ServiceFailed,
}

func (s *story) runServices() error {
	for _, required := range s.scope().Services {
		status := rules.ServiceComplete
		if s.goal == underTest {
			status = anyOf(s.generator, unfinished)
		}
		if status == rules.ServiceNotStarted {
			continue
		}
		act := s.act(s.reviewer)
		if status == rules.ServiceBlocked || status == rules.ServiceFailed {
			act.Reason = anyOf(s.generator, reasons)
		}
		service := rules.Service{Name: required.Name}
		service.Update(status, anyOf(s.generator, []rules.Party{rules.Team, rules.Security}), act)
		if err := s.c.SaveService(s.Assessment.ID, service); err != nil {
			return err
		}
		s.Assessment.Services = append(s.Assessment.Services, service)
		if err := s.RecordAct(act, edit.ServiceMarked{Service: service.Name, Status: status}); err != nil {
			return err
		}
	}
	return nil
}

// converse sometimes has one party ask the other a question, which is usually answered.
func (s *story) converse() error {
	if s.chance(88) {
		return nil
	}
	people := map[rules.Party]rules.Person{rules.Team: s.owner, rules.Security: s.reviewer}
	asker := anyOf(s.generator, []rules.Party{rules.Team, rules.Security})
	comment := store.Comment{ProductID: s.Product.ID, AssessmentID: s.Assessment.ID}
	add := func(kind store.CommentKind, party rules.Party) error {
		act := s.act(people[party])
		comment.Kind, comment.Party, comment.By, comment.At, comment.Text = kind, party, act.By, act.At, s.sentence()
		return s.c.AddComment(&comment)
	}
	if err := add(store.CommentQuestion, asker); err != nil {
		return err
	}
	if s.goal == signed || s.chance(65) {
		return add(store.CommentAnswer, asker.Other())
	}
	s.Product.OpenQuestions = append(s.Product.OpenQuestions, rules.OpenQuestion{
		ID: comment.ID, AssessmentID: s.Assessment.ID, WaitingOn: asker.Other(), Since: comment.At, Reminded: true,
	})
	return s.c.SaveOpenQuestions(s.Product)
}

// sign signs the assessment off, unless something such as an unanswered question is outstanding.
func (s *story) sign() error {
	if err := s.settleSBOM(); err != nil {
		return err
	}
	if err := clue.Refresh(s.c, s.Assessment); err != nil {
		return err
	}
	act := s.act(s.reviewer)
	if len(s.Policy.Evaluate(s.Facts, act.At).Outstanding()) > 0 {
		return nil
	}
	s.wasSigned = true
	return s.Sign(act, false)
}
