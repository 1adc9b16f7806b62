package mention

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// Query is the arguments of find_mentions.
type Query struct {
	Words []string `json:"words" jsonschema:"A sentence, as spell.Words splits it"`
	// Common words mean something of their own, so they name a product only as part of its name, or if nothing else does.
	Common []string `json:"common,omitempty"`
}

// Mentions are the names in a sentence, in order.
type Mentions struct {
	Mentions []Mention `json:"mentions"`
}

// Kind says what a mention names.
type Kind string

// The kinds of mention.
const (
	OfProduct  Kind = "product"
	OfService  Kind = "service"
	OfEvidence Kind = "evidence"
)

// A Mention is the words from From up to To.
type Mention struct {
	From int  `json:"from"`
	To   int  `json:"to"`
	Kind Kind `json:"kind"`
	// Ref is the id as it was given, of a product or an assessment. It may be nobody's.
	Ref string `json:"ref,omitempty"`
	// Products are those that the words could mean, with how each stands now.
	Products []readiness.Summary `json:"products,omitempty"`
	// Guessed means by part of a name, or by a near miss.
	Guessed bool `json:"guessed,omitempty"`
}

func (f *Finder) All() ([]Mention, error) {
	found := []Mention{}
	for at := 0; at < len(f.Words); {
		floor := 0
		if len(found) > 0 {
			floor = found[len(found)-1].To
		}
		m, err := f.mentionAt(at, floor)
		if err != nil {
			return nil, err
		}
		if at++; m.Kind != "" {
			found, at = append(found, m), m.To
		}
	}
	return found, nil
}

type Finder struct {
	Query
	Call  *tools.Context
	names []productName // loaded on first need
	// lenient lets a common word be a product's whole name, where a name would stand.
	Lenient bool
	// standings holds those looked up so far, by the id that was asked for, since prose names one product again and again.
	Standings map[string]readiness.Summary
}

// standing takes the id of a product or an assessment.
func (f *Finder) standing(id string) (readiness.Summary, error) {
	if known, ok := f.Standings[rules.Fold(id)]; ok {
		return known, nil
	}
	load := f.Call.Product
	if tools.AssessmentID.MatchString(id) {
		load = f.Call.Assessment
	}
	facts, err := load(id)
	if err != nil {
		return readiness.Summary{}, err
	}
	f.Standings[rules.Fold(id)] = readiness.SummaryOf(facts, f.Call.Policy.Evaluate(facts, f.Call.Now))
	return f.Standings[rules.Fold(id)], nil
}

type productName struct {
	id    string
	words []string
}

// mentionAt returns the mention that includes the word at, and starts no earlier than floor. It has no kind if there is none.
func (f *Finder) mentionAt(at, floor int) (Mention, error) {
	if m, err := f.byID(at); m.Kind != "" || err != nil {
		return m, err
	}
	term := f.term(at)
	m, err := f.byName(at, floor)
	if err != nil || term.Kind != "" && term.To >= m.To && (m.Guessed || m.Kind == "") {
		return term, err
	}
	return m, nil
}

var numberedID = regexp.MustCompile(`^(prod|product|asm|assessment) ?#?0*(\d{1,9})$`)

// byID reads "PROD-002", "prod 2" and "asm1", and any other id that a product has.
func (f *Finder) byID(at int) (Mention, error) {
	for to := min(at+3, len(f.Words)); to > at; to-- {
		refs, always := []string{strings.Join(f.Words[at:to], "-")}, false
		if parts := numberedID.FindStringSubmatch(strings.Join(f.Words[at:to], " ")); parts != nil {
			n, _ := strconv.Atoi(parts[2])
			refs, always = append(refs, fmt.Sprintf("%s-%03d", map[byte]string{'p': "PROD", 'a': "ASM"}[parts[1][0]], n)), true
		} else if !strings.ContainsAny(refs[0], "0123456789") || !strings.ContainsFunc(refs[0], func(r rune) bool { return r > '9' }) {
			continue
		}
		m := Mention{From: at, To: to, Kind: OfProduct}
		for _, m.Ref = range refs {
			found, err := f.standing(m.Ref)
			if tools.AssessmentID.MatchString(m.Ref) {
				m.Ref = strings.ToUpper(m.Ref)
			} else if err == nil {
				m.Ref = found.ProductID
			}
			if !errors.Is(err, store.ErrNotFound) {
				m.Products = []readiness.Summary{found}
				return m, err
			}
		}
		if always {
			return m, nil
		}
	}
	return Mention{}, nil
}

