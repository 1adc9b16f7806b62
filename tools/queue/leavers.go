package queue

import (
	"context"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/task"
)

// Leaver is the arguments of release_assessments.
type Leaver struct {
	Assignee rules.Person `json:"assignee"`
}

var releaseAssessments = tools.Define(tools.Tool[Leaver, struct{}]{
	Name:        "release_assessments",
	Description: "Unassign the assessments of someone who is no longer a reviewer.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         release,
})

func release(c *tools.Context, in Leaver) (struct{}, error) {
	// The people are compared here and not as stored text, which a redaction may have rewritten.
	assigned, err := c.Assigned()
	if err != nil {
		return struct{}{}, err
	}
	for _, f := range assigned {
		if f.Assessment.Assignee != in.Assignee {
			continue
		}
		if err := task.Release(c, f.Assessment.ID, "They are no longer a reviewer"); err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

// CheckAssignees unassigns the assessments of each assignee who has left, or is no longer a reviewer.
func CheckAssignees(ctx context.Context, db *store.DB, gate *tools.Gate, lookUp tools.Directory) error {
	assignees, err := store.ReadValue(ctx, db, (*store.Tx).ActiveAssignees)
	if err != nil {
		return err
	}
	for _, assignee := range assignees {
		_, role, err := lookUp(ctx, assignee)
		if err != nil {
			return err
		}
		if role >= tools.Reviewer {
			continue
		}
		err = gate.CallAsSystem(ctx, tools.WatchDoor, releaseAssessments.Name, Leaver{Assignee: assignee})
		if err != nil {
			return err
		}
	}
	return nil
}

func checkAssignees(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	lookUp := gate.Directory()
	if lookUp == nil { // then nobody is known to have left
		return nil
	}
	return CheckAssignees(ctx, db, gate, lookUp)
}
