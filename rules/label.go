package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"prodsec/rules/lazyregexp"
)

// The limits on labels. Lengths are in characters.
const (
	MaxLabels     = 20
	MaxLabelName  = 50
	MaxLabelValue = 100
)

// A Label sorts a product into a group of the organisation's own, such as Tier=1. No verdict depends on it.
type Label struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// NewLabel tidies the spacing of a name and a value, and checks them. The value may be empty.
func NewLabel(name, value string) (Label, error) {
	l := Label{Name: strings.Join(strings.Fields(name), " "), Value: strings.Join(strings.Fields(value), " ")}
	switch {
	case l.Name == "":
		return Label{}, errors.New("a label needs a name")
	case utf8.RuneCountInString(l.Name) > MaxLabelName:
		return Label{}, fmt.Errorf("the label's name “%.20s…” has more than %d characters", l.Name, MaxLabelName)
	case strings.ContainsAny(l.Name, "=;"):
		return Label{}, fmt.Errorf("the label's name “%s” cannot have = or ; in it", l.Name)
	case utf8.RuneCountInString(l.Value) > MaxLabelValue:
		return Label{}, fmt.Errorf("the value of the label “%s” has more than %d characters", l.Name, MaxLabelValue)
	case strings.ContainsFunc(l.Name+l.Value, unicode.IsControl):
		return Label{}, fmt.Errorf("the label %q has a control character", l.Name)
	}
	return l, nil
}

// ParseLabel reads NAME=VALUE. It refuses an empty value.
func ParseLabel(text string) (Label, error) {
	name, value, _ := strings.Cut(text, "=")
	if strings.TrimSpace(value) == "" {
		return Label{}, fmt.Errorf("“%.60s” is not a label; write NAME=VALUE, as in Tier=1", text)
	}
	return NewLabel(name, value)
}

// String returns NAME=VALUE.
func (l Label) String() string { return l.Name + "=" + l.Value }

// Key is the same for two spellings of one label. Letter case and spacing do not count, nor does the
// punctuation of the name. That of the value does, since <5 is not >5.
func (l Label) Key() Label {
	value := strings.ReplaceAll(Fold(norm.NFKC.String(l.Value)), " ", "")
	if whole := wholeNumber.FindStringSubmatch(value); whole != nil {
		value = whole[1]
	}
	return Label{Name: NameKey(l.Name), Value: value}
}

// wholeNumber matches 1.0, which is how many exports write 1.
var wholeNumber = lazyregexp.New(`^(\d+)\.0+$`)

// Is reports whether l and other are spellings of one label.
func (l Label) Is(other Label) bool { return l == other || l.Key() == other.Key() }

// Labels are a product's labels, sorted by name. A name has one value.
// They are a list and not a map, because a redaction does not reach the keys of stored JSON.
type Labels []Label

// Named returns the label with this name.
func (ls Labels) Named(name string) (Label, bool) {
	i := ls.index(name)
	if i < 0 {
		return Label{}, false
	}
	return ls[i], true
}

func (ls Labels) index(name string) int {
	key := NameKey(name)
	return slices.IndexFunc(ls, func(l Label) bool { return l.Name == name || NameKey(l.Name) == key })
}

// HasAll reports whether ls has each of wanted.
func (ls Labels) HasAll(wanted Labels) bool {
	return !slices.ContainsFunc(wanted, func(l Label) bool { return !slices.ContainsFunc(ls, l.Is) })
}

// With returns a copy of ls with the changes made. A change with no value removes its label.
// Another spelling of what is there already changes nothing.
func (ls Labels) With(changes ...Label) Labels {
	out := slices.Clone(ls)
	for _, change := range changes {
		switch i := out.index(change.Name); {
		case i < 0 && change.Value != "":
			out = append(out, change)
		case i >= 0 && change.Value == "":
			out = slices.Delete(out, i, i+1)
		case i >= 0 && !out[i].Is(change):
			out[i].Value = change.Value
		}
	}
	out.Sort()
	return out
}

// Sort sorts the labels by name, and then by value.
func (ls Labels) Sort() {
	slices.SortFunc(ls, func(a, b Label) int {
		if a.Name == b.Name {
			return strings.Compare(a.Value, b.Value)
		}
		if order := strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
}

// Map returns each value by its name. It is nil if there are no labels.
func (ls Labels) Map() map[string]string {
	if len(ls) == 0 {
		return nil
	}
	values := make(map[string]string, len(ls))
	for _, l := range ls {
		values[l.Name] = l.Value
	}
	return values
}

// String writes the labels as a filter takes them: "Tier=1; Unit=Payments".
func (ls Labels) String() string {
	texts := make([]string, len(ls))
	for i, l := range ls {
		texts[i] = l.String()
	}
	return strings.Join(texts, "; ")
}

// ParseLabels reads what [Labels.String] writes. A semicolon belongs to a value unless a name and = follow it.
func ParseLabels(text string) (Labels, error) {
	var parts []string
	for part := range strings.SplitSeq(text, ";") {
		if len(parts) > 0 && !strings.Contains(part, "=") {
			parts[len(parts)-1] += ";" + part
			continue
		}
		parts = append(parts, part)
	}

	var labels Labels
	for _, part := range parts {
		l, err := ParseLabel(part)
		if err != nil {
			return nil, err
		}
		labels = append(labels, l)
	}
	return labels, nil
}
