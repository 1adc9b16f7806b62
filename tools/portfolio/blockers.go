package portfolio

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A BlockerSelector applies a [Filter] to blockers. The filters waiting_on, service, evidence and missing_evidence
// say which blockers to keep, and the rest say in which products.
type BlockerSelector struct {
	// Products has the filters that are about products.
	Products *Selector
	// whole has all the filters, as the result repeats them.
	whole *Selector
	// A blocker must pass all of tests, and one of subjects if there are any.
	tests, subjects []func(rules.Blocker) bool
	phrases         []card.Phrase
	subjectWords    []string
}

// NewBlockerSelector checks in, as [NewSelector] does.
func NewBlockerSelector(c *tools.Context, in Filter) (*BlockerSelector, error) {
	whole, err := NewSelector(c, in)
	if err != nil {
		return nil, err
	}
	s := &BlockerSelector{whole: whole}
	in = whole.filter

	if party := in.WaitingOn; party != "" {
		s.addWaitingOn(party)
	}
	if name := in.Service; name != "" {
		s.addSubject("service", name, func(b rules.Blocker) bool { return b.About == name })
	}
	if name := in.Evidence; name != "" {
		s.addSubject("evidence", evidenceWords(c.Policy, name), func(b rules.Blocker) bool { return isAbout(b, name) })
	}
	if name := in.MissingEvidence; name != "" {
		isUnsent := func(b rules.Blocker) bool { return isAbout(b, name) && slices.Contains(unsentKinds, b.Kind) }
		s.addSubject("missing_evidence", "missing "+evidenceWords(c.Policy, name), isUnsent)
	}

	s.Products, err = NewSelector(c, s.productFilter())
	if err != nil {
		return nil, err
	}
	return s, nil
}

var unsentKinds = []rules.BlockerKind{
	rules.BlockEvidenceMissing,
	rules.BlockEvidenceRejected,
	rules.BlockEvidenceExpired,
}

// isAbout reports whether b is about an evidence type, which may be [Any].
func isAbout(b rules.Blocker, evidenceType string) bool {
	if evidenceType == Any {
		return b.IsEvidence() || b.Kind == rules.BlockNotScanned
	}
	return b.About == evidenceType
}

func (s *BlockerSelector) isInverted(name string) bool {
	return slices.Contains(s.whole.filter.Not, name)
}

func (s *BlockerSelector) addWaitingOn(party rules.Party) {
	inverted := s.isInverted("waiting_on")
	words := waitingOn(party)
	if inverted {
		words = "not " + words
	}
	s.tests = append(s.tests, func(b rules.Blocker) bool { return (b.WaitingOn == party) != inverted })
	s.phrases = append(s.phrases, card.Modifier(words))
}

func (s *BlockerSelector) addSubject(name, words string, isAbout func(rules.Blocker) bool) {
	if s.isInverted(name) {
		s.tests = append(s.tests, func(b rules.Blocker) bool { return !isAbout(b) })
		s.phrases = append(s.phrases, card.Modifier("not about "+words))
		return
	}
	s.subjects = append(s.subjects, isAbout)
	s.subjectWords = append(s.subjectWords, words)
}

// productFilter returns what the choice of blockers leaves to be asked of a product. A subject stays if it comes
// with a state, or with another subject: the product must have both, and a blocker is about only one.
func (s *BlockerSelector) productFilter() Filter {
	in := s.whole.filter
	isSpent := func(name string) bool { return len(s.subjects) == 1 || s.isInverted(name) }

	rest := in.without("waiting_on", "service", "evidence", "missing_evidence")
	rest.WaitingOn = ""
	if isSpent("service") && in.ServiceStatus == "" {
		rest.Service = ""
	}
	if isSpent("evidence") && in.EvidenceStatus == "" {
		rest.Evidence = ""
	}
	if isSpent("missing_evidence") {
		rest.MissingEvidence = ""
	}
	if s.whole.ownsNothing {
		rest.Owner = Me
	}
	return rest
}

func (s *BlockerSelector) keeps(b rules.Blocker) bool {
	for _, test := range s.tests {
		if !test(b) {
			return false
		}
	}
	passes := func(test func(rules.Blocker) bool) bool { return test(b) }
	return len(s.subjects) == 0 || slices.ContainsFunc(s.subjects, passes)
}

// filtered describes a page of the blockers.
func (s *BlockerSelector) filtered(page tools.Paged, undecided int) Filtered {
	phrases := s.phrases
	if len(s.subjectWords) > 0 {
		about := card.Modifier("about " + strings.Join(s.subjectWords, " or "))
		phrases = append([]card.Phrase{about}, phrases...)
	}

	out := s.whole.filtered(page, undecided)
	out.Words = card.Describe(page.Total, phrases)
	if !s.Products.IsEmpty() {
		const many = 2
		out.Words = card.Sentences(out.Words, "in products", card.Describe(many, s.Products.phrases))
	}
	return out
}
