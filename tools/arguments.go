package tools

import (
	"bytes"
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

// decodeArguments checks arguments against schema and decodes them.
// A refusal names the argument and says how to fix it, so that a model can try again.
func decodeArguments(schema *jsonschema.Schema, arguments json.RawMessage, into any) error {
	given, err := screenArguments(arguments)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			hint := spell.Hint(name, schema.PropertyOrder)
			return BadArgument(name, "There is no argument %.60q; %s", name, hint)
		}
		if err := checkValue(name, property, given[name]); err != nil {
			return err
		}
	}
	for _, name := range schema.Required {
		if isBlank(given[name]) {
			return BadArgument(name, "%s is required.", name)
		}
	}
	if len(given) == 0 {
		return nil
	}

	err = json.Unmarshal(arguments, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		return BadArgument(name, "%s must be %s.", name, describeType(schema.Properties[name]))
	}
	return err
}

// screenArguments makes the checks that hold for every tool, ours or not.
func screenArguments(arguments json.RawMessage) (map[string]any, error) {
	given := map[string]any{}
	if len(arguments) > maxArguments {
		return nil, Refuse(Invalid, "The arguments are over the limit of %d KB.", maxArguments>>10)
	}
	if len(bytes.TrimSpace(arguments)) == 0 {
		return given, nil
	}
	if err := json.Unmarshal(arguments, &given); err != nil {
		return nil, Refuse(Invalid, `The arguments must be one JSON object, such as {"product_id": "PROD-002"}.`)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if holdsSecret(name, given[name]) {
			return nil, SecretRefused(name)
		}
	}
	return given, nil
}

// SecretRefused is the refusal of a text that looks like a secret. It never quotes the text.
func SecretRefused(field string) *Refusal {
	return BadArgument(field, "That looks like a password or a key, so I have not kept it. "+
		"Put secrets in your vault and give me only a reference to the entry. If it was real, change it.")
}

// holdsSecret checks every text in a decoded JSON value. A text is checked together with its key.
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

func isBlank(value any) bool {
	text, isText := value.(string)
	return value == nil || isText && strings.TrimSpace(text) == ""
}

func describeType(property *jsonschema.Schema) string {
	if property == nil {
		return "of the type that the tool's schema gives"
	}
	switch property.Type {
	case "string":
		return "text"
	case "integer":
		return "a whole number"
	case "boolean":
		return "true or false"
	case "array":
		return "a list of texts"
	default:
		return "an object (" + property.Description + ")"
	}
}

func checkValue(name string, property *jsonschema.Schema, value any) error {
	switch value := value.(type) {
	case string:
		return checkString(name, property, value)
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

func checkString(name string, property *jsonschema.Schema, value string) error {
	if property.Enum == nil {
		limit := MaxLine
		if property.MaxLength != nil {
			limit = *property.MaxLength
		}
		return CheckText(name, value, limit)
	}
	if value == "" || slices.Contains(property.Enum, any(value)) {
		return nil
	}
	choices := Convert(property.Enum, func(choice any) string { return choice.(string) })
	return BadArgument(name, "%s cannot be %.60q; the choices are %s.", name, value, strings.Join(choices, ", "))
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

// OneLine turns every run of spaces and line breaks into one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
