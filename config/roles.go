package config

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/rules/strictyaml"
)

// Roles says who holds each role beyond membership.
type Roles struct{ Admins, Reviewers Holders }

// Holders are people, named directly or through Slack user groups.
type Holders struct {
	People []rules.Person
	Groups []string
}

// Empty reports whether nobody is named.
func (h Holders) Empty() bool { return len(h.People)+len(h.Groups) == 0 }

// Names reports whether who is named directly.
func (h Holders) Names(who rules.Person) bool { return slices.ContainsFunc(h.People, who.Is) }

var userGroupID = lazyregexp.New(`^S[A-Z0-9_]{2,30}$`)

func parseHolders(faults *strictyaml.Faults, entries []word) Holders {
	var h Holders
	for _, entry := range entries {
		if userGroupID.MatchString(entry.Value) {
			h.Groups = append(h.Groups, entry.Value)
			continue
		}

		person, err := rules.ParsePerson(entry.Value)
		if err != nil {
			faults.Addf(
				entry.Line,
				"%q is not a Slack user id, a user group id or an e-mail address; display names do not identify anyone",
				entry.Value,
			)
			continue
		}
		h.People = append(h.People, person)
	}
	return h
}
