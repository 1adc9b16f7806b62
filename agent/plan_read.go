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

func hasRef(subjects []subject, ref string) bool {
	return slices.ContainsFunc(subjects, func(s subject) bool { return s.ref() == ref })
}

// boundary stands between the texts of one look-up. No name has it, so none reaches across.
const boundary = "|"

// readNames splits each text, and makes one token of each name in it.
// It takes one look-up, however many texts there are.
func (t *turn) readNames(ctx context.Context, texts ...string) ([]sentence, error) {
	sentences := make([]sentence, len(texts))
	starts := make([]int, len(texts))
	query := mention.Query{Words: []string{}}
	for n, text := range texts {
		if n > 0 {
			query.Words = append(query.Words, boundary)
		}
		sentences[n] = split(text)
		starts[n] = len(query.Words)
		for i, tok := range sentences[n].tokens {
			word := fmt.Sprintf("%.*s", tools.MaxLine, tok.word)
			sentences[n].tokens[i].word = word
			query.Words = append(query.Words, word)
			if t.catalog.vocabulary[tok.stem] {
				query.Common = append(query.Common, word)
			}
		}
	}

	call := t.agent.gate.Call(tools.WithCaller(ctx, t.asker), card.NewRequest(t.toolFor(tools.FindsNames), query))
	found, err := tools.Value[mention.Mentions](call)
	if err != nil {
		return nil, fmt.Errorf("look up names: %w", err)
	}

	for _, m := range slices.Backward(found.Mentions) {
		after, _ := slices.BinarySearch(starts, m.From+1)
		typed := strings.Join(query.Words[m.From:m.To], " ")
		sentences[after-1].replaceName(m, typed, starts[after-1])
	}
	return sentences, nil
}

// replaceName makes one token of a name's words, and of a product's version after them.
// start is the position of the sentence's first word in the look-up.
func (s *sentence) replaceName(m mention.Mention, typed string, start int) {
	from := m.From - start
	to := min(m.To-start, len(s.tokens))
	name := token{stem: "{" + string(m.Kind) + "}", word: typed, clause: s.tokens[from].clause}
	if m.Kind == mention.OfProduct {
		name.subject = &subject{m, typed}
		mayHaveVersion := len(m.Products) == 1 && to < len(s.tokens)
		if mayHaveVersion && strings.TrimPrefix(s.tokens[to].word, "v") == m.Products[0].Version {
			to++
		}
	}
	s.tokens = slices.Replace(s.tokens, from, to, name)
}

// read is [turn.readNames] for the question. It also fixes typos in the words that the planner knows.
func (t *turn) read(ctx context.Context, text string) (sentence, error) {
	sentences, err := t.readNames(ctx, text)
	if err != nil {
		return sentence{}, err
	}

	s := sentences[0]
	for i, tok := range s.tokens {
		if t.catalog.knows(tok) {
			continue
		}
		isMeant := func(word string) bool { return len(word) > 5 && spell.IsTypo(tok.word, word) }
		if j := slices.IndexFunc(t.catalog.spellings, isMeant); j >= 0 {
			s.tokens[i].stem = stem(t.catalog.spellings[j])
		}
	}
	return s, nil
}

func (c *catalog) knows(tok token) bool {
	return c.vocabulary[tok.stem] || tok.isName()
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
		if tok.subject != nil && !excluded && !hasRef(all, tok.subject.ref()) {
			all = append(all, *tok.subject)
		}
	}
	return all
}

// isException reports whether words end in "all but", "except" or the like.
func isException(before []token) bool {
	return slices.ContainsFunc(exceptions, func(c cue) bool {
		start := max(0, len(before)-len(c.stems))
		return begins(c.stems, before[start:])
	})
}

// doubtful reports whether a name stands beside a word that may make it the name of something else,
// as in "the payment gateway", "CloudSync Lite" or another version.
func (t *turn) doubtful(tokens []token) bool {
	for i, tok := range tokens {
		if tok.subject != nil && len(tok.subject.Products) == 1 && t.isDoubtfulName(tokens, i) {
			return true
		}
	}
	return false
}

func (t *turn) isDoubtfulName(tokens []token, i int) bool {
	isUnknown := func(j int) bool {
		return j >= 0 && j < len(tokens) && tokens[j].clause == tokens[i].clause && !t.catalog.knows(tokens[j])
	}
	if isUnknown(i+1) && versionLike.MatchString(tokens[i+1].word) {
		return true
	}
	s := tokens[i].subject
	if !s.Guessed {
		return false
	}

	name := spell.Words(s.Products[0].ProductName)
	typed := strings.Fields(s.typed)
	lacksStart := slices.Contains(name[1:], typed[0])
	lacksEnd := len(typed) < len(name) && typed[len(typed)-1] != name[len(name)-1]
	if isUnknown(i-1) && (tokens[i-1].capitalised || lacksStart && i > 1 && beforeNouns[tokens[i-2].stem]) {
		return true
	}
	return isUnknown(i+1) && (tokens[i+1].capitalised || lacksEnd && !t.catalog.examples().has(tokens[i+1].stem))
}

var versionLike = regexp.MustCompile(`^v?\d+(\.\d+)+$|^v\d+$`)
