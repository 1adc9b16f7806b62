package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/strictyaml"
)

var identifier = lazyregexp.New(`^[a-z][a-z0-9_]{0,59}$`)

// A builder turns decoded files into a policy, and records the faults that it finds.
type builder struct {
	strictyaml.Faults
	read  Reader
	parts []*part // each after those that it includes
	// incomplete means that some file could not be read at all.
	incomplete bool

	policy        *Policy
	part          *part                  // the one being read
	declared      map[string]declaration // by kind and name
	conditions    map[string]Condition   // by name
	named         []namedCondition       // those in force, in the order in which they were first declared
	spelling      map[string]string      // each service as first written, by folded name
	conditionSize int                    // the parts of all conditions so far
}

// A declaration is where something was declared, and a digest of what it was declared to be.
type declaration struct {
	file    string
	line    int
	meaning string
}

func newBuilder(e edition, read Reader) *builder {
	return &builder{
		read:       read,
		declared:   map[string]declaration{},
		conditions: map[string]Condition{},
		spelling:   map[string]string{},
		policy: &Policy{
			Questions:        BuiltInQuestions(),
			EvidenceTypes:    slices.Clone(builtInEvidence),
			checks:           map[string][]Check{},
			AskedWhen:        map[string]Condition{},
			Controls:         map[string][]string{},
			StalledAfter:     defaultStalledDays * Day,
			ReviewWithinDays: defaultReviewDays,
			MaxWaiver:        defaultWaiverDays * Day,
			Findings:         e.defaultFindings(),
			Tests:            defaultTestRule(),
			edition:          e,
			carryDays:        map[string]int{},
			signals:          map[string]ownSignals{},
		},
	}
}

func (b *builder) build() {
	b.forEachFile(b.addSettings)
	b.forEachFile(b.addQuestions)
	b.forEachFile(b.addEvidenceTypes)
	b.forEachFile(b.addConditions)
	b.rebuildConditions()
	b.forEachFile(b.addAskedWhen)
	b.forEachFile(b.addBaseEvidence)
	b.forEachFile(b.addRules)
	b.forEachFile(b.addControls)
	b.checkWhole()

	b.policy.places = b.declared
	b.policy.signalsDigest = b.policy.digestOfSignals()
	b.policy.Digest = b.policy.digestOfMeaning()
}

// forEachFile runs one step on every file before the next step starts,
// so that a file can use what any other file declares.
func (b *builder) forEachFile(step func()) {
	for _, file := range b.parts {
		b.part = file
		b.File = file.name
		step()
	}
}

// checkWhole looks for the faults that belong to no single line.
func (b *builder) checkWhole() {
	p := b.policy
	for _, name := range p.EvidenceNames() {
		if b.spelling[name] == name {
			b.Addf(0, "%s is both a service and an evidence type, so one waiver would excuse both; rename one", name)
		}
	}
	if len(p.Questions) > maxQuestions {
		b.Addf(0, "the policy has %d questions, and a form can hold %d", len(p.Questions), maxQuestions)
	}

	requiresSomething := slices.ContainsFunc(p.Rules, func(r Rule) bool { return !r.Advisory })
	if !requiresSomething && b.Err() == nil {
		b.Addf(0, "the policy requires nothing, so every product would be READY; add base_evidence or a rule")
	}
}

func (p *Policy) digestOfMeaning() string {
	meaning := []any{
		p.Questions,
		p.AskedWhen,
		p.EvidenceTypes,
		p.Rules,
		p.StalledAfter,
		p.MaxWaiver,
		p.Findings,
		p.Notices,
	}
	if len(p.Controls) > 0 { // a stored policy without them must keep its digest
		meaning = append(meaning, p.Controls)
	}
	if digest(p.Tests) != digest(defaultTestRule()) { // likewise
		meaning = append(meaning, p.Tests)
	}
	if len(p.checks) > 0 { // likewise
		meaning = append(meaning, p.checks)
	}
	if len(p.carryDays) > 0 { // likewise
		meaning = append(meaning, p.carryDays)
	}
	if p.ReviewWithinDays != defaultReviewDays { // likewise
		meaning = append(meaning, p.ReviewWithinDays)
	}
	if len(p.signals) > 0 { // likewise
		meaning = append(meaning, p.signals)
	}
	return digest(meaning...)[:12]
}

func digest(values ...any) string {
	text, _ := json.Marshal(values) // plain data always encodes
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func keyOf(kind, name string) string { return strings.TrimSpace(kind + " " + Fold(name)) }

// declare records a declaration, and reports whether it takes effect. A file may replace what it includes,
// and two files may declare the same thing in the same way. Any other repeat is a fault.
func (b *builder) declare(kind, name string, line int, meaning any) bool {
	key := keyOf(kind, name)
	here := declaration{file: b.File, line: line, meaning: digest(meaning)}
	first, repeated := b.declared[key]
	switch {
	case !repeated:
	case first.file == b.File:
		b.Addf(line, "%s %s is already used on line %d; rename or remove one of them", kind, name, first.line)
		return false
	case b.part.includes[first.file]:
		if kind == ruleKind && first.meaning != here.meaning {
			text := fmt.Sprintf("this replaces the rule %s of %s", name, first.file)
			b.policy.replaced = append(b.policy.replaced, strictyaml.Fault{File: b.File, Line: line, Text: text})
		}
	case first.meaning != here.meaning:
		subject := strings.TrimSpace(kind + " " + name)
		b.Addf(line, "%s is given otherwise in %s, line %d; remove one of them", subject, first.file, first.line)
		return false
	}

	b.declared[key] = here
	return true
}

// upsert replaces the first item of list for which same is true. If there is none, it appends.
func upsert[T any](list []T, item T, same func(T) bool) []T {
	if i := slices.IndexFunc(list, same); i >= 0 {
		list[i] = item
		return list
	}
	return append(list, item)
}

func (b *builder) checkIdentifier(kind, name string, line int) {
	if !identifier.MatchString(name) {
		b.Addf(line, "%s %q must be lower-case letters, digits and underscores, as in data_flow_2", kind, name)
	}
}

// answer returns the empty answer if the given one is not valid.
func (b *builder) answer(q Question, key string, given word) Answer {
	answer, err := q.Parse(given.Value)
	if err != nil {
		b.Addf(given.Line, "%s cannot be %q; it must be %v", key, given.Value, err)
	}
	return answer
}

func (b *builder) yesOrNo(key string, given word, fallback bool) bool {
	if given.Line == 0 {
		return fallback
	}
	return b.answer(Question{}, key, given) == Yes
}

// oneOf returns the choice that is given, or an empty string if the key is left out.
func (b *builder) oneOf(key string, given word, choices ...string) string {
	if given.Line == 0 {
		return ""
	}
	return string(b.answer(Question{Type: Choice, Choices: choices}, key, given))
}
