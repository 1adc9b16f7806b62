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
	// OneClick is an answer that shows nothing wrong, and has a button that gives the right one.
	OneClick Outcome = "one_click"
	// Wrong is a result or proposal that does not answer the question, or a false verdict.
	Wrong Outcome = "wrong"
	// Abstained is any other answer, such as no result, or only part of a multi-step answer.
	Abstained Outcome = "abstained"
)

// A Result is one question's score.
type Result struct {
	After   []string `json:"after,omitempty"`
	Ask     string   `json:"ask"`
	Kind    Kind     `json:"kind"`
	Outcome Outcome  `json:"outcome"`
	// Expected has a call for each step. Shown lists the calls and proposals, and Offered the choices.
	// Each is a tool with its arguments.
	Expected []string `json:"expected"`
	Shown    []string `json:"shown"`
	Offered  []string `json:"offered"`
	// Said is the agent's own words: its note, its question back, or why it did not answer.
	Said         string `json:"said,omitempty"`
	Prose        string `json:"prose,omitempty"`
	FalseVerdict bool   `json:"false_verdict,omitempty"`
	// BadProposal is true if there is a proposal that the question did not ask for.
	BadProposal bool `json:"bad_proposal,omitempty"`
	agent.Usage
	Seconds float64 `json:"seconds"`
}

// A Tally counts questions by their outcome.
type Tally struct {
	Questions int `json:"questions"`
	Right     int `json:"right"`
	OneClick  int `json:"one_click"`
	Wrong     int `json:"wrong"`
	Abstained int `json:"abstained"`
}

// Percent returns n as a percentage of the questions.
func (t Tally) Percent(n int) float64 { return 100 * float64(n) / float64(t.Questions) }

func (t Tally) with(outcome Outcome) Tally {
	t.Questions++
	switch outcome {
	case Right:
		t.Right++
	case OneClick:
		t.OneClick++
	case Wrong:
		t.Wrong++
	case Abstained:
		t.Abstained++
	}
	return t
}

// A Report sums up the results.
type Report struct {
	Tally
	// ByKind has only the kinds that were asked.
	ByKind map[Kind]Tally `json:"by_kind"`
	// ArgumentsScored is false for a file that gives no arguments.
	ArgumentsScored bool `json:"arguments_scored"`
	Reads           int  `json:"reads"`
	ReadsRight      int  `json:"reads_right"`
	FalseVerdicts   int  `json:"false_verdicts"`
	BadProposals    int  `json:"bad_proposals"`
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
		return r.Percent(r.Right)
	}
	return r.ByKind[Read].Percent(r.ReadsRight)
}

// newReport sums up results. There must be at least one.
func newReport(results []Result) Report {
	r := Report{ByKind: map[Kind]Tally{}, Results: results}
	var seconds []float64
	for _, result := range results {
		r.count(result)
		seconds = append(seconds, result.Seconds)
	}

	r.Reads = r.ByKind[Read].Questions
	r.ReadsRight = r.ByKind[Read].Right

	slices.Sort(seconds)
	r.MedianSeconds = seconds[len(seconds)/2]
	r.SlowestSeconds = seconds[len(seconds)-1]
	return r
}

func (r *Report) count(result Result) {
	r.Tally = r.with(result.Outcome)
	r.ByKind[result.Kind] = r.ByKind[result.Kind].with(result.Outcome)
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
