package metrics_test

import (
	"fmt"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/metrics"
	. "prodsec/tools/toolstest"
)

// BenchmarkYearReport reports on a year in which 2,000 products had 10,000 assessments, as the year before it did too.
// Each had six turns, three tasks, a sign-off and four findings. One in five had a waiver.
func BenchmarkYearReport(b *testing.B) {
	const products, versions = 2000, 10
	t := newTeam(b)
	began := time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC)
	for version := range versions {
		err := t.DB.Write(b.Context(), func(tx *store.Tx) error {
			for product := range products {
				tx.Now = began.AddDate(version/5, 0, version%5*65).Add(time.Duration(product) * 40 * time.Minute)
				if err := assess(tx, t.Settings.Policy, product, version); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}

	for _, label := range []string{"", "Tier=0"} {
		b.Run("label="+label, func(b *testing.B) {
			var r metrics.Report
			for b.Loop() {
				r = t.report(metrics.Request{From: "2026-01-01", To: "2026-12-31", Label: label})
			}
			want := map[string]int{"": 10000, "Tier=0": 5000}[label]
			got := []int{
				r.Opened,
				r.Previous.SignedOff,
				r.DaysToReady.OnTeam.Count,
				*r.ReviewsDone / 3,
				*r.FindingsOpened / 4,
			}
			Same(b, "counts", got, []int{want, want, want, want, want})
		})
	}
}

// assess stores one version's whole assessment, and moves tx.Now on as it does.
func assess(tx *store.Tx, policy *rules.Policy, product, version int) error {
	name := fmt.Sprint(version)
	f := rules.Facts{
		Product: rules.Product{
			ID:        productID(product),
			Name:      fmt.Sprint("Product ", product),
			Version:   name,
			CreatedAt: tx.Now,
		},
		Version:    rules.Version{Name: name, CreatedAt: tx.Now},
		Assessment: &rules.Assessment{Status: rules.StatusIntake, OpenedAt: tx.Now},
	}
	a := f.Assessment
	if err := tx.SaveProduct(f.Product, f.Version, nil); err != nil {
		return err
	}
	if version == 0 {
		f.Product.Labels = rules.Labels{{Name: "Tier", Value: fmt.Sprint(product % 2)}}
		if err := tx.SaveLabels(f.Product, nil); err != nil {
			return err
		}
	}
	if err := tx.AddAssessment(f, a); err != nil {
		return err
	}
	for round := range 3 {
		if err := takeTurns(tx, a, time.Duration(1+(product+round)%50)*time.Hour); err != nil {
			return err
		}
	}
	if product%5 == 0 {
		waiver := rules.Waiver{
			State:     rules.WaiverGranted,
			Decided:   rules.Act{At: tx.Now},
			ExpiresAt: tx.Now.AddDate(0, 3, 0),
		}
		if err := tx.AddWaiver(a.ID, &waiver); err != nil {
			return err
		}
	}

	low := rules.TestFinding{Service: "SAST", Tool: "lint", Severity: rules.Low}
	found := store.TestFindingChanges{Act: rules.Act{At: tx.Now}, Added: []rules.TestFinding{low, low, low, low}}
	if err := tx.SaveTestFindings(&f, found); err != nil {
		return err
	}
	a.Status, a.ReadyAt = rules.StatusComplete, tx.Now
	if err := tx.UpdateAssessment(a); err != nil {
		return err
	}
	signOff := rules.SignOff{Signed: rules.Act{At: tx.Now}, Policy: policy.Digest}
	if err := tx.AddSignOff(&signOff, f, rules.Verdict{}, policy, nil); err != nil {
		return err
	}
	if err := tx.NoteBacklog(f.Product.ID); err != nil {
		return err
	}
	return tx.EndVersion(a.ID, "", tx.Now.AddDate(0, 2, 0))
}

// takeTurns gives the team a turn, and then security one, with a task.
func takeTurns(tx *store.Tx, a *rules.Assessment, each time.Duration) error {
	if err := tx.SetClock(a, rules.Clock{Turn: rules.Team}); err != nil {
		return err
	}
	tx.Now = tx.Now.Add(each)
	if err := tx.SetClock(a, rules.Clock{Turn: rules.Security}); err != nil {
		return err
	}
	task := store.TaskID{AssessmentID: a.ID, Kind: store.TaskEvidence}
	if err := tx.OpenTaskTime(store.TaskTime{TaskID: task, Began: tx.Now, Due: tx.Now.Add(rules.Day)}); err != nil {
		return err
	}
	tx.Now = tx.Now.Add(each)
	return tx.CloseTaskTime(task, store.TaskDone)
}
