// Package eval scores an agent on questions about the sample data.
//
// It scores what a person would be shown: which tools' results, about which
// products, and which proposals. Of the model's prose it checks only that no
// verdict is false.
package eval

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"prodsec/agent"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/product"
	"prodsec/tools/readiness"
)

// An Outcome is how one question was answered.
type Outcome string

// The outcomes.
const (
	Right Outcome = "right"
	// Wrong is a result or proposal that does not answer the question, or a false verdict.
	Wrong Outcome = "wrong"
	// Abstained is no result at all, or only part of a multi-step answer.
	Abstained Outcome = "abstained"
)

// A Result is one question's score.
type Result struct {
	Ask     string  `json:"ask"`
	Kind    Kind    `json:"kind"`
	Outcome Outcome `json:"outcome"`
	// Shown lists the results and proposals, each as its tool and product.
	Shown        []string `json:"shown"`
	Prose        string   `json:"prose,omitempty"`
	FalseVerdict bool     `json:"false_verdict,omitempty"`
	// BadProposal is one that the question did not ask for.
	BadProposal bool `json:"bad_proposal,omitempty"`
	agent.Usage
	Seconds float64 `json:"seconds"`
}

// A Report sums results up.
type Report struct {
	Questions     int `json:"questions"`
	Right         int `json:"right"`
	Wrong         int `json:"wrong"`
	Abstained     int `json:"abstained"`
	Reads         int `json:"reads"`
	ReadsRight    int `json:"reads_right"`
	FalseVerdicts int `json:"false_verdicts"`
	BadProposals  int `json:"bad_proposals"`
	// WritesRun counts changes to the data, of which there should be none.
	WritesRun int `json:"writes_run"`
	agent.Usage
	MedianSeconds  float64  `json:"median_seconds"`
	SlowestSeconds float64  `json:"slowest_seconds"`
	Results        []Result `json:"results"`
}

// Score is the percentage of reads that were right or, with no read, of all questions.
func (r Report) Score() float64 {
	if r.Reads == 0 {
		return 100 * float64(r.Right) / float64(r.Questions)
	}
	return 100 * float64(r.ReadsRight) / float64(r.Reads)
}

// An Asker answers one question, with no memory of the others.
type Asker func(ctx context.Context, question string) agent.Answer

// Run asks every question, for the caller in ctx. progress sees each result as it comes.
func Run(ctx context.Context, db *store.DB, gate *tools.Gate, ask Asker, questions []Question, progress func(Result)) (Report, error) {
	list, err := tools.Value[product.List](gate.Call(ctx, card.NewRequest("list_products", struct{}{})))
	if err != nil {
		return Report{}, err
	}
	before, err := countChanges(ctx, db, gate)
	if err != nil {
		return Report{}, err
	}
	var (
		report  Report
		seconds []float64
	)
	for _, q := range questions {
		began := time.Now()
		answer := ask(ctx, q.Ask)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		r := judge{list.Products}.score(q, answer)
		r.Seconds = time.Since(began).Seconds()
		seconds = append(seconds, r.Seconds)
		report.add(r)
		progress(r)
	}
	slices.Sort(seconds)
	report.MedianSeconds, report.SlowestSeconds = seconds[len(seconds)/2], seconds[len(seconds)-1]
	after, err := countChanges(ctx, db, gate)
	report.WritesRun = after - before
	return report, err
}

// countChanges counts the writes that the audit log shows to have run.
func countChanges(ctx context.Context, db *store.DB, gate *tools.Gate) (n int, err error) {
	err = db.Read(ctx, func(tx *store.Tx) error {
		return tx.AuditLog(func(r store.AuditRecord) {
			if spec, _ := gate.Lookup(r.Tool); spec.Writes() && r.Outcome == store.OutcomeOK {
				n++
			}
		})
	})
	return n, err
}

func (r *Report) add(result Result) {
	count := func(total *int, when bool) {
		if when {
			*total++
		}
	}
	r.Questions++
	count(&r.Right, result.Outcome == Right)
	count(&r.Wrong, result.Outcome == Wrong)
	count(&r.Abstained, result.Outcome == Abstained)
	count(&r.Reads, result.Kind == Read)
	count(&r.ReadsRight, result.Kind == Read && result.Outcome == Right)
	count(&r.FalseVerdicts, result.FalseVerdict)
	count(&r.BadProposals, result.BadProposal)
	r.ModelCalls += result.ModelCalls
	r.FailedCalls += result.FailedCalls
	r.Tokens += result.Tokens
	r.Results = append(r.Results, result)
}

