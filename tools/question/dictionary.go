package question

import (
	"slices"
	"strings"

	"prodsec/rules/spell"
)

// maxPhrase is the most words that a phrase in a dictionary can have.
const maxPhrase = 8

// A dictionary has the values that each phrase can mean.
// Its keys have no spaces, so that "pen test", "pen-test" and "pentest" are one phrase.
type dictionary map[string][]Value

func keyOf(phrase string) string { return strings.Join(spell.Words(phrase), "") }

func (d dictionary) add(key string, v Value) {
	isSame := func(other Value) bool {
		return other.Kind == v.Kind && other.Name == v.Name && other.Detail == v.Detail
	}
	if key != "" && !slices.ContainsFunc(d[key], isSame) {
		d[key] = append(d[key], v)
	}
}

// addName adds a name and its plural.
func (d dictionary) addName(name string, v Value) {
	if key := keyOf(name); key != "" {
		d.add(key, v)
		d.add(key+"s", v)
	}
}

// at returns the value of the longest phrase that begins at a word, or the zero Value.
func (d dictionary) at(q Question, at int) Value {
	var found Value
	key := ""
	for end := at; end < min(at+maxPhrase, len(q.Words)); end++ {
		if end > at && q.Words[end].AfterMark {
			break
		}
		key += q.Words[end].Text
		if values := d[key]; len(values) > 0 {
			found = oneOf(values, end+1)
		}
	}
	return found
}

// oneOf returns the only value, or one that has them all as its options. to is where its words end.
func oneOf(values []Value, to int) Value {
	switch len(values) {
	case 0:
		return Value{}
	case 1:
		v := values[0]
		v.To = to
		return v
	default:
		return Value{Kind: values[0].Kind, Options: values, To: to}
	}
}
