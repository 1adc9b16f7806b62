package rules

import (
	"maps"
	"slices"
	"time"
)

// A Clue is what one piece of evidence shows of a yes to one question. It is restricted.
type Clue struct {
	Field      string `json:"field"`
	EvidenceID string `json:"evidence_id"`
	// Signals are those of the policy that it has.
	Signals []string `json:"signals"`
	// Excerpt stays out of the JSON, which sign-offs freeze, so that nothing of a file outlives its erasure.
	Excerpt `json:"-"`
}

// An Excerpt is the part of a file that a clue rests on.
type Excerpt struct {
	// Quote is a sentence of a document, or a component's name in an SBOM.
	Quote string `json:"quote"`
	Page  int    `json:"page,omitempty"`
	// Components has one of an SBOM's for each signal.
	Components []string `json:"components,omitempty"`
}

// A Dismissal is a reviewer's decision that some signals do not contradict a product's "no".
// It holds for every version of the product, but not for another signal.
type Dismissal struct {
	Field   string   `json:"field"`
	Signals []string `json:"signals"`
	Decided Act      `json:"decided"`
}

// A Contradiction is a "no" that the evidence speaks against, where a yes would add a requirement.
type Contradiction struct {
	Field string `json:"field"`
	// Clues leaves out those that are dismissed, unless all are.
	Clues []Clue `json:"clues"`
	// Adds is what a yes would require. It is empty if that depends on questions that would follow.
	Adds []string `json:"adds,omitempty"`
	// Dismissed is the last dismissal that it rests on. It is nil while the contradiction blocks.
	Dismissed *Dismissal `json:"dismissed,omitempty"`

	rules []string
}

// Contradictions returns those of f's open assessment, dismissed or not, in the order of the questions.
// A version that is signed off has none, so nothing that is learnt later disturbs its sign-off.
func (p *Policy) Contradictions(f Facts) []Contradiction {
	a := f.Assessment
	if a == nil || !a.Status.Open() {
		return nil
	}
	answers := f.Version.Answers
	if !slices.ContainsFunc(a.Clues, func(c Clue) bool { return answers[c.Field] == No }) {
		return nil
	}

	counted := a.CluesIn(a.bindingEvidence())
	var all []Contradiction
	for _, q := range p.Questions {
		c := Contradiction{Field: q.Field, Clues: CluesOn(counted, q.Field)}
		if answers[q.Field] != No || len(c.Clues) == 0 {
			continue
		}
		c.Adds, c.rules = p.addedByYes(answers, q.Field)
		if len(c.rules) > 0 {
			c.applyDismissals(f.Dismissals)
			all = append(all, c)
		}
	}
	return all
}

// OpenContradictions returns those that block the sign-off.
func (p *Policy) OpenContradictions(f Facts) []Contradiction {
	return slices.DeleteFunc(p.Contradictions(f), func(c Contradiction) bool { return c.Dismissed != nil })
}

// CluesOn returns the clues to one question.
func CluesOn(clues []Clue, field string) []Clue {
	return slices.DeleteFunc(slices.Clone(clues), func(c Clue) bool { return c.Field != field })
}

// CluesIn returns the clues of some of the assessment's evidence, in the order of that evidence.
func (a *Assessment) CluesIn(evidence []Evidence) []Clue {
	var clues []Clue
	for _, e := range evidence {
		for _, c := range a.Clues {
			if c.EvidenceID == e.ID {
				clues = append(clues, c)
			}
		}
	}
	return clues
}

// bindingEvidence is what can contradict an answer: the SBOMs whose findings count, and the accepted documents.
func (a *Assessment) bindingEvidence() []Evidence {
	isUnreviewedDocument := func(e Evidence) bool { return e.Type != SBOMType && e.Review != ReviewAccepted }
	return slices.DeleteFunc(a.StandingEvidence(), isUnreviewedDocument)
}

// StandingEvidence returns the files and texts that are accepted or await review, and that no later accepted one has
// replaced. A link replaces none of them, since nothing is known of what it says.
func (a *Assessment) StandingEvidence() []Evidence {
	var documents []Evidence
	settled := map[string]bool{}
	for _, e := range slices.Backward(a.Evidence) {
		stands := e.Review == ReviewAccepted || e.Review == ReviewPending
		if stands && e.Type != SBOMType && e.URL == "" && !settled[e.Type] {
			documents = append(documents, e)
			settled[e.Type] = e.Review == ReviewAccepted
		}
	}
	return append(a.CountedSBOMs(func(e Evidence) bool { return e.File.ID != "" }), documents...)
}

// addedByYes returns the requirements that a yes would add or make stricter, and the rules that it would or could
// bring in.
func (p *Policy) addedByYes(answers Answers, field string) (names, ruleIDs []string) {
	withYes := maps.Clone(answers)
	withYes[field] = Yes
	before, after := p.Scope(answers), p.Scope(withYes)

	names = after.Dropped(before)
	var known []string
	for _, r := range slices.Concat(before.Required(), before.Deciding) {
		known = append(known, r.Rules...)
	}
	for _, r := range after.Required() {
		if slices.Contains(names, r.Name) {
			ruleIDs = append(ruleIDs, r.Rules...)
		}
	}
	for _, r := range after.Deciding {
		isKnown := func(id string) bool { return slices.Contains(known, id) }
		ruleIDs = append(ruleIDs, slices.DeleteFunc(r.Rules, isKnown)...)
	}
	slices.Sort(ruleIDs)
	return names, slices.Compact(ruleIDs)
}

func (c *Contradiction) applyDismissals(dismissals []Dismissal) {
	var (
		dismissed []string
		last      *Dismissal
	)
	for _, d := range dismissals {
		if d.Field == c.Field {
			dismissed = append(dismissed, d.Signals...)
			last = &d
		}
	}

	isNew := func(signal string) bool { return !slices.Contains(dismissed, signal) }
	isDismissed := func(clue Clue) bool { return !slices.ContainsFunc(clue.Signals, isNew) }
	if open := slices.DeleteFunc(slices.Clone(c.Clues), isDismissed); len(open) > 0 {
		c.Clues = open
		return
	}
	c.Dismissed = last
}

// Signals lists those of its clues, sorted.
func (c Contradiction) Signals() []string {
	var signals []string
	for _, clue := range c.Clues {
		signals = append(signals, clue.Signals...)
	}
	slices.Sort(signals)
	return slices.Compact(signals)
}

// checkContradictions names only the question, since blockers are public and clues are not.
func (e *evaluation) checkContradictions(f Facts) {
	for _, c := range e.policy.OpenContradictions(f) {
		question, _ := e.policy.Question(c.Field)
		e.verdict.Blockers = append(e.verdict.Blockers, Blocker{
			Kind:      BlockContradiction,
			About:     c.Field,
			Text:      "The answer “no” is contradicted: " + question.Text,
			WaitingOn: Team,
			Since:     e.contradictedSince(c),
			Rules:     c.rules,
		})
	}
}

func (e *evaluation) contradictedSince(c Contradiction) time.Time {
	since := e.now
	for _, item := range e.assessment.Evidence {
		began := item.Submitted.At
		if item.Type != SBOMType {
			began = latest(began, item.Reviewed.At)
		}
		hasClue := slices.ContainsFunc(c.Clues, func(clue Clue) bool { return clue.EvidenceID == item.ID })
		if hasClue && began.Before(since) {
			since = began
		}
	}
	return since
}
