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

// stricter returns the terms of something that two rules both require.
func (t Terms) stricter(other Terms) Terms {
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
		s         Scope
		undecided []*Rule
	)
	set := p.newAnswerSet(answers)
	for i := range p.Rules {
		rule := &p.Rules[i]
		switch truth := set.eval(rule.When); {
		case truth == True && rule.Advisory:
			s.Advisory = require(s.Advisory, rule, Terms{}, slices.Concat(rule.Services, rule.Evidence))
		case truth == True:
			s.Services = require(s.Services, rule, rule.serviceTerms(), rule.Services)
			s.Evidence = require(s.Evidence, rule, rule.Terms, rule.Evidence)
		case truth == Unknown && !rule.Advisory:
			undecided = append(undecided, rule)
		}
	}

	for _, rule := range undecided {
		if !s.coversRule(rule) {
			s.Deciding = require(s.Deciding, rule, Terms{}, set.deciding(rule.When))
		}
	}

	s.Advisory = slices.DeleteFunc(s.Advisory, func(r Requirement) bool {
		return indexOf(s.Services, r.Name) >= 0 || indexOf(s.Evidence, r.Name) >= 0
	})
	slices.SortFunc(s.Evidence, func(a, b Requirement) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// serviceTerms leaves out AtSignOff, which applies only to evidence.
func (r Rule) serviceTerms() Terms { return Terms{Unwaivable: r.Unwaivable} }

// coversRule reports whether the rule would add nothing to s, and make nothing stricter.
func (s Scope) coversRule(rule *Rule) bool {
	return covers(s.Services, rule.serviceTerms(), rule.Services...) && covers(s.Evidence, rule.Terms, rule.Evidence...)
}

// ApplicableRules returns the rules whose conditions are true.
func (p *Policy) ApplicableRules(answers Answers) []Rule {
	set := p.newAnswerSet(answers)
	return slices.DeleteFunc(slices.Clone(p.Rules), func(r Rule) bool { return set.eval(r.When) != True })
}

// Triggers returns the fields whose answers make the rule apply. Of alternatives, it returns only those that hold.
func (p *Policy) Triggers(r Rule, answers Answers) []string {
	return p.newAnswerSet(answers).appendTriggers(nil, r.When)
}

// Required lists the services and then the evidence.
func (s Scope) Required() []Requirement { return slices.Concat(s.Services, s.Evidence) }

// Dropped lists the requirements of s that next does not have, or has on easier terms.
func (s Scope) Dropped(next Scope) []string {
	var names []string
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

// require records in list that rule asks for these names, on these terms.
func require(list []Requirement, rule *Rule, terms Terms, names []string) []Requirement {
	for _, name := range names {
		if i := indexOf(list, name); i >= 0 {
			list[i].Rules = append(list[i].Rules, rule.ID)
			list[i].Terms = list[i].stricter(terms)
			continue
		}
		list = append(list, Requirement{Name: name, Reason: rule.Description, Rules: []string{rule.ID}, Terms: terms})
	}
	return list
}

// covers reports whether list requires all the names already, at least as strictly as terms.
func covers(list []Requirement, terms Terms, names ...string) bool {
	for _, name := range names {
		i := indexOf(list, name)
		if i < 0 || list[i].stricter(terms) != list[i].Terms {
			return false
		}
	}
	return true
}

func indexOf(list []Requirement, name string) int {
	return slices.IndexFunc(list, func(r Requirement) bool { return r.Name == name })
}
