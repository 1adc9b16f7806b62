package release_test

import (
	"fmt"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card/cardtest"
	"prodsec/tools/patch"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestAPatchReleaseOfAVersionThatDoesNotExistYet(t *testing.T) {
	t.Parallel()
	f := signed(t)
	Same(t, "obstacles", f.preview("6.0.1").Obstacles, []string{})
	Same(t, "the version after a look", f.Readiness(planner).Version, "6.0")

	report := f.patch("6.0.1").Report
	Same(t, "the version", report.Version, "6.0.1")
	Same(t, "the stage", report.Stage, rules.StageSignedOff)
	Same(t, "changed since", report.SignOff.ChangedSince, []string{})
	f.Refused(tools.Conflict, Reviewer, "approve_patch_release", version("6.0.1"))
	f.Refused(tools.Conflict, Reviewer, "approve_patch_release", version("6.0"))
}

func TestWhatStopsAPatchRelease(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name   string
		before func(fixture)
		want   []string
	}{
		{
			name:   "no SBOM of its own",
			before: func(fixture) {},
			want:   []string{"SCA is not complete; each version needs its own"},
		},
		{
			name: "an SBOM that awaits review",
			before: func(f fixture) {
				f.start("6.0.1")
				f.sendSBOM(planner, router)
			},
			want: []string{"SBOM: awaiting review", "SCA is not complete; each version needs its own"},
		},
		{
			name: "a vulnerability and a test finding",
			before: func(f fixture) {
				f.start("6.0.1")
				f.review(f.sendSBOM(planner, oldLogger), "accept")
				f.scan(map[string]string{"sql-injection": "error"})
			},
			want: []string{"1 blocking vulnerability", "1 blocking test finding"},
		},
		{
			name:   "a test finding of the last version",
			before: func(f fixture) { f.scan(map[string]string{"sql-injection": "error"}) },
			want:   []string{"1 blocking test finding", "SCA is not complete; each version needs its own"},
		},
		{
			name: "evidence that has expired",
			before: func(f fixture) {
				f.Advance(350 * rules.Day)
				f.start("6.0.1")
				f.review(f.sendSBOM(planner, router), "accept")
			},
			want: []string{"Architecture diagram: missing; the last version's has expired"},
		},
		{
			name: "another answer, although every test was done again",
			before: func(f fixture) {
				f.save(`"version": "6.0.1", "answers": {"has_internet_connectivity": false}`)
				f.review(f.sendSBOM(planner, router), "accept")
				f.setService(apiTest, "complete")
				f.setService("SBOM Review", "complete")
			},
			want: []string{"The answers are not those that were signed off: has_internet_connectivity"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			f := signedWithSBOM(t, router)
			test.before(f)
			before := f.Readiness(planner)
			Same(t, "obstacles", f.obstacles("6.0.1"), test.want)
			Same(t, "the product", f.Readiness(planner), before)
		})
	}
}

func TestAPatchReleaseNeedsAnEarlierSignOff(t *testing.T) {
	t.Parallel()
	Sample(t).Refused(tools.Conflict, Reviewer, "approve_patch_release", version("6.0.1"))
}

func TestAPatchReleaseIsBoundToWhatWasShown(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.start("6.0.1")
	f.review(f.sendSBOM(planner, router), "accept")
	approval := func() string {
		return fmt.Sprintf(`{"product_id": "PROD-010", "version": "6.0.1", "seen": %q}`, f.preview("6.0.1").Token)
	}

	shown := approval()
	f.review(f.sendSBOM(planner, router, newLogger), "accept")
	f.Refused(tools.Stale, Reviewer, "approve_patch_release", shown)
	f.Do(Reviewer, "approve_patch_release", approval())
}

func TestAFormerOwnerCannotApproveAPatchRelease(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.save(`"owners": ["riley@example.com"]`)
	f.save(`"owners": ["imani@example.com"]`)
	f.Advance(time.Hour)
	f.Refused(tools.Forbidden, Reviewer, "approve_patch_release", version("6.0.1"))

	f.Settings.AllowSelfApproval = true
	f.Configure(f.Settings)
	Same(t, "self-approved", f.patch("6.0.1").Report.SignOff.SelfApproved, true)
}

