package record

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// A Dossier is everything about one assessment at one moment. That of a sign-off is made
// from what it froze alone, so it is the same whenever it is made, unless it is redacted.
type Dossier struct {
	// SignOff is nil in the dossier of an assessment as it now stands.
	SignOff      *rules.SignOff `json:"sign_off"`
	At           time.Time      `json:"at"`
	AssessmentID string         `json:"assessment_id"`
	Product      rules.Product  `json:"product"`
	Version      string         `json:"version"`
	Ready        bool           `json:"ready"`
	Outstanding  []string       `json:"outstanding"`

	Policy       string          `json:"policy"`
	Notices      []string        `json:"notices"`
	Answers      []Answered      `json:"answers"`
	Rules        []Applied       `json:"rules"`
	Requirements []Met           `json:"requirements"`
	Evidence     []Exhibit       `json:"evidence"`
	Services     []rules.Service `json:"services"`
	Waivers      []rules.Waiver  `json:"waivers"`
	// Coverage is nil with no accepted SBOM, and in a sign-off that was given before it was recorded.
	Coverage *rules.Coverage `json:"sbom_coverage,omitempty"`
	Findings *scan.Report    `json:"findings"`
	Timeline []store.Event   `json:"timeline"`
}

// Answered is a question that was asked, with its answer.
type Answered struct {
	Field  string       `json:"field"`
	Text   string       `json:"text"`
	Answer rules.Answer `json:"answer"`
}

// Applied is a rule that applied.
type Applied struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Condition   string   `json:"condition"`
	Asks        []string `json:"asks"`
	Advisory    bool     `json:"advisory"`
	Source      string   `json:"source,omitempty"`
}

// Met is a requirement, and what stood for it.
type Met struct {
	Title string   `json:"title"`
	Rules []string `json:"rules"`
	State string   `json:"state"`
	// By is the id of the evidence or the waiver, if there is one.
	By string `json:"by,omitempty"`
}

// An Exhibit is a piece of evidence.
type Exhibit struct {
	rules.Evidence
	Title string `json:"title"`
	// Path is where its file is in the bundle.
	Path string `json:"path,omitempty"`
}

func (a account) dossier(signOff *rules.SignOff, at time.Time) Dossier {
	assessment, answers := a.facts.Assessment, a.facts.Version.Answers
	asked, known := a.policy.Asked(answers)
	d := Dossier{
		SignOff: signOff, At: at, AssessmentID: assessment.ID, Product: a.facts.Product, Version: a.facts.Version.Name,
		Ready: a.verdict.Ready, Outstanding: a.verdict.Outstanding(), Policy: a.policy.Digest, Notices: tools.OrEmpty(a.policy.Notices),
		Answers: tools.Convert(asked, func(q rules.Question) Answered { return Answered{q.Field, q.Text, known[q.Field]} }),
		Rules: tools.Convert(a.policy.ApplicableRules(answers), func(r rules.Rule) Applied {
			return Applied{r.ID, r.Description, r.When.String(), tools.Convert(slices.Concat(r.Services, r.Evidence), a.policy.Title), r.Advisory, r.Source()}
		}),
		Evidence: tools.Convert(assessment.Evidence, func(e rules.Evidence) Exhibit { return Exhibit{e, a.policy.EvidenceType(e.Type).Title, pathOf(e)} }),
		Services: tools.OrEmpty(assessment.Services), Waivers: tools.OrEmpty(assessment.Waivers), Findings: a.scan,
		Requirements: a.requirements(), Coverage: a.verdict.Coverage, Timeline: tools.OrEmpty(a.timeline),
	}
	if signOff != nil {
		d.Policy = signOff.Policy
	}
	return d
}

func (a account) requirements() []Met {
	all := []Met{}
	add := func(r rules.Requirement, state, by string, waiver *rules.Waiver) {
		if waiver != nil {
			state, by = "waived", waiver.ID
		}
		all = append(all, Met{a.policy.Title(r.Name), r.Rules, state, by})
	}
	for _, e := range a.verdict.Evidence {
		by := ""
		if e.Item != nil {
			by = e.Item.ID
		}
		add(e.Requirement, string(e.State), by, e.Waiver)
	}
	if w := a.verdict.ScanWaiver; w != nil {
		all = append(all, Met{"A sufficient scan of every SBOM", []string{rules.FindingsRule}, "waived", w.ID})
	}
	for _, s := range a.verdict.Services {
		add(s.Requirement, string(s.Record.Status), "", s.Waiver)
	}
	return all
}