// aliases are other names for the default policy's services and evidence types.
var aliases = map[string]string{
	"Penetration Testing":       "pentest,pentests,pentesting,pen test,pen testing,penetration test",
	"API Security Testing":      "api testing,api test,api tests,api security",
	"Firmware Security Testing": "firmware testing,firmware test,firmware tests",
	"AI Security Assessment":    "ai assessment,ai review,ai testing,ai security",
	"architecture_diagram":      "arch diagram,diagram,diagrams,architecture",
	"test_credentials":          "credentials,creds,test creds,test account,test accounts",
	"threat_model":              "threat models",
	"sbom":                      "sboms,bill of materials",
}

// term finds the longest name of a service or an evidence type that starts at at.
func (f *Finder) term(at int) (m Mention) {
	policy := f.Call.Policy
	for kind, names := range map[Kind][]string{OfService: policy.Services(), OfEvidence: policy.EvidenceNames()} {
		for _, name := range names {
			for form := range strings.SplitSeq(name+","+policy.Title(name)+","+aliases[name], ",") {
				if !strings.HasPrefix(strings.ToLower(form), f.Words[at]) {
					continue
				}
				words := spell.Words(form)
				if to := at + len(words); to > max(at, m.To) && to <= len(f.Words) && slices.Equal(f.Words[at:to], words) {
					m = Mention{From: at, To: to, Kind: kind}
				}
			}
		}
	}
	return m
}

// byName finds the products whose names best cover the words around at.
func (f *Finder) byName(at, floor int) (Mention, error) {
	if f.names == nil {
		all, err := f.Call.Listings()
		if err != nil {
			return Mention{}, err
		}
		f.names = tools.Convert(all, func(l store.Listing) productName { return productName{l.ID, spell.Words(l.Name)} })
	}
	var (
		best fit
		ids  []string
	)
	for _, name := range f.names {
		switch fit := f.fit(name.words, at, floor); {
		case fit.score == 0 || fit.score < best.score:
		case fit.score > best.score:
			best, ids = fit, []string{name.id}
		default:
			ids = append(ids, name.id)
		}
	}
	if len(ids) == 0 {
		return Mention{}, nil
	}
	m := Mention{From: best.from, To: best.to, Kind: OfProduct, Guessed: !best.whole}
	for _, id := range ids[:min(len(ids), tools.MaxChoices)] {
		found, err := f.standing(id)
		if err != nil {
			return m, err
		}
		m.Products = append(m.Products, found)
	}
	return m, nil
}

// A fit is how a run of a sentence's words matches a run of a name's.
type fit struct {
	from, to, score int
	whole           bool
}

func (f *Finder) fit(name []string, at, floor int) (best fit) {
	if f.runsTogether(name, f.Words[at]) {
		return fit{from: at, to: at + 1, score: 3, whole: true}
	}
	for start := range name {
		if name[start][0] != f.Words[at][0] {
			continue
		}
		run, next, telling, exact := fit{from: at, to: at}, start, false, true
		for ; next < len(name) && run.to < len(f.Words); next++ {
			used, same := f.match(name[next], run.to)
			if used == 0 {
				break
			}
			telling = telling || used > 1 || f.isTelling(f.Words[run.to])
			run.to, run.score, exact = run.to+used, run.score+2*used, exact && same
			if !same {
				run.score--
			}
		}
		if telling {
			n := commonEnding(f.Words[min(floor, at):at], name[:start])
			start, run.from, run.score = start-n, run.from-n, run.score+2*n
		}
		if run.whole = exact && start == 0 && next == len(name); run.whole {
			run.score++
		}
		if (telling || run.whole && (len(name) > 1 || f.standsAsName(at))) && run.score > best.score {
			best = run
		}
	}
	return best
}

// runsTogether reports whether word is a name of several words without its spaces.
func (f *Finder) runsTogether(name []string, word string) bool {
	return len(name) > 1 && strings.HasPrefix(word, name[0]) && f.isTelling(word) &&
		rules.NameKey(word) == rules.NameKey(strings.Join(name, " "))
}

func (f *Finder) standsAsName(at int) bool {
	return f.Lenient && at > 0 && slices.Contains([]string{"of", "for", "is", "does", "on", "about", "owns", "blocking", "review"}, f.Words[at-1])
}

// commonEnding counts the last words that a and b share.
func commonEnding(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func (f *Finder) isTelling(word string) bool {
	return len(word) > 2 && !slices.Contains(f.Common, word) && strings.Trim(word, "0123456789.") != ""
}

// match reports how many of the sentence's words, from at, spell a word of a name, and whether exactly.
func (f *Finder) match(word string, at int) (used int, same bool) {
	switch typed := f.Words[at]; {
	case typed == word, typed == word+"s" && f.isTelling(typed):
		return 1, true
	case at+1 < len(f.Words) && typed+f.Words[at+1] == word:
		return 2, true
	case typed[:len(typed)-1] == word[:len(word)-1]: // "planned" is a word of its own, not a slip for "planner"
		return 0, false
	case f.isTelling(typed) && spell.IsTypo(typed, word):
		return 1, false
	default:
		return 0, false
	}
}
