package portfolio

import (
	"fmt"
	"math"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A Group has the figures of some products. The ages are those of their open assessments.
// The time to ready runs from the opening of an assessment until it is first READY.
type Group struct {
	Name     string `json:"name"`
	Products int    `json:"products"`
	Ready    int    `json:"ready"`
	Blockers int    `json:"blockers"`
	// SignedOff counts the products that have a signed-off version.
	SignedOff int `json:"signed_off"`
	// MovedOn counts the signed-off products that have started a new version.
	MovedOn           int      `json:"moved_on,omitempty"`
	MedianAgeDays     *float64 `json:"median_age_days,omitempty"`
	OldestDays        *float64 `json:"oldest_days,omitempty"`
	MedianDaysToReady *float64 `json:"median_days_to_ready,omitempty"`
}

// A tally is a [Group] that is still being counted.
type tally struct {
	Group
	ages         []time.Duration
	timesToReady []time.Duration
	// signedOff and movedOn are by product id, because a product may have several live versions.
	signedOff, movedOn map[string]bool
}

func newTally(name string) *tally {
	return &tally{Group: Group{Name: name}, signedOff: map[string]bool{}, movedOn: map[string]bool{}}
}

func (t *tally) addCurrent(f rules.Facts, v rules.Verdict, now time.Time) {
	t.addProduct(v)
	if f.Assessment == nil {
		return
	}
	t.addAssessment(f, v)
	if f.Assessment.Status.Open() {
		t.ages = append(t.ages, now.Sub(f.Assessment.OpenedAt))
	}
}

func (t *tally) addEarlierSignOff(f rules.Facts, v rules.Verdict) {
	t.movedOn[f.Product.ID] = true
	t.addAssessment(f, v)
}

func (t *tally) addProduct(v rules.Verdict) {
	t.Products++
	if v.Ready {
		t.Ready++
	}
}

func (t *tally) addAssessment(f rules.Facts, v rules.Verdict) {
	for _, b := range v.Blockers {
		if readiness.NeedsAction(f, b) {
			t.Blockers++
		}
	}
	a := f.Assessment
	if a.Status == rules.StatusComplete {
		t.signedOff[f.Product.ID] = true
	}
	if !a.ReadyAt.IsZero() {
		t.timesToReady = append(t.timesToReady, a.ReadyAt.Sub(a.OpenedAt))
	}
}

// group returns the finished figures.
func (t *tally) group() Group {
	g := t.Group
	g.SignedOff = len(t.signedOff)
	g.MovedOn = len(t.movedOn)
	if len(t.ages) > 0 {
		g.MedianAgeDays = InDays(Median(t.ages))
		g.OldestDays = InDays(slices.Max(t.ages))
	}
	if len(t.timesToReady) > 0 {
		g.MedianDaysToReady = InDays(Median(t.timesToReady))
	}
	return g
}

// Median sorts all, which must not be empty, and returns its median.
func Median(all []time.Duration) time.Duration {
	slices.Sort(all)
	lower := all[(len(all)-1)/2]
	upper := all[len(all)/2]
	return (lower + upper) / 2
}

// InDays rounds to a tenth of a day.
func InDays(d time.Duration) *float64 {
	return new(math.Round(10*float64(d)/float64(rules.Day)) / 10)
}

// DrawGroup draws a group's figures under the given name.
func DrawGroup(g Group, name string) card.Line {
	var notes []string
	if g.MedianAgeDays != nil {
		notes = append(notes, "Median age "+wholeDays(*g.MedianAgeDays), "oldest "+wholeDays(*g.OldestDays))
	}
	if g.MedianDaysToReady != nil {
		notes = append(notes, "median time to READY "+wholeDays(*g.MedianDaysToReady))
	}
	if g.MovedOn > 0 {
		const format = "%s signed off, of which %s with the next version begun"
		notes = append(notes, fmt.Sprintf(format, card.Number(g.SignedOff), card.Number(g.MovedOn)))
	}

	ready := card.Number(g.Ready) + " READY"
	counts := card.Join(card.Count(g.Products, "product"), ready, card.Count(g.Blockers, "blocker"))
	return card.Line{
		Text: card.Text{card.Strong(card.Clip(name, 60)), card.Plain("  " + counts)},
		Note: card.Join(notes...),
	}
}

func wholeDays(days float64) string { return card.Count(int(math.Round(days)), "day") }
