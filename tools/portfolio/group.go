package portfolio

import (
	"fmt"
	"math"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools/card"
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

// A tally is a [Group] that is still being counted. It must be given each product's versions one after another.
type tally struct {
	Group
	ages         []time.Duration
	timesToReady []time.Duration
	key          string
	// namedBy is the order of the product from which the name was taken.
	namedBy string
	// lastSignedOff and lastMovedOn are the last products to be counted so. One may have several live versions.
	lastSignedOff, lastMovedOn string
}

func (t *tally) addCurrent(productID string, f *figures, now time.Time) {
	t.addProduct(f)
	if f.isAssessed {
		t.addAssessment(productID, f)
	}
	if f.isOpen {
		t.ages = append(t.ages, now.Sub(f.openedAt))
	}
}

func (t *tally) addEarlierSignOff(productID string, f *figures) {
	if t.lastMovedOn != productID {
		t.lastMovedOn = productID
		t.MovedOn++
	}
	t.addAssessment(productID, f)
}

func (t *tally) addProduct(f *figures) {
	t.Products++
	if f.isReady {
		t.Ready++
	}
}

func (t *tally) addAssessment(productID string, f *figures) {
	t.Blockers += f.blockers
	if f.isSignedOff && t.lastSignedOff != productID {
		t.lastSignedOff = productID
		t.SignedOff++
	}
	if !f.readyAt.IsZero() {
		t.timesToReady = append(t.timesToReady, f.readyAt.Sub(f.openedAt))
	}
}

// group returns the finished figures.
func (t *tally) group() Group {
	g := t.Group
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
