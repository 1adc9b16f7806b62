package eval

import (
	"slices"

	"prodsec/agent"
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
	// BadProposal is true if there is a proposal that the question did not ask for.
	BadProposal bool `json:"bad_proposal,omitempty"`
	agent.Usage
	Seconds float64 `json:"seconds"`
}

// A Report sums up the results.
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

// Score is the percentage of reads that were right. If there is no read, it is the percentage of all questions.
func (r Report) Score() float64 {
	if r.Reads == 0 {
		return percent(r.Right, r.Questions)
	}
	return percent(r.ReadsRight, r.Reads)
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

// newReport sums up results. There must be at least one.
func newReport(results []Result) Report {
	r := Report{Questions: len(results), Results: results}
	var seconds []float64
	for _, result := range results {
		r.count(result)
		seconds = append(seconds, result.Seconds)
	}

	slices.Sort(seconds)
	r.MedianSeconds = seconds[len(seconds)/2]
	r.SlowestSeconds = seconds[len(seconds)-1]
	return r
}

func (r *Report) count(result Result) {
	switch result.Outcome {
	case Right:
		r.Right++
	case Wrong:
		r.Wrong++
	case Abstained:
		r.Abstained++
	}
	if result.Kind == Read {
		r.Reads++
		if result.Outcome == Right {
			r.ReadsRight++
		}
	}
	if result.FalseVerdict {
		r.FalseVerdicts++
	}
	if result.BadProposal {
		r.BadProposals++
	}

	r.ModelCalls += result.ModelCalls
	r.FailedCalls += result.FailedCalls
	r.Tokens += result.Tokens
}
