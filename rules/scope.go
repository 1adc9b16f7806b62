package rules

import (
	"slices"
	"strings"
)

// Terms say how strictly something is required. The zero Terms are the usual ones.
type Terms struct {
	// Unwaivable means that no waiver excuses it.
	Unwaivable bool `json:"unwaivable,omitempty"`
	// AtSignOff means that evidence is not needed for READY. A service never is.
	AtSignOff bool `json:"due_at_sign_off,omitempty"`
}

// and gives the terms of what two rules both require: the stricter of each.
func (t Terms) and(other Terms) Terms {
	return Terms{Unwaivable: t.Unwaivable || other.Unwaivable, AtSignOff: t.AtSignOff && other.AtSignOff}
}

// A Requirement is a service or an evidence type, with the rules that ask for it.
type Requirement struct {
	Name string `json:"name"`
	// Reason is the description of the first of Rules.
	Reason string   `json:"reason"`
	Rules  []string `json:"rules"`
	Terms
}

// A Scope is what a set of answers requires.
type Scope struct {
	Services []Requirement // in policy order
	Evidence []Requirement // by name
	// Advisory holds what is recommended and not required, in policy order.
	Advisory []Requirement
	// Deciding holds the unanswered fields that could add a requirement or make one stricter, in policy order.
	Deciding []Requirement
}

// Scope applies the rules to answers.
func (p *Policy) Scope(answers Answers) Scope {
	var (
		s      Scope
		unsure []*Rule
	)
	here := p.situate(answers)
	for i := range p.Rules {
		switch rule, truth := &p.Rules[i], here.eval(p.Rules[i].When); {
		case truth == True && rule.Advisory:
			s.Advisory = require(s.Advisory, rule, Terms{}, slices.Concat(rule.Services, rule.Evidence))
		case truth == True:
			s.Services = require(s.Services, rule, Terms{Unwaivable: rule.Unwaivable}, rule.Services)
			s.Evidence = require(s.Evidence, rule, rule.Terms, rule.Evidence)
		case truth == Unknown && !rule.Advisory:
			unsure = append(unsure, rule)
		}
	}
	for _, rule := range unsure {
		if !covers(s.Services, Terms{Unwaivable: rule.Unwaivable}, rule.Services...) || !covers(s.Evidence, rule.Terms, rule.Evidence...) {
			s.Deciding = require(s.Deciding, rule, Terms{}, here.deciding(rule.When, map[string]bool{}, nil))
		}
	}
	s.Advisory = slices.DeleteFunc(s.Advisory, func(r Requirement) bool { return indexOf(s.Services, r.Name) >= 0 || indexOf(s.Evidence, r.Name) >= 0 })
	slices.SortFunc(s.Evidence, func(a, b Requirement) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// Applying gives the rules whose conditions hold.
func (p *Policy) Applying(answers Answers) []Rule {
	here := p.situate(answers)
	return slices.DeleteFunc(slices.Clone(p.Rules), func(r Rule) bool { return here.eval(r.When) != True })
}

// Required lists the services and then the evidence.
func (s Scope) Required() []Requirement { return slices.Concat(s.Services, s.Evidence) }

// Dropped lists the requirements of s that next does not have, or has on easier terms.
func (s Scope) Dropped(next Scope) (names []string) {
	kept := next.Required()
	for _, r := range s.Required() {
		if !covers(kept, r.Terms, r.Name) {
			names = append(names, r.Name)
		}
	}
	return names
}

func (s Scope) requiresService(name string) bool {
	return slices.ContainsFunc(s.Services, func(r Requirement) bool { return strings.EqualFold(r.Name, name) })
}

func require(list []Requirement, rule *Rule, terms Terms, names []string) []Requirement {
	for _, name := range names {
		if i := indexOf(list, name); i >= 0 {
			list[i].Rules, list[i].Terms = append(list[i].Rules, rule.ID), list[i].and(terms)
		} else {
			list = append(list, Requirement{Name: name, Reason: rule.Description, Rules: []string{rule.ID}, Terms: terms})
		}
	}
	return list
}

// covers reports whether list requires all the names already, at least as strictly as terms.
func covers(list []Requirement, terms Terms, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		i := indexOf(list, name)
		return i < 0 || list[i].and(terms) != list[i].Terms
	})
}

func indexOf(list []Requirement, name string) int {
	return slices.IndexFunc(list, func(r Requirement) bool { return r.Name == name })
}
