package rules

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules/strictyaml"
)

// Day is the unit of the policy's limits.
const Day = 24 * time.Hour

// BaseRule is the id by which a verdict cites the policy's base_evidence.
const BaseRule = "RULE-BASE"

// A Policy says what testing and evidence a product needs. Make one with
// [LoadPolicy], and do not change it afterwards.
type Policy struct {
	Questions []Question
	// AskedWhen holds, by field, the condition of each question that is not always asked.
	AskedWhen     map[string]Condition
	EvidenceTypes []EvidenceType
	// Rules holds the base evidence, the scoping rules and the evidence rules, in that order.
	Rules []Rule
	// StalledAfter is how long a service may run without an update before it blocks.
	StalledAfter time.Duration
	// ReviewWithinDays is how many working days security has for each task.
	ReviewWithinDays int
	// MaxWaiver is the longest that a waiver may last, or a finding be accepted for.
	MaxWaiver time.Duration
	Findings  FindingRule
	Tests     TestRule
	// Controls holds, by service, the ids of the controls that it is evidence of.
	Controls map[string][]string
	// Notices are caveats to show with the rules.
	Notices []string

	// Digest identifies what the policy means; comments and layout do not change it.
	Digest string
	// Sources are its files, starting with the main one.
	Sources []Source

	edition edition
	// carryDays holds each valid_days that the policy gives, by the service's folded name.
	carryDays map[string]int
	places    map[string]declaration
	replaced  strictyaml.List
	// checks holds those that the policy itself gives, by evidence type.
	checks map[string][]Check
	// signals holds the policy's changes to the built-in signals, by field.
	signals       map[string]ownSignals
	signalsDigest string
}

// An EvidenceType is a kind of thing that a team can be asked for.
type EvidenceType struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	How   string `json:"how,omitempty"`
	// ValidDays is how long a submission counts. Zero means for ever.
	ValidDays int `json:"valid_days,omitempty"`
}

// A Rule asks for services and evidence when its condition holds.
type Rule struct {
	ID          string
	Description string
	When        Condition
	Services    []string
	Evidence    []string
	// Advisory means that it only recommends them.
	Advisory bool
	Terms
	// Citation is the clause that it comes from, and Basis says whether that is law, guidance or a house_rule.
	Citation, Basis string
}

const law = "law"

// Source is the citation with its basis, if it has either.
func (r Rule) Source() string {
	basis := strings.ReplaceAll(r.Basis, "_", " ")
	if r.Citation == "" || basis == "" {
		return r.Citation + basis
	}
	return r.Citation + " (" + basis + ")"
}

// Citations returns the sources of the rules with these ids.
func (p *Policy) Citations(ids []string) []string {
	var citations []string
	for i := range p.Rules {
		rule := &p.Rules[i]
		if rule.Citation != "" && slices.Contains(ids, rule.ID) {
			citations = append(citations, rule.Source())
		}
	}
	return citations
}

// CredentialsType is the evidence type that must point into a vault, never hold the secret.
const CredentialsType = "test_credentials"

var builtInEvidence = []EvidenceType{
	{Name: "architecture_diagram", Title: "Architecture diagram"},
	{Name: "firmware_image", Title: "Firmware image"},
	{Name: SBOMType, Title: "SBOM"},
	{Name: CredentialsType, Title: "Test credentials"},
	{Name: "threat_model", Title: "Threat model"},
	{Name: VEXType, Title: "VEX"},
}

// Fields lists the questions' fields.
func (p *Policy) Fields() []string {
	fields := make([]string, len(p.Questions))
	for i, q := range p.Questions {
		fields[i] = q.Field
	}
	return fields
}

// Question returns the question that asks for field.
func (p *Policy) Question(field string) (Question, bool) {
	i := slices.IndexFunc(p.Questions, func(q Question) bool { return q.Field == field })
	if i < 0 {
		return Question{}, false
	}
	return p.Questions[i], true
}

// Services lists the services that any rule asks for, in policy order.
func (p *Policy) Services() []string {
	var names []string
	for _, rule := range p.Rules {
		for _, name := range rule.Services {
			names = appendUnique(names, name)
		}
	}
	return names
}

// EvidenceNames lists the names of the evidence types.
func (p *Policy) EvidenceNames() []string {
	names := make([]string, len(p.EvidenceTypes))
	for i, t := range p.EvidenceTypes {
		names[i] = t.Name
	}
	return names
}

// EvidenceType returns the named type. One that the policy does not know, such
// as stored evidence may have, gets a title made from its name.
func (p *Policy) EvidenceType(name string) EvidenceType {
	if i := slices.IndexFunc(p.EvidenceTypes, func(t EvidenceType) bool { return t.Name == name }); i >= 0 {
		return p.EvidenceTypes[i]
	}
	return EvidenceType{Name: name, Title: titleOf(name)}
}

// Title is what people call a requirement: an evidence type's title, or a service's name.
func (p *Policy) Title(requirement string) string {
	if slices.ContainsFunc(p.EvidenceTypes, func(t EvidenceType) bool { return t.Name == requirement }) {
		return p.EvidenceType(requirement).Title
	}
	return requirement
}

// Expiry is when e stops counting, or the zero time if it never does.
func (p *Policy) Expiry(e Evidence) time.Time {
	days := p.EvidenceType(e.Type).ValidDays
	if days == 0 {
		return e.ValidUntil
	}
	byPolicy := e.DatedAt.Add(time.Duration(days) * Day)
	if !e.ValidUntil.IsZero() && e.ValidUntil.Before(byPolicy) {
		return e.ValidUntil
	}
	return byPolicy
}

// Expired reports whether e is too old to count at now.
func (p *Policy) Expired(e Evidence, now time.Time) bool {
	expiry := p.Expiry(e)
	return !expiry.IsZero() && !now.Before(expiry)
}

func titleOf(name string) string {
	letters := []rune(strings.ReplaceAll(name, "_", " "))
	if len(letters) == 0 {
		return ""
	}
	return strings.ToUpper(string(letters[:1])) + string(letters[1:])
}
