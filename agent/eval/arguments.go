package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
)

// arguments are a call's arguments, in a form that is equal for every way to spell them.
// The key of an answer is "answers.FIELD", and the key of an inverted filter begins with [negated].
type arguments map[string]string

const (
	// productKey holds a product's id, whichever argument named the product.
	productKey = "product"
	negated    = "not "
)

var (
	productArguments = []string{"product_id", "assessment_id"}
	// ignoredArguments do not change which data is shown or changed.
	ignoredArguments = []string{"why", "reason", "seen", "limit"}
	personArguments  = []string{"owner", "owners", "from", "to"}
	// opposites are the values of the filters that have only two.
	opposites = map[string]string{"true": "false", "false": "true", "ready": "notready", "notready": "ready"}
)

// A fit says how given arguments compare with the wanted ones.
type fit int

const (
	differs fit = iota
	// lacksSome means that some are missing, and that the others are right.
	lacksSome
	same
)

func fitOf(wanted, given arguments) fit {
	for name, value := range given {
		if wantedValue, isWanted := wanted[name]; !isWanted || value != wantedValue {
			return differs
		}
	}
	if len(given) < len(wanted) {
		return lacksSome
	}
	return same
}

func (a arguments) dropIf(name, value string) {
	if a[name] == value {
		delete(a, name)
	}
}

func (a arguments) onlyProduct() arguments {
	only := maps.Clone(a)
	maps.DeleteFunc(only, func(name, _ string) bool { return name != productKey })
	return only
}

// normalise returns a call's arguments. A result says best which product and version the call was about.
func (j judge) normalise(call tools.Call) arguments {
	var raw map[string]any
	_ = json.Unmarshal(call.Arguments, &raw) // anything but an object has no arguments

	a := arguments{}
	for name, value := range raw {
		j.add(a, name, value)
	}
	inverted, _ := raw["not"].([]any)
	for _, name := range inverted {
		a.invert(fmt.Sprint(name))
	}
	a.dropDefaults(call.Tool)

	if result, ok := call.Value.(tools.VersionResult); ok && call.Product() != "" {
		a[productKey] = call.Product()
		a["version"] = rules.VersionKey(result.AboutVersion().Version)
	}
	if product, ok := j.findProduct(a[productKey]); ok {
		a[productKey] = product.ProductID
		a.dropIf("version", rules.VersionKey(product.Version))
	}
	return a
}

func (j judge) add(a arguments, name string, value any) {
	if name == "not" || slices.Contains(ignoredArguments, name) {
		return
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for field, answer := range value {
			a[name+"."+field] = rules.NameKey(fmt.Sprint(answer))
		}
	case []any:
		keys := tools.Convert(value, func(item any) string { return j.valueKey(name, fmt.Sprint(item)) })
		slices.Sort(keys)
		a[name] = strings.Join(keys, ",")
	default:
		if slices.Contains(productArguments, name) {
			name = productKey
		}
		a[name] = j.valueKey(name, fmt.Sprint(value))
	}
	a.dropIf(name, "")
}

// valueKey is the same for the ways to write one value of the named argument.
func (j judge) valueKey(name, text string) string {
	switch {
	case name == "version":
		return rules.VersionKey(text)
	case name == "framework":
		first, _, _ := strings.Cut(rules.Fold(text), " ") // the tools take "NIST" for "NIST 800-53"
		return strings.TrimRight(first, "0123456789")
	case name == "control_id":
		return cmp.Or(rules.ShortControlKey(text), rules.ControlKey(text))
	case slices.Contains(personArguments, name):
		return j.personKey(text)
	default:
		return rules.NameKey(text)
	}
}

// personKey is the id of the only owner whom text fits, by an id, a name or a word of a name. Otherwise it is the text.
func (j judge) personKey(text string) string {
	typed := rules.Fold(text)
	if person, err := rules.ParsePerson(text); err == nil {
		typed = rules.Fold(person.ID())
	}

	ids := map[string]bool{}
	for _, product := range j.products {
		for _, owner := range product.Owners {
			name := rules.Fold(owner.Name)
			spellings := append(strings.Fields(name), name, owner.Email, rules.Fold(owner.SlackID))
			if typed != "" && slices.Contains(spellings, typed) {
				ids[owner.ID()] = true
			}
		}
	}
	if len(ids) == 1 {
		return slices.Collect(maps.Keys(ids))[0]
	}
	return typed
}

// invert negates a filter. One that has only two values takes the other.
func (a arguments) invert(filter string) {
	for name, value := range maps.Clone(a) {
		if name != filter && !strings.HasPrefix(name, filter+".") {
			continue
		}
		hasTwoValues := name == "readiness" || name == filter && (value == "true" || value == "false")
		if hasTwoValues {
			a[name] = opposites[value]
			continue
		}
		delete(a, name)
		a[negated+name] = value
	}
}

// dropDefaults drops the values that a tool takes when it is given none, and gives a status its one name.
func (a arguments) dropDefaults(tool string) {
	a.dropIf("offset", "0")
	switch tool {
	case "summarize_portfolio":
		a.dropIf("group_by", "state")
	case "update_service_status":
		a.dropIf("waiting_on", "team")
		if a["status"] == rules.NameKey("in_progress") {
			a["status"] = "running"
		}
	}
}

// findProduct finds a product by its id, its name or the id of its assessment.
func (j judge) findProduct(ref string) (tools.ProductVersion, bool) {
	key := rules.NameKey(ref)
	for _, p := range j.products {
		keys := tools.Convert([]string{p.ProductID, p.ProductName, p.AssessmentID}, rules.NameKey)
		if key != "" && slices.Contains(keys, key) {
			return p.ProductVersion, true
		}
	}
	return tools.ProductVersion{}, false
}
