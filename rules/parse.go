package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

const (
	defaultStalledDays = 14
	defaultWaiverDays  = 180
	maxDays            = 36500
	maxServiceName     = 60
)

type (
	word   = strictyaml.Located[string]
	number = strictyaml.Located[int]
)

type policyFile struct {
	Questions []strictyaml.Located[struct {
		Field string `yaml:"field"`
		Text  string `yaml:"text"`
	}] `yaml:"questions"`
	EvidenceTypes []strictyaml.Located[struct {
		Name      string `yaml:"name"`
		Title     string `yaml:"title"`
		How       string `yaml:"how"`
		ValidDays number `yaml:"valid_days"`
	}] `yaml:"evidence_types"`
	ScopingRules     []strictyaml.Located[ruleEntry] `yaml:"scoping_rules"`
	BaseEvidence     []word                          `yaml:"base_evidence"`
	EvidenceRules    []strictyaml.Located[ruleEntry] `yaml:"evidence_rules"`
	StalledAfterDays number                          `yaml:"stalled_after_days"`
	MaxWaiverDays    number                          `yaml:"max_waiver_days"`
	Findings         struct {
		Block       strictyaml.Located[[]word] `yaml:"block"`
		RequireScan word                       `yaml:"require_scan"`
	} `yaml:"findings"`
}

