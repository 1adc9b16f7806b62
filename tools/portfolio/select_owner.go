package portfolio

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

func (s *Selector) addOwner() error {
	if s.filter.Owner == "" {
		return nil
	}
	inverted := s.use("owner")
	if rules.Fold(s.filter.Owner) == None {
		s.filter.Owner = None
		owned := withOwner(func(rules.Person) bool { return true })
		s.keep(!inverted, s.among(owned), card.Modifier("with an owner"), card.Modifier("with no owner"))
		return nil
	}

	stored, err := s.c.Owners()
	if err != nil {
		return err
	}
	all := owners(stored)
	owner, err := all.find(s.filter.Owner, s.c.Caller.Person)
	if err != nil {
		return err
	}
	s.filter.Owner = all.reference(owner)
	s.ownsNothing = !all.has(owner)

	words := "owned by " + card.Clip(owner.Label(), 60)
	s.keep(inverted, s.among(withOwner(owner.Is)), card.Modifier(words), card.Modifier("not "+words))
	return nil
}

// owners is the result of [store.Tx.Owners].
type owners []rules.Person

func (all owners) has(who rules.Person) bool { return slices.ContainsFunc(all, who.Is) }

// find returns the owner that typed names. The caller is known even if they own nothing.
func (all owners) find(typed string, caller rules.Person) (rules.Person, error) {
	if rules.Fold(typed) == Me {
		return all.complete(caller), nil
	}
	person, err := rules.ParsePerson(typed)
	switch {
	case err == nil && all.has(person):
		return all.complete(person), nil
	case err == nil && person.Is(caller):
		return all.complete(caller), nil
	case err == nil && person.Email != "" && person.SlackID != "":
		// The address came from Slack's directory, and a channel may read the refusal.
		return rules.Person{}, all.known().Unknown(cmp.Or(person.Name, person.SlackID))
	case err == nil && person.Email != "":
		// Two addresses that differ only in punctuation are two people.
		return rules.Person{}, all.known().Unknown(typed)
	}

	found, err := all.known().FindByName(typed, func(a, b tools.Choice) bool { return a.ID == b.ID })
	if err != nil {
		return rules.Person{}, err
	}
	i := slices.IndexFunc(all, func(owner rules.Person) bool { return owner.ID() == found[0].ID })
	return all.complete(all[i]), nil
}

// known lists each owner under their e-mail address, if any product has it.
func (all owners) known() tools.Known {
	emails := map[string]string{} // by Slack id
	for _, owner := range all {
		if owner.SlackID != "" && owner.Email != "" {
			emails[owner.SlackID] = owner.Email
		}
	}
	values := tools.Convert(all, func(owner rules.Person) tools.Choice {
		return tools.Choice{ID: cmp.Or(emails[owner.SlackID], owner.ID()), Name: owner.Label()}
	})
	return tools.Known{Field: "owner", Noun: "owner", Values: values}
}

// complete adds what the products know about a person. One product may have their address, and another their Slack id.
func (all owners) complete(who rules.Person) rules.Person {
	for _, owner := range all {
		if owner.Is(who) {
			who.Email = cmp.Or(who.Email, owner.Email)
			who.SlackID = cmp.Or(who.SlackID, owner.SlackID)
		}
	}
	for _, owner := range all {
		if owner.Is(who) && owner.Name != "" {
			who.Name = owner.Name
			break
		}
	}
	return who
}

// reference returns a value of [Filter.Owner] that selects who's products, whoever gives it.
func (all owners) reference(who rules.Person) string {
	byAddress := all.complete(rules.Person{Email: who.Email})
	isMissed := func(owner rules.Person) bool { return owner.Is(who) && !owner.Is(byAddress) }
	if who.Email != "" && slices.ContainsFunc(all, isMissed) {
		return rules.Person{Email: who.Email, SlackID: who.SlackID}.InFull()
	}
	return who.ID()
}
