package rules

import (
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A Control is one entry of the inventory of security controls.
type Control struct {
	ID          string        `json:"control_id"`
	Framework   string        `json:"framework"`
	Title       string        `json:"title"`
	Description string        `json:"description,omitempty"`
	Status      ControlStatus `json:"status"`
	// Owner is a team or a person. It gives no rights.
	Owner string `json:"owner,omitempty"`
	// Mappings are the ids of controls that ask for the same, which need not be in the inventory.
	Mappings []string `json:"mappings"`
}

// ControlStatus is how far a control is in place.
type ControlStatus string

// The statuses. All but the last are gaps.
const (
	NotImplemented ControlStatus = "not_implemented"
	Partial        ControlStatus = "partial"
	NotAssessed    ControlStatus = "not_assessed"
	Implemented    ControlStatus = "implemented"
)

// ControlStatuses are in order, from the widest gap.
var ControlStatuses = []ControlStatus{NotImplemented, Partial, NotAssessed, Implemented}

// IsGap reports whether the control is not known to be fully in place.
func (c Control) IsGap() bool { return c.Status != Implemented }

// MapsTo reports whether either control names the other.
func (c Control) MapsTo(other Control) bool {
	return c.ID != other.ID && (c.mentions(other) || other.mentions(c))
}

func (c Control) mentions(other Control) bool {
	return slices.ContainsFunc(c.Mappings, func(id string) bool { return NamesControl(id, other.ID) })
}

var (
	controlPart = lazyregexp.New(`\pL+|[1-9]\d*|0\b`)
	// frameworkVersion matches what people put between a framework's name and a control's number.
	frameworkVersion = lazyregexp.New(
		`(?i)\b(?:(?:sp )?800-53(?: ?r(?:ev\.? ?)?\d)?|v\d(?:\.\d)?|controls?|safeguard) `,
	)
)

// ControlKey is the same for every usual way to write an id, such as AC-2(1), ac-02.1 and AC 2 (1).
func ControlKey(id string) string {
	id = frameworkVersion.ReplaceAllString(id, " ")
	parts := controlPart.FindAllString(strings.ToLower(id), -1)
	return strings.Join(parts, "-")
}

var frameworkPrefix = lazyregexp.New(`^\pL+\d*[ -]`)

// ShortControlKey returns the key of an id without its framework's prefix.
// It is empty if only a number would be left, as for AU-2.
func ShortControlKey(id string) string {
	short := ControlKey(frameworkPrefix.ReplaceAllString(id, ""))
	if !strings.Contains(short, "-") {
		return ""
	}
	return short
}

// NamesControl reports whether ref is id, or id without its framework's prefix.
func NamesControl(ref, id string) bool {
	key := ControlKey(ref)
	return key != "" && (key == ControlKey(id) || key == ShortControlKey(id))
}

// Family returns the group of a control's id: AU for NIST-AU-2, CC6 for SOC2-CC6.1, and 8 for CIS-8.2.
func (c Control) Family() string {
	isSeparator := func(r rune) bool { return r == '-' || r == '.' || r == ' ' }
	parts := strings.FieldsFunc(c.ID, isSeparator)
	switch {
	case len(parts) == 0:
		return c.ID
	case len(parts) > 1 && ShortControlKey(c.ID) != "":
		return parts[1]
	default:
		return parts[0]
	}
}
