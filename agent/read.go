package agent

import (
	"context"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/assessment"
)

// A subject is a product or an assessment that a question names.
type subject struct {
	assessment.Mention
	typed string
}

// ref is what to pass to a tool. It is empty while the name could mean several products.
func (s subject) ref() string {
	if s.Ref == "" && len(s.Products) == 1 {
		return s.Products[0].ProductID
	}
	return s.Ref
}

// read splits text, makes one token of each name in it, and mends slips in the words that the planner knows.
func (t *turn) read(ctx context.Context, text string) (sentence, error) {
	s := split(text)
	query := assessment.MentionQuery{Words: []string{}}
	for i, tok := range s.tokens {
		s.tokens[i].word = string([]rune(tok.word)[:min(len([]rune(tok.word)), tools.MaxLine)])
		query.Words = append(query.Words, s.tokens[i].word)
		if t.catalog.vocabulary[tok.stem] {
			query.Common = append(query.Common, tok.word)
		}
	}
	found, err := tools.Invoke[assessment.Mentions](tools.WithCaller(ctx, t.asker), t.agent.gate, assessment.FindMentions, query)
	for _, m := range slices.Backward(found.Mentions) {
		name := token{stem: "{" + string(m.Kind) + "}", word: strings.Join(query.Words[m.From:m.To], " "), clause: s.tokens[m.From].clause}
		if m.Kind == assessment.OfProduct {
			name.subject = &subject{m, name.word}
			if len(m.Products) == 1 && m.To < len(s.tokens) && strings.TrimPrefix(s.tokens[m.To].word, "v") == m.Products[0].Version {
				m.To++
			}
		}
		s.tokens = slices.Replace(s.tokens, m.From, m.To, name)
	}
	for i, tok := range s.tokens {
		if t.catalog.knows(tok) {
			continue
		}
		if j := slices.IndexFunc(t.catalog.spellings, func(word string) bool { return len(word) > 5 && spell.IsSlip(tok.word, word) }); j >= 0 {
			s.tokens[i].stem = stem(t.catalog.spellings[j])
		}
	}
	return s, err
}

func (c *catalog) knows(tok token) bool {
	return c.vocabulary[tok.stem] || strings.HasPrefix(tok.stem, "{")
}

// subjectsIn lists the products that tokens name, less any that is set aside, as in "the gateway, not CloudSync".
func subjectsIn(tokens []token) (all []subject) {
	for i, tok := range tokens {
		endsClause := i == len(tokens)-1 || tokens[i+1].clause != tok.clause
		excluded := endsClause && i > 0 && tokens[i-1].word == "not"
		if tok.subject != nil && !excluded && !slices.ContainsFunc(all, func(s subject) bool { return s.ref() == tok.subject.ref() }) {
			all = append(all, *tok.subject)
		}
	}
	return all
}

// doubtful reports whether a guessed name stands beside a word that may be the rest of some other name.
func (t *turn) doubtful(tokens []token) bool {
	for i, tok := range tokens {
		foreign := func(near token) bool {
			return near.clause == tok.clause && !t.catalog.knows(near) && (near.capitalised || strings.Trim(near.word, "v0123456789.") == "")
		}
		if tok.subject != nil && tok.subject.Ref == "" && slices.ContainsFunc(tokens[max(0, i-1):min(len(tokens), i+2)], foreign) {
			return true
		}
	}
	return false
}
