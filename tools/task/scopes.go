package task

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// maxScopeTasks is how many of a pipeline's SBOMs can each be a task of one assessment.
const maxScopeTasks = 3

// foldScopes leaves only the oldest of a pipeline's SBOMs in the queue, if many wait.
// Otherwise a pipeline that names a new scope for every build would make a task for each.
func foldScopes(tasks []Task) []Task {
	isFromPipeline := func(t Task) bool {
		isSBOM := t.Kind == store.TaskEvidence && t.Evidence[0].Type == rules.SBOMType
		return isSBOM && !tools.IsHuman(t.Evidence[0].Submitted.By)
	}
	others := slices.DeleteFunc(slices.Clone(tasks), isFromPipeline)
	waiting := len(tasks) - len(others)
	if waiting <= maxScopeTasks {
		return tasks
	}
	oldest := tasks[slices.IndexFunc(tasks, isFromPipeline)]
	oldest.Behind = waiting - 1
	return append(others, oldest)
}
