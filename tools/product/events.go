package product

import (
	"cmp"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// The store declares this event's fields, because it reads former names from them.
type detailsChanged store.DetailsChange

func (e detailsChanged) isEmpty() bool { return e.NewName == "" && len(e.Fields) == 0 }

func (e detailsChanged) Describe(t tools.Tense) store.Event {
	var parts []string
	if e.NewName != "" {
		parts = append(parts, "the name from "+e.OldName+" to "+e.NewName)
	}
	for _, field := range e.Fields {
		parts = append(parts, "the "+field)
	}
	summary := t.Verb("changed", "change") + " " + strings.Join(parts, ", ")
	return store.Event{Action: store.DetailsChanged, Kind: store.EventDetails, Summary: summary}
}

type ownersSet struct {
	Owners []string `json:"owners"`
}

func (e ownersSet) Describe(tools.Tense) store.Event {
	summary := "set the owners to " + strings.Join(e.Owners, ", ")
	return store.Event{Action: "owners_set", Kind: store.EventOwners, Summary: summary}
}

type answered struct {
	Answers []changedAnswer `json:"answers"`
	// Dropped has the titles of the requirements that the answers drop or ease.
	Dropped []string `json:"dropped,omitempty"`
}

type changedAnswer struct {
	Field string       `json:"field"`
	Old   rules.Answer `json:"old"`
	New   rules.Answer `json:"new"`
}

func (a changedAnswer) String() string {
	text := a.Field + ": " + string(cmp.Or(a.New, "unknown"))
	if a.Old != "" {
		text += " (was " + string(a.Old) + ")"
	}
	return text
}

func (e answered) Describe(t tools.Tense) store.Event {
	answers := tools.Convert(e.Answers, changedAnswer.String)
	summary := t.Verb("answered", "answer") + " " + strings.Join(answers, ", ")
	if len(e.Dropped) > 0 {
		summary += ", which drops or eases " + strings.Join(e.Dropped, ", ")
	}
	return store.Event{Action: "answered", Kind: store.EventAnswers, Summary: summary}
}
