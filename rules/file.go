package rules

import (
	"github.com/google/jsonschema-go/jsonschema"

	"prodsec/rules/strictyaml"
)

// The scalars of a policy file, each with its line.
type (
	word   = strictyaml.Located[string]
	number = strictyaml.Located[int]
)

// policyFile is one file of a policy, as it is written. Its doc tags are what an editor shows.
type policyFile struct {
	Include          []word                               `yaml:"include" doc:"Packs, by name, and other policy files, by their path from this one"`
	Questions        []strictyaml.Located[questionEntry]  `yaml:"questions" doc:"Questions besides the built-in ones, or other words for those"`
	Conditions       []strictyaml.Located[namedCondition] `yaml:"conditions" doc:"Conditions that rules can use by name, with is"`
	EvidenceTypes    []strictyaml.Located[evidenceEntry]  `yaml:"evidence_types" doc:"The kinds of evidence that rules can ask for"`
	BaseEvidence     []word                               `yaml:"base_evidence" doc:"Evidence that every product needs"`
	ScopingRules     []strictyaml.Located[ruleEntry]      `yaml:"scoping_rules" doc:"Rules, mostly for testing"`
	EvidenceRules    []strictyaml.Located[ruleEntry]      `yaml:"evidence_rules" doc:"Rules, mostly for evidence"`
	Services         []strictyaml.Located[serviceEntry]   `yaml:"services" doc:"The controls that each service is evidence of, and how long its result may be carried"`
	StalledAfterDays number                               `yaml:"stalled_after_days" doc:"How long a service may run with no update before it blocks"`
	ReviewWithinDays number                               `yaml:"review_within_days" doc:"The working days that security has for each task; 3 by default"`
	MaxWaiverDays    number                               `yaml:"max_waiver_days" doc:"The longest that a waiver may last, or a finding be accepted for"`
	Findings         findingsEntry                        `yaml:"findings" doc:"What known vulnerabilities and test findings mean for a sign-off"`
	Notice           word                                 `yaml:"notice" doc:"A caveat that is shown wherever the rules are"`
	Tests            []strictyaml.Located[testCase]       `yaml:"tests" doc:"Cases for prodsec policy test"`
}

type questionEntry struct {
	Field   string                             `yaml:"field" doc:"Its name in conditions, such as handles_payments"`
	Text    string                             `yaml:"text" doc:"What the team is asked"`
	Type    word                               `yaml:"type" enum:"yes_no,choice,number" doc:"yes_no by default, or choice if there are choices"`
	Choices []word                             `yaml:"choices" doc:"The answers to a choice"`
	When    strictyaml.Located[conditionEntry] `yaml:"when" doc:"Ask it only if this holds of the questions before it"`
	Signals strictyaml.Located[signalsEntry]   `yaml:"signals" doc:"The packages and phrases that point to a yes, besides the built-in ones"`
}

type namedCondition struct {
	Name      string                             `yaml:"name" doc:"Such as high_risk"`
	Condition strictyaml.Located[conditionEntry] `yaml:"condition" doc:"What the name stands for"`
}

type evidenceEntry struct {
	Name      string       `yaml:"name" doc:"Its name in rules, such as data_flow_diagram"`
	Title     string       `yaml:"title" doc:"What people call it"`
	How       string       `yaml:"how" doc:"Advice for the team that must provide it"`
	ValidDays number       `yaml:"valid_days" doc:"How long a submission counts; for ever by default"`
	Checks    checkEntries `yaml:"checks" doc:"What a reviewer looks for in it. The packs' documents have built-in ones, and [] turns them off"`
}

type serviceEntry struct {
	Name      string `yaml:"name" doc:"A service that some rule asks for"`
	Controls  []word `yaml:"controls" doc:"Ids from the inventory of controls, such as NIST-SA-11"`
	ValidDays number `yaml:"valid_days" doc:"How long a completed test may be carried to later versions; 365 for the packs' manual tests, and otherwise 0"`
}

type ruleEntry struct {
	ID          word                               `yaml:"id" doc:"How verdicts cite it"`
	Description string                             `yaml:"description" doc:"Shown as the reason"`
	Condition   strictyaml.Located[conditionEntry] `yaml:"condition" doc:"When it applies; always by default"`
	Services    []word                             `yaml:"services" doc:"The testing that it asks for"`
	Evidence    []word                             `yaml:"evidence" doc:"The evidence types that it asks for"`
	Advisory    word                               `yaml:"advisory" enum:"truth" doc:"With 1, it recommends and never blocks"`
	Waivable    word                               `yaml:"waivable" enum:"truth" doc:"With 0, no waiver excuses it"`
	Due         word                               `yaml:"due" enum:"ready,sign_off" doc:"The gate that needs its evidence; ready by default"`
	Citation    string                             `yaml:"citation" doc:"The clause that it comes from"`
	Basis       word                               `yaml:"basis" enum:"law,guidance,house_rule" doc:"What kind of source that is. Law cannot be waived"`
}

type conditionEntry struct {
	Field   word                                 `yaml:"field" doc:"The question whose answer is tested"`
	Equals  word                                 `yaml:"equals" doc:"1 for yes, 0 for no, a choice or a number"`
	In      strictyaml.Located[[]word]           `yaml:"in" doc:"Any of these answers"`
	Above   word                                 `yaml:"above" doc:"A number that the answer is greater than"`
	AtLeast word                                 `yaml:"at_least" doc:"The least that the answer can be"`
	Below   word                                 `yaml:"below" doc:"A number that the answer is less than"`
	AtMost  word                                 `yaml:"at_most" doc:"The most that the answer can be"`
	All     []strictyaml.Located[conditionEntry] `yaml:"all" doc:"Every one of these holds"`
	Any     []strictyaml.Located[conditionEntry] `yaml:"any" doc:"At least one of these holds"`
	Not     *strictyaml.Located[conditionEntry]  `yaml:"not" doc:"This does not hold"`
	Is      word                                 `yaml:"is" doc:"The name of a condition under conditions"`
}

type findingsEntry struct {
	Block         strictyaml.Located[[]word] `yaml:"block" enum:"known_exploited,critical,high,medium,low,unrated,unrated_with_fix" doc:"The findings that block; a severity includes the worse ones"`
	RequireScan   word                       `yaml:"require_scan" enum:"truth" doc:"With 1, the default, a required SBOM must be a file of which most was assessed"`
	BlockTests    strictyaml.Located[[]word] `yaml:"block_tests" enum:"critical,high,medium,low,info" doc:"The test findings that block; a severity includes the worse ones. high by default"`
	FixWithinDays fixWithinEntry             `yaml:"fix_within_days" doc:"The days to fix a test finding, by severity. After them it blocks"`
}

// PolicySchema describes a policy file, for editors.
func PolicySchema() *jsonschema.Schema { return strictyaml.Schema[policyFile]("A prodsec policy") }
