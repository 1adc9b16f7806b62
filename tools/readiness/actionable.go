package readiness

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/patch"
)

// BlockPatchDue is in a list of things to do, and never in a verdict. It stands for what a version lacks of its own,
// and would get from the approval of a patch release.
const BlockPatchDue rules.BlockerKind = "patch_due"

// The About and the Text of that blocker.
const (
	AboutPatchRelease = "patch release"
	PatchDueText      = "Patch release: awaiting approval"
)

// Actionable returns the blockers in v that someone must act on. Before an assessment, that is all of them.
func Actionable(f rules.Facts, v rules.Verdict) []rules.Blocker {
	needsNoAction := func(b rules.Blocker) bool { return f.Assessment != nil && !NeedsAction(f, b) }
	return slices.DeleteFunc(slices.Clone(v.Blockers), needsNoAction)
}

// WithPatchDue returns f's blockers as they are, unless f needs only the approval of a patch release. The team then
// owes nothing, so one blocker that waits on security takes the place of the team's. It may query the database.
func WithPatchDue(c *tools.Context, f rules.Facts, blockers []rules.Blocker) ([]rules.Blocker, error) {
	isTeams := func(b rules.Blocker) bool { return b.WaitingOn == rules.Team }
	if !slices.ContainsFunc(blockers, isTeams) {
		return blockers, nil
	}
	plan, err := patch.Due(c, f)
	if err != nil {
		return nil, err
	}
	if plan == nil {
		return blockers, nil
	}

	approval := rules.Blocker{
		Kind:      BlockPatchDue,
		About:     AboutPatchRelease,
		Text:      PatchDueText,
		WaitingOn: rules.Security,
		Since:     f.Assessment.OpenedAt,
		Rules:     []string{},
	}
	return append(slices.DeleteFunc(slices.Clone(blockers), isTeams), approval), nil
}
