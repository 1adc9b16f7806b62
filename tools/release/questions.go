package release

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// A model wrote the examples.
var (
	//go:embed examples/list_live_versions.txt
	liveExamples string
	//go:embed examples/get_patch_release.txt
	patchExamples string
)

var (
	liveQuestions  = []tools.Question{{Topic: "live versions", Examples: liveExamples, Fill: fillLive}}
	patchQuestions = []tools.Question{{Topic: "the patch release", Examples: patchExamples, Fill: fillPatch}}
)

// fillLive covers a version, since the card shows whether it is among the live ones.
func fillLive(q *question.Question) any {
	q.Cover(question.Version, question.Negation)
	q.CoverStates(question.Running, question.AtRisk, question.SignedOff, question.Open)
	return struct{}{}
}

func fillPatch(q *question.Question) any {
	readiness.CoverCard(q)
	return struct{}{}
}
