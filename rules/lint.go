package rules

import (
	"slices"

	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

// searchBudget limits the sets of answers that are tried for one rule. After that, the rule is assumed to be fine.
const searchBudget = 20000

// Warnings lists what is valid but probably a mistake: a rule that can never fire, a question that nothing uses,
// two services with almost the same name, a rule that replaces an included one, and the [Policy.OldDefaults].
func (p *Policy) Warnings() strictyaml.List {
	return slices.Concat(p.replaced, p.OldDefaults(), p.deadRules(), p.similarServices(), p.unusedQuestions())
}

// appendWarning adds a warning at the line that declares key. It skips what is built in, which has no line.
func (p *Policy) appendWarning(warnings strictyaml.List, key, text string) strictyaml.List {
	place, declared := p.places[key]
	if !declared {
		return warnings
	}
	return append(warnings, strictyaml.Fault{File: place.file, Line: place.line, Text: text})
}

func (p *Policy) deadRules() strictyaml.List {
	var warnings strictyaml.List
	for _, rule := range p.Rules {
		s := solver{policy: p, tested: map[string][]Answer{}, answers: Answers{}, budget: searchBudget}
		p.collectTested(rule.When, s.tested)
		if !s.canHold(rule.When) {
			text := "the rule " + rule.ID + " can never fire: no answers make its condition true"
			warnings = p.appendWarning(warnings, keyOf(ruleKind, rule.ID), text)
		}
	}
	return warnings
}

func (p *Policy) similarServices() strictyaml.List {
	const shortName = 8 // names this short, such as SAST and DAST, often differ by one letter on purpose
	var warnings strictyaml.List
	services := p.Services()
	for i, name := range services[:min(len(services), maxNames)] {
		if len(name) <= shortName {
			continue
		}
		similar := slices.IndexFunc(services[:i], func(other string) bool {
			return spell.IsTypo(Fold(name), Fold(other))
		})
		if similar < 0 {
			continue
		}

		first := slices.IndexFunc(p.Rules, func(r Rule) bool { return slices.Contains(r.Services, name) })
		text := name + " and " + services[similar] + " are two services; is one a typo for the other?"
		warnings = p.appendWarning(warnings, keyOf(ruleKind, p.Rules[first].ID), text)
	}
	return warnings
}

func (p *Policy) unusedQuestions() strictyaml.List {
	tested := map[string][]Answer{}
	for _, rule := range p.Rules {
		p.collectTested(rule.When, tested)
	}

	var warnings strictyaml.List
	for _, q := range p.Questions {
		if _, used := tested[q.Field]; !used {
			warnings = p.appendWarning(warnings, keyOf(questionKind, q.Field), "no rule uses the question "+q.Field)
		}
	}
	return warnings
}

// OldDefaults lists the values under findings that prodsec init once wrote, and that block less
// than today's defaults do.
func (p *Policy) OldDefaults() strictyaml.List {
	const (
		oldBlock = "block has the old default, so an unrated vulnerability that has a fix does not block sign-off; " +
			"add unrated_with_fix to it"
		oldRequireScan = "require_scan has the old default, so a product can be signed off on an SBOM " +
			"that was not assessed; set it to 1"
	)

	var warnings strictyaml.List
	blocks := p.Findings
	blocks.RequireScan = false
	blocks.RequireCoverage = false
	if blocks == firstEdition.defaultFindings() {
		warnings = p.appendWarning(warnings, "block", oldBlock)
	}
	if !p.Findings.RequireScan {
		warnings = p.appendWarning(warnings, "require_scan", oldRequireScan)
	}
	return warnings
}
