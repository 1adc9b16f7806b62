package task

import (
	"slices"
	"strings"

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
	// Clears has, for each of Tasks, the about of the blocker that it would clear, or "".
	Clears []string `json:"-"`
	// Channel is the product's own channel.
	Channel string `json:"-"`
}

// ListOverdueExcept lists the assessments in which security is late, longest overdue first. It never returns nil.
// It leaves out the tasks that would clear the given blockers, whose abouts are by assessment id.
func ListOverdueExcept(c *tools.Context, blockers map[string][]string) ([]Overdue, error) {
	recorded, err := c.AllOpenTaskTimes()
	if err != nil {
		return nil, err
	}
	all := []Overdue{}
	err = c.LoadEach(store.OverdueList(c.Now), func(f rules.Facts) {
		late := OverdueOf(c, f, recorded[f.Assessment.ID], blockers[f.Assessment.ID])
		if len(late.Tasks) > 0 {
			all = append(all, late)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b Overdue) int { return a.ReviewDue.Compare(b.ReviewDue) })
	return all, nil
}

// OverdueOf describes those of the open stretches that are overdue, except any that would clear one of the blockers.
func OverdueOf(c *tools.Context, f rules.Facts, recorded []store.TaskTime, blockers []string) Overdue {
	late := Overdue{ProductVersion: tools.ProductVersionOf(f), Channel: f.Product.Channel}
	for _, t := range recorded {
		clears := blockerOf(f.Assessment, t)
		if t.IsOverdue(c.Now) && !slices.Contains(blockers, clears) {
			late.add(c.Policy, t, clears)
		}
	}
	return late
}

func (o *Overdue) add(policy *rules.Policy, t store.TaskTime, clears string) {
	if len(o.Tasks) == 0 || t.Due.Before(o.ReviewDue) {
		o.ReviewDue = t.Due
	}
	if words := Describe(policy, t); !slices.Contains(o.Tasks, words) {
		o.Tasks = append(o.Tasks, words)
		o.Clears = append(o.Clears, clears)
	}
}

// blockerOf returns the about of the one blocker that a task would clear, or "" if there is no such blocker.
func blockerOf(a *rules.Assessment, t store.TaskTime) string {
	switch t.Kind {
	case store.TaskEvidence:
		return t.Requirement
	case store.TaskBlocker:
		return t.About
	case store.TaskRetest:
		return string(rules.BlockRetest)
	case store.TaskPatch:
		return readiness.AboutPatchRelease
	case store.TaskWaiver:
		if i := slices.IndexFunc(a.Waivers, func(w rules.Waiver) bool { return w.ID == t.About }); i >= 0 {
			return a.Waivers[i].Requirement
		}
	}
	return ""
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
	store.TaskAnswer:       "answer the team's question",
	store.TaskLeftBehind:   "close an assessment that was left behind",
	store.TaskRequest:      "answer the team's request",
}

// Describe words a task as what security must do, as in "review the SBOM".
func Describe(policy *rules.Policy, t store.TaskTime) string {
	switch t.Kind {
	case store.TaskEvidence:
		return "review " + readiness.NameEvidence(policy.Title(t.Requirement))
	case store.TaskBlocker:
		return "clear a blocker (" + strings.ReplaceAll(policy.Title(t.About), "_", " ") + ")"
	default:
		return kindWords[t.Kind]
	}
}
