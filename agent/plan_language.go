package agent

import (
	"regexp"
	"slices"
	"strings"

	"prodsec/rules/spell"
)

// What the planner knows of English. What it knows of the tools comes from their cues.
var (
	// filler never changes what a question asks.
	filler = stems(`a about actually again ago all already also am an and any anybody anyone anything are as at
		back basic be been being both but by ca can check cheers compare confirm correct could current currently
		date day days did do does down dump each either else even ever every exactly few find first folks for from
		full get give go good got guys had has have he hello her hey hi him his how i id if im in into is it its
		just know let like list ll look m many me more morning much my no not now of off ok okay on one ones only
		open or other our out over please pls plz product pull q question quick quickly quite re real really right s
		same say second security see she should show side so some someone something sorry still team tell thank
		thanks that the their them then there these they this those though through thx til till to today too ty u
		until up us ve versus view vs want was we week were what whats when where whether which who whole whos why
		will with wo would y n yes yet you your oh btw item things stuff long oldest newest next last currently
		moment here there available exist after between assessment review testing`)

	// A clause that starts with one of these asks something.
	asking = stems(`any anyone anything are can check compare could did do does dump give has have how is list
		pull remind show summarise summarize tell was were what whats when where whether which wich who whom whos
		whose why need want wondering curious`)

	// One of these asks something wherever it stands.
	enquiring = stems("please pls plz what whats which who how why whether where want asking asks wondering")
	inverted  = phrases(`is it, are they, do we, does it, has it, have we, will {product}, will we, since when,
		i need, i hope, gimme, can i`)
	// openers may come before the first word that counts, and stating words make a few words a statement.
	openers    = stems("and also then so ok oh hey hi but i we just please pls")
	stating    = stems("i we ll is are will was has have had got no thanks thank thx ty")
	addressing = stems("you u please pls")

	// courtesy may come before the verb of a request.
	courtesy = stems(`actually ahead also and ca can could do dont go hey hi i just kindly let lets like never
		no not now oh ok okay please pls plz s so then to u us wait want we will would you d`)
	// joining words add nothing to an order.
	joining = stems("a an the to for of on as in with that is has it its new fresh thanks thx")
	// A clause forbids its verb if all that comes before it is forbidding, and some of that is negating.
	negating   = phrases("not, dont, never, no need")
	forbidding = stems(`no not dont never do ever need to please pls plz you u and but so just ok oh actually
		also now whatever`)
	// After such a verb, one of these means that some change is wanted, as in "do not change anything else".
	contrasting = stems("else other just instead")

	// musing marks a question about what is not so, or about things in general. No tool answers those.
	musing = phrases(`hypothetically, suppose, imagine, what if, if we ever, would happen, in theory, one day,
		thinking about, thinking of, we might, we may, someday, never to`)
	general = phrases(`in general, stand for, difference between, mean, how does ... work, how do i, how to,
		how would, go about, what is a, what is an, what a, what an, what is {service}, what is {evidence}, define,
		allowed to`)

	// A name after one of these is not what is asked about. With a bygone, neither is the present.
	exceptions  = phrases("all but, everything but, except, besides, excluding, other than, apart from")
	bygones     = phrases("was ... ready, were ... ready, last week, ago")
	beforeNouns = stems("the our is for on of about")
	beforeNames = stems("the for on of")

	// pronouns point back to the product of the last answer, and elliptic phrases to its tool.
	pronouns = stems("it its one they their them same")
	elliptic = phrases("and, what about, how about, same for, now, also, ok")
)

type wordSet map[string]bool

func stems(text string) wordSet {
	set := wordSet{}
	for _, word := range strings.Fields(text) {
		set[stem(word)] = true
	}
	return set
}

// stemsOf is [stems] for text with punctuation.
func stemsOf(text string) wordSet { return stems(strings.Join(spell.Words(text), " ")) }

// hasAll reports whether text has words, and all are in the set.
func (set wordSet) hasAll(text string) bool {
	words := spell.Words(text)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !set[stem(word)] })
}

func (set wordSet) hasSome(text string) bool {
	return slices.ContainsFunc(spell.Words(text), func(word string) bool { return set[stem(word)] })
}

// stem drops a word's ending, so that "blocks", "blocked" and "blocking" are one. Short words are left whole,
// and so are the few whose ending changes their sense.
//
// It is not [spell.Stem], because with Snowball the planner gets fewer of the held-out questions right.
func stem(word string) string {
	if slices.Contains([]string{"products", "assessments", "reviews", "staging"}, word) {
		return word
	}
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) > 2 && !strings.HasSuffix(word, "ss") {
			return root
		}
	}
	return word
}

// A token is a word, or a name that stands as one.
type token struct {
	// stem is "{product}", "{service}" or "{evidence}" for a name.
	stem   string
	word   string
	clause int
	// subject is set on a product's name.
	subject *subject
	// capitalised is a word that is not the first of its clause, and so may be a name.
	capitalised bool
}

// isName reports whether the token names a product, a service or a type of evidence.
func (tok token) isName() bool { return strings.HasPrefix(tok.stem, "{") }

// A sentence is a question, split into tokens and clauses.
type sentence struct {
	tokens []token
	// questions holds the clauses that end in a question mark.
	questions map[int]bool
}

var (
	clauseBreak = regexp.MustCompile(`[.!]+(\s|$)|[?;\n—\p{So}]+|[,:]\s|\s-\s`)
	emojiName   = regexp.MustCompile(`:[a-z_+-]+:`)
	linkTail    = regexp.MustCompile(`://\S+`)
	capital     = regexp.MustCompile(`\s\p{Lu}\p{Ll}+`)
)

func split(text string) sentence {
	s := sentence{questions: map[int]bool{}}
	text = emojiName.ReplaceAllString(linkTail.ReplaceAllString(text, " "), "\n") // an emoji ends a clause
	ends := append(clauseBreak.FindAllStringIndex(text, -1), []int{len(text), len(text)})
	start := 0
	for clause, end := range ends {
		part := strings.TrimSpace(text[start:end[0]])
		names := spell.Words(strings.Join(capital.FindAllString(part, -1), ""))
		for _, word := range spell.Words(part) {
			s.tokens = append(s.tokens, token{
				stem:        stem(word),
				word:        word,
				clause:      clause,
				capitalised: slices.Contains(names, word),
			})
		}
		s.questions[clause] = strings.Contains(text[end[0]:end[1]], "?")
		start = end[1]
	}
	return s
}

// clauses cuts tokens at punctuation, before "please", and at a conjunction that does not join two names.
func clauses(tokens []token) (all [][]token) {
	start := 0
	for i := 1; i <= len(tokens); i++ {
		if i == len(tokens) || tokens[i].clause != tokens[i-1].clause || startsClause(tokens[i:]) {
			all = append(all, tokens[start:i])
			start = i
		}
	}
	return all
}

func startsClause(rest []token) bool {
	switch rest[0].word {
	case "pls", "please", "plz", "so", "but":
		return len(rest) > 2
	case "and", "plus":
	default:
		return false
	}
	rest = skip(rest[1:], beforeNames)
	return len(rest) > 0 && !rest[0].isName()
}

// skip drops leading tokens that are in set.
func skip(tokens []token, set wordSet) []token {
	for len(tokens) > 0 && set[tokens[0].stem] {
		tokens = tokens[1:]
	}
	return tokens
}
