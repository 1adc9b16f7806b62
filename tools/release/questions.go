package release

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// A model wrote the examples.
var (
	//go:embed examples/list_live_versions.txt
	liveExamples string
	//go:embed examples/get_patch_release.txt
	patchExamples string
	//go:embed examples/approve_patch_release.txt
	approveExamples string
	//go:embed examples/end_version.txt
	endExamples string
	//go:embed examples/retire_scan_scope.txt
	retireScanExamples string
)

var (
	liveQuestions  = []tools.Question{{Topic: "live versions", Examples: liveExamples, Fill: fillLive}}
	patchQuestions = []tools.Question{
		// A request to approve one gets the same card, which has the button.
		{Topic: "the patch release", Examples: patchExamples + approveExamples, Fill: fillPatch},
	}
	endQuestions = []tools.Question{{Topic: "end a version", Examples: endExamples, Form: endFormName, Fill: fillEnd}}
	// retireScanQuestions lead to the assessment's card, which has the button.
	retireScanQuestions = []tools.Question{{Topic: "retire a scope", Examples: retireScanExamples}}
)

func fillEnd(q *question.Question) any {
	q.Cover(question.State, question.Negation)
	version, _ := q.TakeEither(question.Version)
	return card.Args{"version": version.Name}
}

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
