package tools

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools/card"
)

// Known is the values that an argument can have, such as the owners of all products.
// A filter refuses any other value, because an empty list would look like an answer.
type Known struct {
	// Field is the argument, and Noun is what to call one of its values.
	Field, Noun string
	// Values may have an ID more than once, under different names.
	Values []Choice
}

// KnownNames returns values that are their own names.
func KnownNames(field string, names []string) Known {
	values := Convert(names, func(name string) Choice { return Choice{ID: name, Name: name} })
	return Known{Field: field, Noun: field, Values: values}
}

// Find returns the values whose ID or name is typed, ignoring case and punctuation. It refuses if there is none.
func (k Known) Find(typed string) ([]Choice, error) {
	found := k.spelled(typed)
	if len(found) == 0 {
		return nil, k.Unknown(typed)
	}
	return found, nil
}

// FindByName returns the values that have typed as their name, or else as a word of it. It refuses if there is
// none, or if same is false for two of them.
func (k Known) FindByName(typed string, same func(a, b Choice) bool) ([]Choice, error) {
	found := k.spelled(typed)
	if len(found) == 0 {
		found = k.where(func(v Choice) bool { return hasWord(v.Name, typed) })
	}
	if len(found) == 0 {
		return nil, k.Unknown(typed)
	}
	if slices.ContainsFunc(found, func(v Choice) bool { return !same(v, found[0]) }) {
		return nil, k.offer(Refuse(NotFound, "“%s” could be more than one %s.", typed, k.Noun), found)
	}
	return found, nil
}

// Unknown refuses typed. It offers the nearest values, or else names the first few.
func (k Known) Unknown(typed string) *Refusal {
	refusal := Refuse(NotFound, "There is no %s “%s”.", k.Noun, typed)
	near := k.where(func(v Choice) bool { return isNear(typed, v.Name) || isNear(typed, v.ID) })
	if len(near) > 0 || len(k.Values) == 0 {
		return k.offer(refusal, near)
	}

	const maxNamed = 12
	all := k.where(func(Choice) bool { return true })
	names := Convert(all[:min(len(all), maxNamed)], func(v Choice) string { return card.Clip(v.Name, 60) })
	refusal.Message += " The choices are " + card.AndMore(names, len(all)) + "."
	return refusal.On(k.Field)
}

func (k Known) offer(refusal *Refusal, values []Choice) *Refusal {
	refusal.Choices = values[:min(len(values), MaxChoices)]
	return refusal.On(k.Field)
}

func (k Known) spelled(typed string) []Choice {
	key := rules.NameKey(typed)
	return k.where(func(v Choice) bool { return rules.NameKey(v.Name) == key || rules.NameKey(v.ID) == key })
}

// where returns the values that fit, with each ID once.
func (k Known) where(fits func(Choice) bool) []Choice {
	var found []Choice
	seen := map[string]bool{}
	for _, v := range k.Values {
		if !seen[v.ID] && fits(v) {
			seen[v.ID] = true
			found = append(found, v)
		}
	}
	return found
}

func hasWord(name, word string) bool {
	key := rules.NameKey(word)
	return slices.ContainsFunc(strings.Fields(name), func(part string) bool { return rules.NameKey(part) == key })
}

// isNear reports whether typed is a part of name, or a typo for it or for one of its words.
func isNear(typed, name string) bool {
	typed = rules.Fold(typed)
	name = rules.Fold(name)
	if len(typed) > 2 && strings.Contains(name, typed) {
		return true
	}
	return len(spell.Nearest(typed, append(strings.Fields(name), name))) > 0
}

// CheckInverted refuses a name in the argument not that is not among the filters that were given.
func CheckInverted(not, given []string) error {
	for _, name := range not {
		if !slices.Contains(given, name) {
			const format = "not names %.60q, but no such filter is given. Give its value too, or leave it out."
			return BadArgument("not", format, name)
		}
	}
	return nil
}
