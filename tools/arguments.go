package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"prodsec/rules/secret"
	"prodsec/rules/spell"
)

// MaxLine is the greatest length of a text argument that sets no other. Such an
// argument is also held to one line.
const MaxLine = 200

// MaxName is the greatest length of a product's name, and so of an argument that may be one.
const MaxName = 1000

const maxArguments = 256 << 10

// decodeArguments checks arguments against schema and decodes them. Its refusals
// name the argument and say how to mend it, so that a model can.
func decodeArguments(schema *jsonschema.Schema, arguments json.RawMessage, into any) error {
	given, err := screenArguments(arguments)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			return BadArgument(name, "There is no argument %.60q; %s", name, spell.Hint(name, schema.PropertyOrder))
		}
		if err := checkValue(name, property, given[name]); err != nil {
			return err
		}
	}
	for _, name := range schema.Required {
		if text, isText := given[name].(string); given[name] == nil || isText && strings.TrimSpace(text) == "" {
			return BadArgument(name, "%s is required.", name)
		}
	}
	if len(given) > 0 {
		err = json.Unmarshal(arguments, into)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		return BadArgument(name, "%s must be %s.", name, describe(schema.Properties[name]))
	}
	return err
}

// screenArguments makes the checks that hold for every tool, ours or not.
func screenArguments(arguments json.RawMessage) (map[string]any, error) {
	given := map[string]any{}
	if len(arguments) > maxArguments {
		return nil, Refuse(Invalid, "The arguments are over the limit of %d KB.", maxArguments>>10)
	}
	if len(bytes.TrimSpace(arguments)) > 0 && json.Unmarshal(arguments, &given) != nil {
		return nil, Refuse(Invalid, `The arguments must be one JSON object, such as {"product_id": "PROD-002"}.`)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if holdsSecret(name, given[name]) {
			return nil, SecretRefused(name)
		}
	}
	return given, nil
}

// SecretRefused is the refusal of what looks like a secret. It never quotes it.
func SecretRefused(field string) *Refusal {
	return BadArgument(field, "That looks like a password or a key, so I have not kept it. "+
		"Put secrets in your vault and give me only a reference to the entry. If it was real, change it.")
}

// holdsSecret looks at every text in a decoded JSON value, each also with the key that it is under.
func holdsSecret(key string, value any) bool {
	switch value := value.(type) {
	case string:
		return secret.In(key + ": " + value)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return holdsSecret(key, item) })
	case map[string]any:
		for key, item := range value {
			if holdsSecret(key, item) {
				return true
			}
		}
	}
	return false
}

func describe(property *jsonschema.Schema) string {
	if property == nil {
		return "of the type that the tool's schema gives"
	}
	return map[string]string{
		"string": "text", "integer": "a whole number", "boolean": "true or false",
		"array": "a list of texts", "object": "an object (" + property.Description + ")",
	}[property.Type]
}

func checkValue(name string, property *jsonschema.Schema, value any) error {
	switch value := value.(type) {
	case string:
		if property.Enum == nil {
			return CheckText(name, value, *cmp.Or(property.MaxLength, new(MaxLine)))
		}
		if value != "" && !slices.Contains(property.Enum, any(value)) {
			choices := make([]string, len(property.Enum))
			for i, choice := range property.Enum {
				choices[i] = choice.(string)
			}
			return BadArgument(name, "%s cannot be %.60q; the choices are %s.", name, value, strings.Join(choices, ", "))
		}
	case float64:
		if property.Maximum != nil && (value < 0 || value > *property.Maximum) {
			return BadArgument(name, "%s must be from 0 to %.0f.", name, *property.Maximum)
		}
	case []any:
		for _, item := range value {
			if err := checkValue(name, property, item); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckText refuses text that is longer than limit, or that could move a
// terminal's cursor or reverse what follows it. A limit above [MaxLine] allows
// line breaks and tabs.
func CheckText(field, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return BadArgument(field, "%s has %d characters; the limit is %d.", field, n, limit)
	}
	for _, r := range text {
		layout := r == '\n' || r == '\r' || r == '\t'
		override := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		switch {
		case layout && limit <= MaxLine:
			return BadArgument(field, "%s must be one line.", field)
		case !layout && (unicode.IsControl(r) || override):
			return BadArgument(field, "%s holds the control character %U.", field, r)
		}
	}
	return nil
}

func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
