package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"prodsec/rules/spell"
)

const (
	ruleKind       = "rule id"
	unconditional  = "Required of every product"
	maxServiceName = 60
	maxRules       = 1000
	maxNames       = 100 // in one list
)

// addBaseEvidence makes one rule of every file's base evidence.
func (b *builder) addBaseEvidence() {
	base := b.evidence(b.part.BaseEvidence)
	if len(base) == 0 {
		return
	}
	if len(b.policy.Rules) == 0 {
		b.policy.Rules = []Rule{{ID: BaseRule, Description: unconditional}}
	}

	rule := &b.policy.Rules[0]
	for _, name := range base {
		rule.Evidence = appendUnique(rule.Evidence, name)
	}
}

func appendUnique(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}

func (b *builder) addRules() {
	for _, entry := range slices.Concat(b.part.ScopingRules, b.part.EvidenceRules) {
		if len(b.policy.Rules) >= maxRules {
			b.Addf(entry.Line, "a policy may have at most %d rules", maxRules)
			return
		}

		rule := b.rule(entry.Value, entry.Line)
		line := cmp.Or(entry.Value.ID.Line, entry.Line)
		if strings.EqualFold(rule.ID, BaseRule) {
			b.Addf(line, "%s is the id of base_evidence; give this rule another", BaseRule)
			continue
		}

		takesEffect := b.declare(ruleKind, rule.ID, line, rule)
		if takesEffect {
			sameID := func(other Rule) bool { return strings.EqualFold(other.ID, rule.ID) }
			b.policy.Rules = upsert(b.policy.Rules, rule, sameID)
		}
	}
}

func (b *builder) rule(entry ruleEntry, line int) Rule {
	rule := Rule{
		ID:          strings.TrimSpace(entry.ID.Value),
		Description: strings.TrimSpace(entry.Description),
		Citation:    strings.TrimSpace(entry.Citation),
		Services:    b.services(entry.Services),
		Evidence:    b.evidence(entry.Evidence),
		Advisory:    b.yesOrNo("advisory", entry.Advisory, false),
		Basis:       b.oneOf("basis", entry.Basis, law, "guidance", "house_rule"),
	}
	if entry.Condition.Line > 0 {
		rule.When = b.condition(entry.Condition)
	}
	rule.Unwaivable = !b.yesOrNo("waivable", entry.Waivable, rule.Basis != law)
	rule.AtSignOff = b.oneOf("due", entry.Due, "ready", "sign_off") == "sign_off"

	switch {
	case len(rule.Services)+len(rule.Evidence) == 0:
		b.Addf(line, "this rule requires nothing; give it services or evidence")
	case rule.Basis == law && !rule.Unwaivable:
		b.Addf(entry.Waivable.Line, "law cannot be waived; remove waivable, or give another basis")
	case rule.Advisory && rule.Terms != Terms{}:
		b.Addf(entry.Advisory.Line, "an advisory rule never blocks, so it cannot be law, unwaivable or due at sign-off")
	}

	if entry.Condition.Line == 0 {
		rule.Description = cmp.Or(rule.Description, unconditional)
	}
	rule.Description = cmp.Or(rule.Description, rule.When.String())
	rule.ID = cmp.Or(rule.ID, rule.derivedID())
	return rule
}

// derivedID must never change, since audit trails cite it.
func (r Rule) derivedID() string {
	values := []any{r.When.String(), r.Services, r.Evidence}
	if when := r.When; when.Op == In && len(when.Values) == 1 {
		values = []any{when.Field, when.Values[0], r.Services, r.Evidence}
	}
	return "RULE-" + strings.ToUpper(digest(values...)[:6])
}

// bounded cuts a list to the limit, and records a fault if it was longer.
func (b *builder) bounded(entries []word) []word {
	if len(entries) > maxNames {
		b.Addf(entries[maxNames].Line, "a list may have at most %d entries", maxNames)
	}
	return entries[:min(len(entries), maxNames)]
}

// evidence checks the types that a rule names. A policy with evidence_types must
// declare its own types there. In a policy without that key, a new name declares
// itself, unless it looks like a typo for a known one.
func (b *builder) evidence(entries []word) []string {
	const unknownType = "unknown evidence type %q; %s (a new type is declared under evidence_types)"
	mustDeclare := slices.ContainsFunc(b.parts, func(p *part) bool { return len(p.EvidenceTypes) > 0 })

	var types []string
	for _, entry := range b.bounded(entries) {
		name := entry.Value
		types = appendUnique(types, name)

		known := b.policy.EvidenceNames()
		if slices.Contains(known, name) || b.Full() {
			continue
		}
		if mustDeclare || len(known) > maxNames || len(spell.Nearest(name, known)) > 0 {
			b.Addf(entry.Line, unknownType, name, spell.Hint(name, known))
			continue
		}
		b.checkIdentifier("evidence type", name, entry.Line)
		b.policy.EvidenceTypes = append(b.policy.EvidenceTypes, b.policy.EvidenceType(name))
	}
	return types
}

// services returns the services that a rule names, each as the policy first spelled it.
func (b *builder) services(entries []word) []string {
	var services []string
	for _, entry := range b.bounded(entries) {
		key := Fold(entry.Value)
		if key == "" || utf8.RuneCountInString(key) > maxServiceName {
			b.Addf(entry.Line, "a service needs a name of at most %d characters", maxServiceName)
		}
		b.spelling[key] = cmp.Or(b.spelling[key], strings.TrimSpace(entry.Value))
		services = appendUnique(services, b.spelling[key])
	}
	return services
}

func (b *builder) addControls() {
	for _, entry := range b.part.Services {
		name, known := b.spelling[Fold(entry.Value.Name)]
		if !known {
			hint := spell.Hint(entry.Value.Name, b.policy.Services())
			b.Addf(entry.Line, "no rule asks for the service %q; %s", entry.Value.Name, hint)
			continue
		}

		b.setCarryDays(name, entry.Value.ValidDays)
		if entry.Value.ValidDays.Line > 0 && len(entry.Value.Controls) == 0 {
			continue // it keeps the controls that an included file gives
		}

		var ids []string
		for _, id := range b.bounded(entry.Value.Controls) {
			ids = append(ids, strings.TrimSpace(id.Value))
		}
		takesEffect := b.declare("service", name, entry.Line, ids)
		if takesEffect {
			b.policy.Controls[name] = ids
		}
	}
}
