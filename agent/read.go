package agent

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/mention"
)

// A subject is a product or an assessment that a question names.
type subject struct {
	mention.Mention
	typed string
}

// ref is what to pass to a tool. It is empty while the name could mean several products.
func (s subject) ref() string {
	if s.Ref == "" && len(s.Products) == 1 {
		return s.Products[0].ProductID
	}
	return s.Ref
}

// boundary stands between the texts of one look-up. No name has it, so none reaches across.
const boundary = "|"

// readNames splits each text, and makes one token of each name in it. It takes one look-up, however many texts there are.
func (t *turn) readNames(ctx context.Context, texts ...string) ([]sentence, error) {
	sentences, starts := make([]sentence, len(texts)), make([]int, len(texts))
	query := mention.Query{Words: []string{}}
	for n, text := range texts {
		if n > 0 {
			query.Words = append(query.Words, boundary)
		}
		sentences[n], starts[n] = split(text), len(query.Words)
		for i, tok := range sentences[n].tokens {
			word := fmt.Sprintf("%.*s", tools.MaxLine, tok.word)
			sentences[n].tokens[i].word, query.Words = word, append(query.Words, word)
			if t.catalog.vocabulary[tok.stem] {
				query.Common = append(query.Common, word)
			}
		}
	}
	found, err := tools.Value[mention.Mentions](t.agent.gate.Call(tools.WithCaller(ctx, t.asker), card.NewRequest("find_mentions", query)))
	for _, m := range slices.Backward(found.Mentions) {
		after, _ := slices.BinarySearch(starts, m.From+1)
		s := &sentences[after-1]
		from, to := m.From-starts[after-1], min(m.To-starts[after-1], len(s.tokens))
		name := token{stem: "{" + string(m.Kind) + "}", word: strings.Join(query.Words[m.From:m.To], " "), clause: s.tokens[from].clause}
		if m.Kind == mention.OfProduct {
			name.subject = &subject{m, name.word}
			if len(m.Products) == 1 && to < len(s.tokens) && strings.TrimPrefix(s.tokens[to].word, "v") == m.Products[0].Version {
				to++
			}
		}
		s.tokens = slices.Replace(s.tokens, from, to, name)
	}
	return sentences, err
}

// read is [turn.readNames] for the question, and also mends slips in the words that the planner knows.
func (t *turn) read(ctx context.Context, text string) (sentence, error) {
	sentences, err := t.readNames(ctx, text)
	s := sentences[0]
	for i, tok := range s.tokens {
		if t.catalog.knows(tok) {
			continue
		}
		if j := slices.IndexFunc(t.catalog.spellings, func(word string) bool { return len(word) > 5 && spell.IsTypo(tok.word, word) }); j >= 0 {
			s.tokens[i].stem = stem(t.catalog.spellings[j])
		}
	}
	return s, err
}

func (c *catalog) knows(tok token) bool {
	return c.vocabulary[tok.stem] || strings.HasPrefix(tok.stem, "{")
}

// hasStrangeName reports whether tokens have a name that the planner does not know.
func (c *catalog) hasStrangeName(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(tok token) bool { return tok.capitalised && !c.knows(tok) })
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
