package product

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// LabelChanges are the arguments of save_product that set and remove labels. The labels that they do not name stay.
type LabelChanges struct {
	Labels map[string]string `json:"labels,omitempty" jsonschema:"Values by name, such as Tier; an empty value removes the label"`
	// LabelLines is what a form can give.
	LabelLines string `json:"label_lines,omitempty" max:"3000" jsonschema:"The same as text: NAME=VALUE on each line"`
}

// labelsArgument names the argument that a refusal is about.
func (in LabelChanges) labelsArgument() string {
	if in.LabelLines != "" {
		return "label_lines"
	}
	return "labels"
}

// parseLabels returns the changes. One with no value removes its label.
func (in LabelChanges) parseLabels() ([]rules.Label, error) {
	var given []rules.Label
	for _, name := range slices.Sorted(maps.Keys(in.Labels)) {
		given = append(given, rules.Label{Name: name, Value: in.Labels[name]})
	}
	for line := range strings.Lines(in.LabelLines) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		// "Tier=1; Unit=Payments" is how cards write several labels.
		if several, err := rules.ParseLabels(line); err == nil {
			given = append(given, several...)
			continue
		}
		name, value, hasEquals := strings.Cut(line, "=")
		if !hasEquals || strings.Contains(value, "=") {
			const format = "“%.60s” is not one label. Write NAME=VALUE, as in Tier=1, or NAME= to remove one."
			return nil, tools.BadArgument("label_lines", format, line)
		}
		given = append(given, rules.Label{Name: name, Value: value})
	}
	if len(given) > 2*rules.MaxLabels { // enough to replace them all
		return nil, tooManyLabels().On(in.labelsArgument())
	}

	var changes rules.Labels
	for _, l := range given {
		change, err := rules.NewLabel(l.Name, l.Value)
		if err != nil {
			return nil, tools.BadArgument(in.labelsArgument(), "%v.", err)
		}
		if other, ok := changes.Named(change.Name); ok && !other.Is(change) {
			const format = "The label “%s” is given twice. A label has one value."
			return nil, tools.BadArgument(in.labelsArgument(), format, change.Name)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func tooManyLabels() *tools.Refusal {
	return tools.Refuse(tools.Invalid, "A product can have at most %d labels.", rules.MaxLabels)
}

// setLabels makes the changes. argument is where they came from.
func (e *productEdit) setLabels(changes []rules.Label, argument string) error {
	if len(changes) == 0 {
		return nil
	}
	labels := e.Product.Labels.With(changes...)
	if len(labels) > rules.MaxLabels {
		return tooManyLabels().On(argument)
	}
	e.Product.Labels = labels
	return nil
}

// labelsChanged is the event of a change to a product's labels.
type labelsChanged struct {
	Changes []changedLabel `json:"changes"`
}

// A changedLabel has no Old if it was added, and no New if it was removed.
type changedLabel struct {
	Name string `json:"name"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

func compareLabels(before, after rules.Labels) labelsChanged {
	var e labelsChanged
	for _, l := range after {
		if !slices.Contains(before, l) {
			old, _ := before.Named(l.Name)
			e.Changes = append(e.Changes, changedLabel{Name: l.Name, Old: old.Value, New: l.Value})
		}
	}
	for _, l := range before {
		if _, isKept := after.Named(l.Name); !isKept {
			e.Changes = append(e.Changes, changedLabel{Name: l.Name, Old: l.Value})
		}
	}
	return e
}

func (e labelsChanged) Describe(t tools.Tense) store.Event {
	var set, removed []string
	for _, change := range e.Changes {
		switch {
		case change.New == "":
			removed = append(removed, change.Name+"="+change.Old)
		case change.Old == "":
			set = append(set, change.Name+"="+change.New)
		default:
			set = append(set, change.Name+"="+change.New+" (was "+change.Old+")")
		}
	}

	var parts []string
	if len(set) > 0 {
		parts = append(parts, "set "+theLabels(set))
	}
	if len(removed) > 0 {
		parts = append(parts, t.Verb("removed ", "remove ")+theLabels(removed))
	}
	return store.Event{Action: "labels_changed", Kind: store.EventDetails, Summary: strings.Join(parts, ", and ")}
}

func theLabels(texts []string) string {
	if len(texts) == 1 {
		return "the label " + texts[0]
	}
	return "the labels " + strings.Join(texts, "; ")
}

// labelsField is a form's field for labels. It takes over any labels that the form was given as a map.
func labelsField(present rules.Labels, given card.Given) card.Field {
	var values map[string]string
	if json.Unmarshal([]byte(given["labels"]), &values) == nil {
		given.Take("labels")
		for _, name := range slices.Sorted(maps.Keys(values)) {
			given["label_lines"] = strings.TrimSpace(given["label_lines"] + "\n" + name + "=" + values[name])
		}
	}

	hint := "One to a line, as in Tier=1."
	if len(present) > 0 {
		const rest = ". Write NAME=VALUE to set one, or NAME= to remove one, one to a line. The others stay."
		hint = "Now " + card.Clip(present.String(), 1000) + rest
	}
	return card.Field{
		Name:      "label_lines",
		Label:     "Labels",
		Kind:      card.TextField,
		Optional:  true,
		MaxLength: 3000,
		Hint:      hint,
	}
}
