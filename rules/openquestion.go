package rules

import (
	"slices"
	"time"
)

// An OpenQuestion is a question between a team and security that has no answer yet. It holds nobody's words, so
// every member may see it. The evaluator does not read it.
type OpenQuestion struct {
	// ID is that of the comment that began the conversation.
	ID string `json:"id"`
	// AssessmentID is empty if the product had no assessment to ask about.
	AssessmentID string    `json:"assessment_id,omitempty"`
	WaitingOn    Party     `json:"waiting_on"`
	Since        time.Time `json:"since"`
	// Reminded means that the answer is late, and that the team has been told so.
	Reminded bool `json:"reminded,omitempty"`
}

// Other returns the other party.
func (p Party) Other() Party {
	if p == Team {
		return Security
	}
	return Team
}

// Words names the party in a sentence.
func (p Party) Words() string {
	if p == Team {
		return "the team"
	}
	return "security"
}

// OpenQuestions returns the open questions of f's assessment, oldest first.
// One that was asked with no assessment counts for the product's current version.
func (f Facts) OpenQuestions() []OpenQuestion {
	var open []OpenQuestion
	for _, q := range f.Product.OpenQuestions {
		isOfAssessment := f.Assessment != nil && q.AssessmentID == f.Assessment.ID
		isOfProduct := q.AssessmentID == "" && f.Version.Name == f.Product.Version
		if isOfAssessment || isOfProduct {
			open = append(open, q)
		}
	}
	return open
}

// AwaitsAnswerFrom reports whether it is the party's turn to answer one of [Facts.OpenQuestions].
func (f Facts) AwaitsAnswerFrom(party Party) bool {
	return len(Awaiting(f.OpenQuestions(), party)) > 0
}

// Awaiting returns those of the questions that the party must answer.
func Awaiting(open []OpenQuestion, party Party) []OpenQuestion {
	return slices.DeleteFunc(slices.Clone(open), func(q OpenQuestion) bool { return q.WaitingOn != party })
}
