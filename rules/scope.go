package rules

import (
	"slices"
	"strings"
)

// A Requirement is a service or an evidence type, with the rules that ask for it.
type Requirement struct {
	Name string `json:"name"`
	// Reason is the description of the first of Rules.
	Reason string   `json:"reason"`
	Rules  []string `json:"rules"`
}

// A Scope is what a set of answers requires.
type Scope struct {
	Services []Requirement // in policy order
	Evidence []Requirement // by name
	// Deciding holds the unanswered fields that could add a requirement, in policy order.
	Deciding []Requirement
}

// Scope applies the rules to answers.
func (p *Policy) Scope(answers Answers) Scope {
	var s Scope
	for _, rule := range p.Rules {
		if rule.When.Eval(answers) == True {
			s.Services = require(s.Services, rule, rule.Services...)
			s.Evidence = require(s.Evidence, rule, rule.Evidence...)
		}
	}
	for _, rule := range p.Rules {
		if rule.When.Eval(answers) == Unknown && !s.covers(rule) {
			s.Deciding = require(s.Deciding, rule, rule.When.Field)
		}
	}
	slices.SortFunc(s.Evidence, func(a, b Requirement) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// Dropped lists the requirements of s that next does not have.
func (s Scope) Dropped(next Scope) []string {
	var names []string
	for _, r := range s.Services {
		if indexOf(next.Services, r.Name) < 0 {
			names = append(names, r.Name)
		}
	}
	for _, r := range s.Evidence {
		if indexOf(next.Evidence, r.Name) < 0 {
			names = append(names, r.Name)
		}
	}
	return names
}

func (s Scope) requiresService(name string) bool {
	return slices.ContainsFunc(s.Services, func(r Requirement) bool { return strings.EqualFold(r.Name, name) })
}

func require(list []Requirement, rule Rule, names ...string) []Requirement {
	for _, name := range names {
		if i := indexOf(list, name); i >= 0 {
			list[i].Rules = append(list[i].Rules, rule.ID)
		} else {
			list = append(list, Requirement{Name: name, Reason: rule.Description, Rules: []string{rule.ID}})
		}
	}
	return list
}

// covers reports whether all that rule asks for is required already.
func (s Scope) covers(rule Rule) bool {
	return !slices.ContainsFunc(rule.Services, func(name string) bool { return indexOf(s.Services, name) < 0 }) &&
		!slices.ContainsFunc(rule.Evidence, func(name string) bool { return indexOf(s.Evidence, name) < 0 })
}

func indexOf(list []Requirement, name string) int {
	return slices.IndexFunc(list, func(r Requirement) bool { return r.Name == name })
}
