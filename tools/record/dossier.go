package record

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// A Dossier is everything about one assessment at one moment. A sign-off's dossier is made only from what the
// sign-off froze, so it is the same whenever it is made, unless it has been redacted.
type Dossier struct {
	// SignOff is nil in the dossier of an assessment as it is now.
	SignOff      *rules.SignOff `json:"sign_off"`
	At           time.Time      `json:"at"`
	AssessmentID string         `json:"assessment_id"`
	Product      rules.Product  `json:"product"`
	Version      string         `json:"version"`
	Ready        bool           `json:"ready"`
	Outstanding  []string       `json:"outstanding"`

	Policy       string          `json:"policy"`
	Notices      []string        `json:"notices"`
	Answers      []Answer        `json:"answers"`
	Rules        []Rule          `json:"rules"`
	Requirements []Requirement   `json:"requirements"`
	Evidence     []Evidence      `json:"evidence"`
	Services     []rules.Service `json:"services"`
	Waivers      []rules.Waiver  `json:"waivers"`
	// Coverage is nil if there is no accepted SBOM, and in a sign-off from a release that did not record it.
	Coverage *rules.Coverage `json:"sbom_coverage,omitempty"`
	Findings *scan.Report    `json:"findings"`
	// TestFindings is nil if the version had never had one.
	TestFindings *TestFindings `json:"test_findings,omitempty"`
	Timeline     []store.Event `json:"timeline"`
}

// An Answer is a question that was asked, with its answer.
type Answer struct {
	Field  string       `json:"field"`
	Text   string       `json:"text"`
	Answer rules.Answer `json:"answer"`
	// Contradiction is set if the evidence speaks against a no.
	Contradiction *rules.Contradiction `json:"contradiction,omitempty"`
}

// A Rule is a rule of the policy that applied to the product.
type Rule struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Condition   string   `json:"condition"`
	Asks        []string `json:"asks"`
	Advisory    bool     `json:"advisory"`
	Source      string   `json:"source,omitempty"`
}

// A Requirement is something that was required, with what met it.
type Requirement struct {
	Title string   `json:"title"`
	Rules []string `json:"rules"`
	State string   `json:"state"`
	// By is the id of the evidence or the waiver, if there is one.
	By string `json:"by,omitempty"`
}

// Evidence is one submission.
type Evidence struct {
	rules.Evidence
	Title string `json:"title"`
	// Path is where its file is in the bundle.
	Path string `json:"path,omitempty"`
}

// dossier describes the snapshot as of a time. signOff is nil for an assessment as it is now.
func (s snapshot) dossier(signOff *rules.SignOff, at time.Time) Dossier {
	digest := s.policy.Digest
	if signOff != nil {
		digest = signOff.Policy
	}
	assessment := s.facts.Assessment
	return Dossier{
		SignOff:      signOff,
		At:           at,
		AssessmentID: assessment.ID,
		Product:      s.facts.Product,
		Version:      s.facts.Version.Name,
		Ready:        s.verdict.Ready,
		Outstanding:  s.verdict.Outstanding(),
		Policy:       digest,
		Notices:      tools.OrEmpty(s.policy.Notices),
		Answers:      s.answers(),
		Rules:        s.appliedRules(),
		Requirements: s.requirements(),
		Evidence:     s.evidence(),
		Services:     tools.OrEmpty(assessment.Services),
		Waivers:      tools.OrEmpty(assessment.Waivers),
		Coverage:     s.verdict.Coverage,
		Findings:     s.scan,
		TestFindings: s.testFindings(at),
		Timeline:     tools.OrEmpty(s.timeline),
	}
}

func (s snapshot) answers() []Answer {
	asked, known := s.policy.Asked(s.facts.Version.Answers)
	contradictions := map[string]*rules.Contradiction{}
	for _, c := range s.policy.Contradictions(s.facts) {
		contradictions[c.Field] = &c
	}
	return tools.Convert(asked, func(q rules.Question) Answer {
		return Answer{Field: q.Field, Text: q.Text, Answer: known[q.Field], Contradiction: contradictions[q.Field]}
	})
}

func (s snapshot) appliedRules() []Rule {
	return tools.Convert(s.policy.ApplicableRules(s.facts.Version.Answers), func(r rules.Rule) Rule {
		return Rule{
			ID:          r.ID,
			Description: r.Description,
			Condition:   r.When.String(),
			Asks:        tools.Convert(slices.Concat(r.Services, r.Evidence), s.policy.Title),
			Advisory:    r.Advisory,
			Source:      r.Source(),
		}
	})
}

func (s snapshot) evidence() []Evidence {
	return tools.Convert(s.facts.Assessment.Evidence, func(e rules.Evidence) Evidence {
		return Evidence{Evidence: e, Title: s.policy.EvidenceType(e.Type).Title, Path: evidencePath(e)}
	})
}

func (s snapshot) requirements() []Requirement {
	all := []Requirement{}
	for _, e := range s.verdict.Evidence {
		r := Requirement{Title: s.policy.Title(e.Name), Rules: e.Rules, State: string(e.State)}
		if e.Item != nil {
			r.By = e.Item.ID
		}
		all = append(all, r.waivedBy(e.Waiver))
	}
	if waiver := s.verdict.ScanWaiver; waiver != nil {
		r := Requirement{Title: "A sufficient scan of every SBOM", Rules: []string{rules.FindingsRule}}
		all = append(all, r.waivedBy(waiver))
	}
	for _, service := range s.verdict.Services {
		r := Requirement{
			Title: s.policy.Title(service.Name),
			Rules: service.Rules,
			State: string(service.Record.Status),
		}
		all = append(all, r.waivedBy(service.Waiver))
	}
	return all
}

// waivedBy marks the requirement as waived, unless waiver is nil.
func (r Requirement) waivedBy(waiver *rules.Waiver) Requirement {
	if waiver != nil {
		r.State = "waived"
		r.By = waiver.ID
	}
	return r
}