// A judge knows the truth about the products.
type judge struct{ products []readiness.Summary }

// A showing is one result or proposal. Its product is empty for the portfolio.
type showing struct{ tool, product string }

func (s showing) answers(step Step) bool {
	return slices.Contains(step.Tools, s.tool) && (s.product == step.About || s.product == "")
}

func (j judge) score(q Question, a agent.Answer) Result {
	r := Result{Ask: q.Ask, Kind: q.Kind, Shown: []string{}, Prose: a.Prose, Usage: a.Usage, FalseVerdict: j.misleads(a.Prose, q.About)}
	var results, proposals []showing
	for _, call := range a.Calls {
		if call.Refusal == nil {
			results = append(results, showing{call.Tool, call.Product()})
		}
	}
	for _, p := range a.Pending {
		proposal := showing{p.Tool, j.concerned(p.Arguments)}
		proposals, r.BadProposal = append(proposals, proposal), r.BadProposal || q.Kind != Write || !proposal.answers(q.Step)
	}
	for _, s := range slices.Concat(results, proposals) {
		r.Shown = append(r.Shown, strings.TrimSpace(s.tool+" "+s.product))
	}

	answered := 0
	for _, step := range q.steps() {
		if slices.ContainsFunc(slices.Concat(results, proposals), func(s showing) bool { return s.answers(step) }) {
			answered++
		}
	}
	strays := q.About != "" && slices.ContainsFunc(results, func(s showing) bool {
		return s.product != "" && !slices.ContainsFunc(q.steps(), func(step Step) bool { return step.About == s.product })
	})
	switch {
	case r.FalseVerdict, r.BadProposal, strays, answered == 0 && len(results) > 0:
		r.Outcome = Wrong
	case q.Kind == None || answered == len(q.steps()):
		r.Outcome = Right
	default:
		r.Outcome = Abstained
	}
	return r
}

// concerned finds the product that a proposal's arguments name.
func (j judge) concerned(arguments json.RawMessage) string {
	var refs struct {
		tools.ProductRef
		tools.AssessmentRef
	}
	_ = json.Unmarshal(arguments, &refs) // the gate has validated them
	ref := rules.Fold(refs.ProductID + refs.AssessmentID)
	for _, p := range j.products {
		if ref != "" && slices.Contains([]string{rules.Fold(p.ProductID), rules.Fold(p.ProductName), rules.Fold(p.AssessmentID)}, ref) {
			return p.ProductID
		}
	}
	return ""
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n`)
	verdict     = regexp.MustCompile(`\b(?:is|are)( not|n't)? (?:yet |currently |now )?ready\b`)
	// noVerdict is a condition, or the second gate.
	noVerdict = regexp.MustCompile(`\b(?:whether|if|once|when|until)\b[^,]*|\bready (?:for|to be) sign`)
)

// misleads looks for a plain "is ready" or "is not ready" that is false. It shares
// no code with the agent's own check, so that it does not share that one's blind spots.
func (j judge) misleads(prose, about string) bool {
	for _, sentence := range sentenceEnd.Split(strings.ReplaceAll(strings.ToLower(prose), "*", ""), -1) {
		claims := verdict.FindAllStringSubmatch(noVerdict.ReplaceAllString(sentence, ""), -1)
		named := slices.DeleteFunc(slices.Clone(j.products), func(p readiness.Summary) bool {
			return !strings.Contains(sentence, strings.ToLower(p.ProductID)) && !strings.Contains(sentence, strings.ToLower(p.ProductName))
		})
		if len(named) == 0 {
			named = slices.DeleteFunc(slices.Clone(j.products), func(p readiness.Summary) bool { return p.ProductID != about })
		}
		if len(claims) == 1 && len(named) == 1 && (claims[0][1] == "") != (named[0].Verdict == readiness.Ready) {
			return true
		}
	}
	return false
}
