package task

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// An Overdue is an assessment in which security is late. Its ReviewDue says since when. It holds no restricted data.
type Overdue struct {
	tools.ProductVersion
	// Tasks word what is late, as in "review the SBOM".
	Tasks []string `json:"tasks"`
	// Channel is the product's own channel.
	Channel string `json:"-"`
	// Told is when the admins last heard of one of the tasks.
	Told time.Time `json:"-"`
}

// ListOverdue lists the assessments in which security is late, longest overdue first. It never returns nil.
func ListOverdue(c *tools.Context) ([]Overdue, error) {
	recorded, err := c.AllOpenTaskTimes()
	if err != nil {
		return nil, err
	}
	all := []Overdue{}
	err = c.LoadEach(store.ActiveList(store.ReviewOverdue(c.Now)), func(f rules.Facts) {
		late := Overdue{ProductVersion: tools.ProductVersionOf(f), Channel: f.Product.Channel}
		for _, t := range recorded[f.Assessment.ID] {
			if t.IsOverdue(c.Now) {
				late.add(c.Policy, t)
			}
		}
		all = append(all, late)
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b Overdue) int { return a.ReviewDue.Compare(b.ReviewDue) })
	return all, nil
}

func (o *Overdue) add(policy *rules.Policy, t store.TaskTime) {
	o.Told = later(o.Told, t.Told)
	if words := describe(policy, t); !slices.Contains(o.Tasks, words) {
		o.Tasks = append(o.Tasks, words)
	}
}

var kindWords = map[store.TaskKind]string{
	store.TaskCarried:      "review the last version's evidence",
	store.TaskWaiver:       "decide on a waiver",
	store.TaskStart:        "start testing",
	store.TaskFinish:       "finish testing",
	store.TaskSignOff:      "sign it off",
	store.TaskRetest:       "retest what is reported as fixed",
	store.TaskSuppressions: "decide on suppressed findings",
	store.TaskPatch:        "approve the patch release",
	store.TaskLeftBehind:   "close an assessment that was left behind",
	store.TaskRequest:      "answer the team's request",
}

func describe(policy *rules.Policy, t store.TaskTime) string {
	switch t.Kind {
	case store.TaskEvidence:
		return "review " + readiness.NameEvidence(policy.Title(t.Requirement))
	case store.TaskBlocker:
		return "clear a blocker (" + strings.ReplaceAll(policy.Title(t.About), "_", " ") + ")"
	default:
		return kindWords[t.Kind]
	}
}
