package agent

import (
	"context"
	"regexp"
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
		excluded := i > 0 && (endsClause && tokens[i-1].word == "not" || isException(tokens[:i]))
		if tok.subject != nil && !excluded && !slices.ContainsFunc(all, func(s subject) bool { return s.ref() == tok.subject.ref() }) {
			all = append(all, *tok.subject)
		}
	}
	return all
}

// isException reports whether words end in "all but", "except" or the like.
func isException(before []token) bool {
	return slices.ContainsFunc(exceptions, func(c cue) bool { return begins(c.stems, before[max(0, len(before)-len(c.stems)):]) })
}

// doubtful reports whether a name stands beside a word that may make it the name of something else,
// as in "the payment gateway", "CloudSync Lite" or another version.
func (t *turn) doubtful(tokens []token) bool {
	foreign := func(i, clause int) bool {
		return i >= 0 && i < len(tokens) && tokens[i].clause == clause && !t.catalog.knows(tokens[i])
	}
	for i, tok := range tokens {
		s := tok.subject
		if s == nil || len(s.Products) != 1 {
			continue
		}
		if next := i + 1; foreign(next, tok.clause) && versionLike.MatchString(tokens[next].word) {
			return true
		}
		if !s.Guessed {
			continue
		}
		name, typed := spell.Words(s.Products[0].ProductName), strings.Fields(s.typed)
		lacksStart := slices.Contains(name[1:], typed[0])
		lacksEnd := len(typed) < len(name) && typed[len(typed)-1] != name[len(name)-1]
		if foreign(i-1, tok.clause) && (tokens[i-1].capitalised || lacksStart && i > 1 && beforeNouns[tokens[i-2].stem]) {
			return true
		}
		if foreign(i+1, tok.clause) && (tokens[i+1].capitalised || lacksEnd && !t.catalog.examples().has(tokens[i+1].stem)) {
			return true
		}
	}
	return false
}

var versionLike = regexp.MustCompile(`^v?\d+(\.\d+)+$|^v\d+$`)