type ruleEntry struct {
	ID          word   `yaml:"id"`
	Description string `yaml:"description"`
	Condition   struct {
		Field  word `yaml:"field"`
		Equals word `yaml:"equals"`
	} `yaml:"condition"`
	Services []word `yaml:"services"`
	Evidence []word `yaml:"evidence"`
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]{0,59}$`)

// ParsePolicy reads a policy file. The error lists every fault, each with the
// given file name and its line.
func ParsePolicy(name string, text []byte) (*Policy, error) {
	b := builder{
		Faults:   strictyaml.Faults{File: name},
		policy:   &Policy{Text: text, Questions: slices.Clone(builtInQuestions), EvidenceTypes: slices.Clone(builtInEvidence)},
		declared: map[string]int{},
		spelling: map[string]string{},
	}
	if b.Decode(text, &b.file); b.Err() == nil {
		b.build()
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	p := b.policy
	p.Digest = digest(p.Questions, p.EvidenceTypes, p.Rules, p.StalledAfter, p.MaxWaiver, p.Findings)[:12]
	return p, nil
}

func digest(values ...any) string {
	text, _ := json.Marshal(values) // they are plain data, which always encodes
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// A builder turns a decoded file into a policy, noting faults as it goes.
type builder struct {
	strictyaml.Faults
	file     policyFile
	policy   *Policy
	declared map[string]int    // line by kind and name
	spelling map[string]string // each service as first written, by folded name
}

func (b *builder) build() {
	b.policy.StalledAfter = time.Duration(b.days(b.file.StalledAfterDays, defaultStalledDays)) * Day
	b.policy.MaxWaiver = time.Duration(b.days(b.file.MaxWaiverDays, defaultWaiverDays)) * Day
	b.addFindingRule()
	b.addQuestions()
	b.addEvidenceTypes()
	if base := b.evidence(b.file.BaseEvidence); len(base) > 0 {
		b.declare("rule id", BaseRule, b.file.BaseEvidence[0].Line)
		b.policy.Rules = append(b.policy.Rules, Rule{ID: BaseRule, Description: "Required of every product", Evidence: base})
	}
	for _, entry := range slices.Concat(b.file.ScopingRules, b.file.EvidenceRules) {
		b.addRule(entry.Value, entry.Line)
	}
	for _, name := range b.policy.EvidenceNames() {
		if b.spelling[name] == name {
			b.Addf(0, "%s is both a service and an evidence type, so one waiver would excuse both; rename one", name)
		}
	}
	if len(b.policy.Rules) == 0 && b.Err() == nil {
		b.Addf(0, "the policy requires nothing, so every product would be READY; add base_evidence or a rule")
	}
}

func (b *builder) days(n number, fallback int) int {
	if n.Line == 0 {
		return fallback
	}
	if n.Value < 1 || n.Value > maxDays {
		b.Addf(n.Line, "a number of days must be from 1 to %d", maxDays)
	}
	return n.Value
}

// declare refuses a name that is declared twice.
func (b *builder) declare(kind, name string, line int) {
	key := kind + " " + Fold(name)
	if first, repeated := b.declared[key]; repeated {
		b.Addf(line, "%s %s is already used on line %d; rename or remove one of them", kind, name, first)
	}
	b.declared[key] = line
}

func (b *builder) checkIdentifier(kind, name string, line int) {
	if !identifier.MatchString(name) {
		b.Addf(line, "%s %q must be lower-case letters, digits and underscores, as in data_flow_2", kind, name)
	}
}

func (b *builder) addFindingRule() {
	const exploited = "known_exploited"
	rule, given := &b.policy.Findings, b.file.Findings
	if given.Block.Line == 0 {
		rule.Exploited, rule.From = true, Critical
	}
	for _, entry := range given.Block.Value {
		switch severity := Severity(strings.ToLower(entry.Value)); {
		case severity == exploited:
			rule.Exploited = true
		case severity == Unrated:
			rule.Unrated = true
		case severity.Rank() == 0:
			b.Addf(entry.Line, "findings cannot block on %q; the choices are %s, critical, high, medium, low and unrated", entry.Value, exploited)
		case rule.From == "" || severity.Rank() < rule.From.Rank():
			rule.From = severity
		}
	}
	rule.RequireScan = given.RequireScan.Line > 0 && b.yesOrNo("require_scan", given.RequireScan)
}

func (b *builder) addQuestions() {
	for _, entry := range b.file.Questions {
		q := Question(entry.Value)
		b.checkIdentifier("field", q.Field, entry.Line)
		b.declare("field", q.Field, entry.Line)
		if q.Text == "" {
			b.Addf(entry.Line, "question %s needs a text to ask", q.Field)
		}
		if i := slices.Index(b.policy.Fields(), q.Field); i >= 0 {
			b.policy.Questions[i] = q
		} else {
			b.policy.Questions = append(b.policy.Questions, q)
		}
	}
}

func (b *builder) addEvidenceTypes() {
	for _, entry := range b.file.EvidenceTypes {
		name := entry.Value.Name
		b.checkIdentifier("evidence type", name, entry.Line)
		b.declare("evidence type", name, entry.Line)
		t := EvidenceType{
			Name:      name,
			Title:     cmp.Or(entry.Value.Title, b.policy.EvidenceType(name).Title),
			How:       entry.Value.How,
			ValidDays: b.days(entry.Value.ValidDays, 0),
		}
		if i := slices.Index(b.policy.EvidenceNames(), name); i >= 0 {
			b.policy.EvidenceTypes[i] = t
		} else {
			b.policy.EvidenceTypes = append(b.policy.EvidenceTypes, t)
		}
	}
}

// evidence checks the types that a rule names. A file with evidence_types must
// declare its own there; in one without, a name declares itself unless it looks
// like a slip for a known one.
func (b *builder) evidence(entries []word) []string {
	var names []string
	for _, entry := range entries {
		name, known := entry.Value, b.policy.EvidenceNames()
		switch {
		case slices.Contains(known, name):
		case len(b.file.EvidenceTypes) > 0 || len(spell.Nearest(name, known)) > 0:
			b.Addf(entry.Line, "unknown evidence type %q; %s (a new type is declared under evidence_types)", name, spell.Hint(name, known))
		default:
			b.checkIdentifier("evidence type", name, entry.Line)
			b.policy.EvidenceTypes = append(b.policy.EvidenceTypes, b.policy.EvidenceType(name))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (b *builder) services(entries []word) []string {
	var names []string
	for _, entry := range entries {
		key := Fold(entry.Value)
		if key == "" || utf8.RuneCountInString(key) > maxServiceName {
			b.Addf(entry.Line, "a service needs a name of at most %d characters", maxServiceName)
		}
		b.spelling[key] = cmp.Or(b.spelling[key], strings.TrimSpace(entry.Value))
		if !slices.Contains(names, b.spelling[key]) {
			names = append(names, b.spelling[key])
		}
	}
	return names
}

func (b *builder) addRule(entry ruleEntry, line int) {
	rule := Rule{
		ID:          strings.TrimSpace(entry.ID.Value),
		Description: strings.TrimSpace(entry.Description),
		When:        b.condition(entry.Condition.Field, entry.Condition.Equals, line),
		Services:    b.services(entry.Services),
		Evidence:    b.evidence(entry.Evidence),
	}
	if len(rule.Services)+len(rule.Evidence) == 0 {
		b.Addf(line, "this rule requires nothing; give it services or evidence")
	}
	if rule.ID == "" {
		rule.ID = "RULE-" + strings.ToUpper(digest(rule.When.Field, rule.When.Equals, rule.Services, rule.Evidence)[:6])
	}
	if rule.Description == "" {
		rule.Description = rule.When.Field + " is " + YesNo(rule.When.Equals)
	}
	b.declare("rule id", rule.ID, cmp.Or(entry.ID.Line, line))
	b.policy.Rules = append(b.policy.Rules, rule)
}

func (b *builder) condition(field, equals word, line int) Condition {
	if field.Line == 0 || equals.Line == 0 {
		b.Addf(line, "this rule needs a whole condition, such as {field: has_rest_api, equals: 1}")
		return Condition{}
	}
	if _, known := b.policy.Question(field.Value); !known {
		b.Addf(field.Line, "unknown field %q; %s", field.Value, spell.Hint(field.Value, b.policy.Fields()))
	}
	return Condition{Field: field.Value, Equals: b.yesOrNo("equals", equals)}
}

func (b *builder) yesOrNo(key string, given word) bool {
	value := strings.ToLower(given.Value)
	yes := slices.Contains([]string{"1", "true", "yes"}, value)
	if !yes && !slices.Contains([]string{"0", "false", "no"}, value) {
		b.Addf(given.Line, "%s cannot be %q; write 1 for yes or 0 for no", key, given.Value)
	}
	return yes
}

// YesNo words an answer.
func YesNo(answer bool) string {
	if answer {
		return "yes"
	}
	return "no"
}
