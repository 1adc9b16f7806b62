package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

func (s *Selector) addLabel() error {
	if s.filter.Label == "" {
		return nil
	}
	stored, err := s.c.Labels()
	if err != nil {
		return err
	}
	wanted, err := FindLabels(s.filter.Label, stored)
	if err != nil {
		return err
	}
	s.filter.Label = wanted.String()

	spellings := tools.Convert(wanted, func(l rules.Label) []rules.Label { return spellingsOf(l, stored) })
	labelled := withProfile(func(p *profile) bool {
		has := func(l rules.Label) bool { return slices.Contains(p.labels, l) }
		lacks := func(oneLabel []rules.Label) bool { return !slices.ContainsFunc(oneLabel, has) }
		return !slices.ContainsFunc(spellings, lacks)
	})
	inverted := s.use("label")
	words := "labelled " + s.filter.Label
	s.keep(inverted, s.among(labelled), card.Modifier(words), card.Modifier("not "+words))
	if inverted {
		s.show(func(p *product) string { return labelsInstead(p.Product.Labels, wanted) })
	}
	return nil
}

// labelsInstead says what a product has under the names of the wanted labels.
func labelsInstead(has, wanted rules.Labels) string {
	return card.Join(tools.Convert(wanted, func(l rules.Label) string {
		own, ok := has.Named(l.Name)
		if !ok {
			return "no " + l.Name
		}
		return card.Clip(own.String(), 60)
	})...)
}

// CurrentLabels is [FindLabels] among the labels that products have now.
func CurrentLabels(c *tools.Context, typed string) (rules.Labels, error) {
	stored, err := c.Labels()
	if err != nil {
		return nil, err
	}
	return FindLabels(typed, stored)
}

// FindLabels reads the argument label, and returns its labels as they are spelled in stored, which is from
// [store.Tx.Labels] or [store.Tx.PastLabels]. It refuses a label that is not there.
func FindLabels(typed string, stored []rules.Label) (rules.Labels, error) {
	// A value may look like several labels.
	if whole, err := rules.ParseLabel(typed); err == nil {
		if found := spellingsOf(whole, stored); len(found) > 0 {
			return rules.Labels{found[0]}, nil
		}
	}

	wanted, err := rules.ParseLabels(typed)
	if err != nil {
		return nil, tools.BadArgument("label", "%v.", err)
	}
	for i, label := range wanted {
		found := spellingsOf(label, stored)
		if len(found) == 0 {
			return nil, unknownLabel(wanted, i, stored)
		}
		wanted[i] = found[0]
	}
	return wanted, nil
}

func spellingsOf(label rules.Label, stored []rules.Label) []rules.Label {
	key := label.Key()
	return slices.DeleteFunc(slices.Clone(stored), func(l rules.Label) bool { return l.Key() != key })
}

// unknownLabel refuses wanted[i]. It offers the other values of its name, or else any label.
func unknownLabel(wanted rules.Labels, i int, stored []rules.Label) *tools.Refusal {
	label := wanted[i]
	name := rules.NameKey(label.Name)
	candidates := slices.DeleteFunc(slices.Clone(stored), func(l rules.Label) bool { return l.Key().Name != name })
	if len(candidates) == 0 {
		candidates = stored
	}

	known := tools.Known{Field: "label", Noun: "label"}
	seen := map[rules.Label]bool{}
	for _, candidate := range candidates {
		if seen[candidate.Key()] {
			continue
		}
		seen[candidate.Key()] = true
		// A choice replaces the whole argument, so it must keep the other labels.
		choice := slices.Clone(wanted)
		choice[i] = candidate
		known.Values = append(known.Values, tools.Choice{ID: choice.String(), Name: candidate.String()})
	}
	return known.Unknown(label.String())
}
