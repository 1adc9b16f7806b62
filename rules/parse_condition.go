package rules

import (
	"cmp"
	"maps"
	"slices"

	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

// maxConditionSize limits the parts of all conditions together, with each name expanded.
const maxConditionSize = 20000

func (b *builder) addConditions() {
	for _, entry := range b.part.Conditions {
		name := entry.Value.Name
		b.checkIdentifier("condition", name, entry.Line)
		entry.Value.Condition.Line = cmp.Or(entry.Value.Condition.Line, entry.Line)

		c := b.condition(entry.Value.Condition)
		takesEffect := b.declare("condition", name, entry.Line, c)
		if takesEffect {
			b.conditions[name] = c
			b.named = upsert(b.named, entry.Value, func(other namedCondition) bool { return other.Name == name })
		}
	}
}

// rebuildConditions builds each named condition again, in case a later file replaced one that it uses.
func (b *builder) rebuildConditions() {
	if len(b.parts) < 2 {
		return
	}
	for _, named := range b.named {
		if b.Err() != nil {
			return
		}
		b.conditions[named.Name] = b.condition(named.Condition)
	}
}

// condition returns the zero Condition if the entry is not valid.
func (b *builder) condition(located strictyaml.Located[conditionEntry]) Condition {
	entry := located.Value
	tests := b.comparisons(entry)
	fits := b.addSize(1, located.Line)
	if !fits {
		return Condition{}
	}

	isTest := entry.Field.Line > 0 || len(tests) > 0
	forms := countTrue(isTest, entry.All != nil, entry.Any != nil, entry.Not != nil, entry.Is.Line > 0)
	switch {
	case forms > 1:
		b.Addf(located.Line, "a condition has just one of field, all, any, not and is; put these under all or any")
	case entry.Is.Line > 0:
		return b.byName(entry.Is)
	case entry.Not != nil:
		return Condition{Op: Not, Parts: []Condition{b.condition(*entry.Not)}}
	case len(entry.All) > 0:
		return b.join(All, entry.All)
	case len(entry.Any) > 0:
		return b.join(Any, entry.Any)
	case entry.Field.Line == 0 || len(tests) == 0:
		b.Addf(located.Line, "this needs a whole condition, such as {field: has_rest_api, equals: 1}")
	default:
		return b.test(entry.Field, tests)
	}
	return Condition{}
}

func countTrue(values ...bool) int {
	n := 0
	for _, value := range values {
		if value {
			n++
		}
	}
	return n
}

// addSize counts more parts of conditions, and reports whether the total is still within the limit.
func (b *builder) addSize(parts, line int) bool {
	fitBefore := b.conditionSize <= maxConditionSize
	b.conditionSize += parts
	fits := b.conditionSize <= maxConditionSize
	if fitBefore && !fits {
		b.Addf(line, "the conditions have over %d parts, with each name written out", maxConditionSize)
	}
	return fits
}

func (b *builder) byName(name word) Condition {
	c, known := b.conditions[name.Value]
	if !known && !b.Full() {
		hint := spell.Hint(name.Value, slices.Sorted(maps.Keys(b.conditions)))
		b.Addf(name.Line, "no condition before this is named %q; %s", name.Value, hint)
	}
	fits := b.addSize(c.size(), name.Line)
	if !fits {
		return Condition{}
	}
	return c
}

func (b *builder) join(op Operator, entries []strictyaml.Located[conditionEntry]) Condition {
	c := Condition{Op: op}
	for _, entry := range entries {
		c.Parts = append(c.Parts, b.condition(entry))
	}
	return c
}

// A comparison is one key of a condition that tests its field.
type comparison struct {
	key    string
	op     Operator
	values []word
}

// comparisons returns those that the entry has.
func (b *builder) comparisons(entry conditionEntry) []comparison {
	all := []comparison{
		{"equals", In, []word{entry.Equals}},
		{"in", In, b.bounded(entry.In.Value)},
		{"above", Above, []word{entry.Above}},
		{"at_least", AtLeast, []word{entry.AtLeast}},
		{"below", Below, []word{entry.Below}},
		{"at_most", AtMost, []word{entry.AtMost}},
	}
	return slices.DeleteFunc(all, func(c comparison) bool { return len(c.values) == 0 || c.values[0].Line == 0 })
}

// test returns a condition that is true when all the comparisons are.
func (b *builder) test(field word, comparisons []comparison) Condition {
	q, known := b.policy.Question(field.Value)
	if !known {
		if !b.Full() {
			b.Addf(field.Line, "unknown field %q; %s", field.Value, spell.Hint(field.Value, b.policy.Fields()))
		}
		return Condition{}
	}

	all := Condition{Op: All}
	for _, given := range comparisons {
		c := Condition{Op: given.op, Field: q.Field}
		if given.op != In && q.Type != Number {
			b.Addf(given.values[0].Line, "%s is not a number, so test it with equals or in", q.Field)
			continue
		}
		for _, value := range given.values {
			c.Values = append(c.Values, b.answer(q, given.key, value))
		}
		all.Parts = append(all.Parts, c)
	}
	if len(all.Parts) == 1 {
		return all.Parts[0]
	}
	return all
}