func TestAPatchReleaseAcceptsWhatTheTeamOfferedAgain(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.start("6.0.1")
	f.Do(imani, "carry_evidence", `{"product_id": "PROD-010"}`)
	Same(t, "the stage", f.patch("6.0.1").Report.Stage, rules.StageSignedOff)
}

func TestAPatchReleaseFollowsTheLiveVersionOfItsLine(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.save(`"keeps_versions": true`)
	f.patch("7.0")
	Same(t, "6.0.1 follows", f.preview("6.0.1").Follows.Version, "6.0")
	Same(t, "7.0.1 follows", f.preview("7.0.1").Follows.Version, "7.0")
	Same(t, "8 follows", f.preview("8").Follows.Version, "7.0")
}

func TestReviewersHearOnceThatAPatchReleaseIsDue(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	heard := func() (count int) {
		for _, task := range f.news(Admin, rules.Security).Tasks {
			if task.Kind == store.TaskPatch {
				count++
			}
		}
		return count
	}
	f.start("6.0.1")
	Same(t, "before its SBOM", f.tasks(), nil)
	f.review(f.sendSBOM(planner, router), "accept")
	Same(t, "tasks", f.tasks(), []store.TaskKind{store.TaskPatch})
	Same(t, "heard", heard(), 1)

	f.scan(map[string]string{"weak-hash": "warning"})
	Same(t, "heard after another build", heard(), 0)
	f.scan(map[string]string{"sql-injection": "error"})
	Same(t, "tasks while a finding blocks", f.tasks(), nil)
	f.scan(nil)
	Same(t, "heard once that is fixed", heard(), 1)
}

func TestAWeekOfAPipeline(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.Advance(7 * rules.Day)
	const sbom = `{
		"product_id": "PROD-010", "version": "6.0.1", "evidence_type": "sbom", "scope": "app", "file_id": "FILE_ID"}`
	upload := func(who tools.Caller) *tools.Refusal {
		return f.TryFile(who, "submit_evidence", sbom, "bom.json", scatest.SBOM(router, newLogger)).Refusal
	}
	if refusal := upload(imani); refusal == nil || refusal.Code != tools.NotFound {
		t.Errorf("a person who names a new version: %v", refusal)
	}
	for range 2 {
		Same(t, "the pipeline's upload", upload(Pipeline(planner)), nil)
	}
	Same(t, "live", f.live(), []string{"6.0 signed_off"})

	drawn := f.GoldenCall(Reviewer, "get_news", f.gather(rules.Security), "patch").Card(f.Layout())
	for _, button := range cardtest.Buttons(drawn) {
		if button.Primary {
			click := button.Intent.Calls[0]
			f.Do(Reviewer, click.Tool, string(click.Arguments))
		}
	}
	Same(t, "live after one click", f.live(), []string{"6.0.1 signed_off"})
}

// withChanges has a 6.0.1 that differs from 6.0 in every way that a patch release's card shows.
func withChanges(t *testing.T) fixture {
	f := signedWithSBOM(t, router, "pkg:npm/parser@1.0.0", "pkg:npm/left-pad@1.0.0")
	f.scan(map[string]string{"weak-hash": "warning"})
	f.Advance(7 * rules.Day)
	f.start("6.0.1")
	f.review(f.sendSBOM(planner, router, "pkg:npm/parser@3.0.0", newLogger), "accept")
	f.scan(map[string]string{"unchecked-error": "note"})
	return f
}

func TestWhatAPatchReleaseChanges(t *testing.T) {
	t.Parallel()
	changes := withChanges(t).preview("6.0.1").Changes
	Same(t, "components", changes.Components.First, []patch.ComponentChange{
		{Ecosystem: "npm", Name: "logger", To: "2.17.1"},
		{Ecosystem: "npm", Name: "parser", From: "1.0.0", To: "3.0.0"},
		{Ecosystem: "npm", Name: "left-pad", From: "1.0.0"},
	})
	Same(t, "new vulnerabilities", changes.NewVulnerabilities.Total, 0)
	Same(t, "vulnerabilities gone", changes.GoneVulnerabilities.Total, 1)
	Same(t, "new findings", changes.NewFindings.Total, 1)
	Same(t, "closed findings", changes.ClosedFindings.Total, 1)
}
