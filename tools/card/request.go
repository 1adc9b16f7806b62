package card

import (
	"encoding/json"
	"maps"
	"slices"
)

// A Request names a tool and its arguments. A button carries one, and the gate takes one.
type Request struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// Args are the arguments of a request for another subject's tool, whose argument type cannot be imported.
type Args map[string]string

// NewRequest encodes arguments, which must be a struct or a map that has a JSON form.
func NewRequest(tool string, arguments any) Request {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		panic(err)
	}
	return Request{Tool: tool, Arguments: encoded}
}

// With returns the request with one argument set.
func (r Request) With(name string, value any) Request {
	var arguments map[string]any
	if err := json.Unmarshal(r.Arguments, &arguments); err != nil || arguments == nil {
		arguments = map[string]any{}
	}
	arguments[name] = value
	return NewRequest(r.Tool, arguments)
}

// WithoutLongest returns the request without its longest argument, and that argument's name. It is "" if there is none.
func (r Request) WithoutLongest() (shorter Request, name string) {
	var arguments map[string]json.RawMessage
	if err := json.Unmarshal(r.Arguments, &arguments); err != nil || len(arguments) == 0 {
		return r, ""
	}
	byLength := func(a, b string) int { return len(arguments[a]) - len(arguments[b]) }
	name = slices.MaxFunc(slices.Sorted(maps.Keys(arguments)), byLength)
	delete(arguments, name)
	return NewRequest(r.Tool, arguments), name
}

// Strings returns the arguments that are strings, by name.
func (r Request) Strings() map[string]string {
	var texts map[string]string
	_ = json.Unmarshal(r.Arguments, &texts) // an argument of another type is left empty
	return texts
}

// Equal reports whether two requests are the same, byte for byte.
func (r Request) Equal(other Request) bool {
	return r.Tool == other.Tool && string(r.Arguments) == string(other.Arguments)
}
