package agent

import "slices"

// An intent is what kind of thing a person has said.
type intent int

const (
	// other is small talk, a statement, or a question that no tool answers.
	other intent = iota
	reading
	writing
	approving
)

// intentOf tells a question from a request or a remark, by how its clauses begin.
func (c *catalog) intentOf(s sentence) intent {
	asks := false
	for _, part := range clauses(s.tokens) {
		marked := s.questions[part[0].clause]
		switch verb := c.imperative(part, marked); {
		case anyBegins(c.approveCues, verb):
			return approving
		case anyBegins(c.writeCues, verb):
			return writing
		}
		asks = asks || c.isRequest(s, part)
	}
	switch {
	case anyIn(musing, s.tokens), !hasAny(s.tokens, wordSet{"{product}": true}) && anyIn(general, s.tokens):
		return other
	case asks || c.isTerse(s.tokens):
		return reading
	default:
		return other
	}
}

// imperative returns a clause from its verb on, if it could be an order.
func (c *catalog) imperative(clause []token, marked bool) []token {
	rest := skip(clause, courtesy)
	lead := clause[:len(clause)-len(rest)]
	startsRest := func(phrase cue) bool { return phrase.isFixedPhrase() && begins(phrase.stems, rest) }
	switch {
	case len(rest) == 0, !isBareWord(rest[0]), len(rest) == 2 && rest[1].word == "off": // "between us and sign-off"
		return nil
	case marked && len(lead) > 0 && !hasAny(lead, addressing): // "can we start?" asks, and "can you start?" requests
		return nil
	case slices.ContainsFunc(c.readCues[rest[0].stem], startsRest): // "update on Billing"
		return nil
	default:
		return rest
	}
}

// forbids reports whether the sentence has verbs of change, and each is forbidden, as in "do not cancel it".
// After a statement, as in "it is on 2.1 now, do not change the owners", that is only a caveat.
func (c *catalog) forbids(s sentence) bool {
	negated := false
	for _, part := range clauses(s.tokens) {
		switch verb := c.firstChange(part); {
		case verb >= 0 && isProhibition(part[:verb]) && !hasAny(part[verb:], contrasting):
			negated = true
		case verb >= 0, !negated && !s.asks(part) && len(skip(part, courtesy)) > 0:
			return false
		}
	}
	return negated
}

func isProhibition(beforeVerb []token) bool {
	return anyIn(negating, beforeVerb) && len(skip(beforeVerb, forbidding)) == 0
}

func (s sentence) asks(clause []token) bool { return s.questions[clause[0].clause] || isAsking(clause) }

// firstChange finds the first word that could begin a request for a change, or returns -1.
func (c *catalog) firstChange(clause []token) int {
	for i, tok := range clause {
		if isBareWord(tok) && anyBegins(c.writeCues, clause[i:]) {
			return i
		}
	}
	return -1
}

// isBareWord reports whether a word has no ending: "submit" may be an order, and "submitted" is not.
func isBareWord(tok token) bool { return tok.word == tok.stem || tok.word == tok.stem+"e" }

func isAsking(clause []token) bool {
	opening := skip(clause, openers)
	isDoNot := len(opening) > 1 && opening[0].word == "do" && opening[1].word == "not"
	opensAsQuestion := len(opening) > 0 && asking[opening[0].stem] && !isDoNot
	return opensAsQuestion || hasAny(clause, enquiring) || anyIn(inverted, clause)
}

// isRequest reports whether one clause of a question asks for something, in so many words or by merely naming it.
func (c *catalog) isRequest(s sentence, clause []token) bool {
	ranked := c.rankReads(clause)
	hasSureCue := len(ranked) > 0 && ranked[0].score >= sure
	return s.asks(clause) || len(clause) <= terse && !hasAny(clause, stating) && hasSureCue
}

// isTerse reports whether tokens are a few words and no statement, as in "due dates for Billing".
func (c *catalog) isTerse(tokens []token) bool {
	ranked := c.rankReads(tokens)
	allKnown := !slices.ContainsFunc(tokens, func(tok token) bool { return !c.knows(tok) })
	return len(tokens) <= terse && !hasAny(tokens, stating) && (allKnown || len(ranked) > 0 && ranked[0].score >= sure)
}

func hasAny(tokens []token, set wordSet) bool {
	return slices.ContainsFunc(tokens, func(tok token) bool { return set[tok.stem] })
}
