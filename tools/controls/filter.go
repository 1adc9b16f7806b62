package controls

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/search"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Filter narrows the list of controls. A control must meet all that is given.
type Filter struct {
	Framework string              `json:"framework,omitempty" jsonschema:"Part of its name, such as NIST"`
	Family    string              `json:"family,omitempty" jsonschema:"Such as AU, CC6 or 8"`
	Status    rules.ControlStatus `json:"status,omitempty" enum:"implemented,partial,not_implemented,not_assessed"`
	Owner     string              `json:"owner,omitempty" jsonschema:"A team, a person or none"`
	Query     string              `json:"query,omitempty" jsonschema:"A topic, such as logging"`
	Not       []string            `json:"not,omitempty" jsonschema:"Names of the filters to invert"`
}

// A selector is a [Filter] that has been checked against the inventory.
type selector struct {
	all inventory
	// filter has each value as the inventory spells it.
	filter  Filter
	given   []string
	tests   []func(store.StoredControl) bool
	phrases []card.Phrase
}

// newSelector refuses a value that no control has.
func newSelector(c *tools.Context, all inventory, in Filter) (*selector, error) {
	s := &selector{all: all, filter: in}
	if err := s.addFramework(); err != nil {
		return nil, err
	}
	if err := s.addFamily(); err != nil {
		return nil, err
	}
	if err := s.addTopic(c); err != nil {
		return nil, err
	}
	if err := s.addOwner(); err != nil {
		return nil, err
	}
	s.addStatus()

	if err := tools.CheckInverted(in.Not, s.given); err != nil {
		return nil, err
	}
	return s, nil
}

// keep adds the named filter. is and isNot say it, and its opposite.
func (s *selector) keep(name string, test func(store.StoredControl) bool, is, isNot card.Phrase) {
	inverted := slices.Contains(s.filter.Not, name)
	if inverted {
		is = isNot
	}
	s.given = append(s.given, name)
	s.tests = append(s.tests, func(c store.StoredControl) bool { return test(c) != inverted })
	s.phrases = append(s.phrases, is)
}

func (s *selector) keeps(c store.StoredControl) bool {
	return !slices.ContainsFunc(s.tests, func(test func(store.StoredControl) bool) bool { return !test(c) })
}

func (s *selector) addFramework() error {
	typed := s.filter.Framework
	if typed == "" {
		return nil
	}
	known := s.all.frameworks()
	names := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !namesFramework(typed, name) })
	if len(names) == 0 || frameworkKey(typed) == "" {
		return tools.KnownNames("framework", known).Unknown(typed)
	}

	isIn := func(c store.StoredControl) bool { return slices.Contains(names, c.Framework) }
	words := "in " + strings.Join(names, " or ")
	s.keep("framework", isIn, card.Modifier(words), card.Modifier("not "+words))
	return nil
}

func (s *selector) addFamily() error {
	typed := s.filter.Family
	if typed == "" {
		return nil
	}
	prefix := rules.ControlKey(typed) + "-"
	isIn := func(c store.StoredControl) bool {
		return strings.HasPrefix(rules.ShortControlKey(c.ID), prefix) ||
			strings.HasPrefix(rules.ControlKey(c.ID), prefix)
	}
	if !slices.ContainsFunc(s.all, isIn) {
		families := tools.Convert(s.all, func(c store.StoredControl) string { return c.Family() })
		return tools.KnownNames("family", families).Unknown(typed)
	}

	s.filter.Family = strings.ToUpper(typed)
	words := "the family " + s.filter.Family
	s.keep("family", isIn, card.Modifier("in "+words), card.Modifier("outside "+words))
	return nil
}

// addTopic keeps the controls that have every word of the query. It refuses a topic that no control has,
// because "no logging control is a gap" would look like good news.
func (s *selector) addTopic(c *tools.Context) error {
	typed := s.filter.Query
	if typed == "" {
		return nil
	}
	terms := search.NewQuery(typed, stopTerms()).Terms
	hits, err := c.SearchControls(terms, len(s.all))
	if err != nil {
		return err
	}
	onTopic := map[int]bool{}
	for _, hit := range hits {
		if hit.Terms == len(terms) {
			onTopic[hit.Item] = true
		}
	}
	if len(onTopic) == 0 {
		const format = "No control is about “%s”. That does not mean that there is no gap; try fewer or other words."
		return tools.Refuse(tools.NotFound, format, typed).On("query")
	}

	isOnTopic := func(c store.StoredControl) bool { return onTopic[c.Number] }
	words := "about “" + typed + "”"
	s.keep("query", isOnTopic, card.Modifier(words), card.Modifier("not "+words))
	return nil
}

func (s *selector) addOwner() error {
	typed := s.filter.Owner
	if typed == "" {
		return nil
	}
	if rules.Fold(typed) == "none" {
		hasNoOwner := func(c store.StoredControl) bool { return c.Owner == "" }
		s.keep("owner", hasNoOwner, card.Modifier("with no owner"), card.Modifier("with an owner"))
		return nil
	}

	owners := tools.Convert(s.all, func(c store.StoredControl) string { return c.Owner })
	owners = slices.DeleteFunc(owners, func(owner string) bool { return owner == "" })
	isSameOwner := func(a, b tools.Choice) bool { return rules.NameKey(a.ID) == rules.NameKey(b.ID) }
	found, err := tools.KnownNames("owner", owners).FindByName(typed, isSameOwner)
	if err != nil {
		return err
	}
	s.filter.Owner = found[0].ID

	isOwned := func(c store.StoredControl) bool { return isSameOwner(tools.Choice{ID: c.Owner}, found[0]) }
	words := "owned by " + s.filter.Owner
	s.keep("owner", isOwned, card.Modifier(words), card.Modifier("not "+words))
	return nil
}

// statusWords has the words for each status, and for all the others.
var statusWords = map[rules.ControlStatus]struct{ is, isNot string }{
	rules.Implemented:    {"implemented", "not known to be fully implemented"},
	rules.Partial:        {"partly implemented", "implemented, not implemented or not assessed"},
	rules.NotImplemented: {"not implemented at all", "implemented, partly implemented or not assessed"},
	rules.NotAssessed:    {"not assessed", "assessed"},
}

func (s *selector) addStatus() {
	status := s.filter.Status
	if status == "" {
		return
	}
	hasStatus := func(c store.StoredControl) bool { return c.Status == status }
	words := statusWords[status]
	s.keep("status", hasStatus, card.Clause("is", "are", words.is), card.Clause("is", "are", words.isNot))
}
