package policy

import (
	"maps"
	"slices"
	"time"

	"prodsec/rules"
)

// A differ finds how versions' verdicts would shift from one policy to another.
type differ struct {
	from, to *rules.Policy
	now      time.Time
	// byAnswers has the shifts of the versions that have nothing but their answers, as most in a large portfolio have.
	byAnswers map[string]*Shift
}

func newDiffer(from, to *rules.Policy, now time.Time) *differ {
	return &differ{from: from, to: to, now: now, byAnswers: map[string]*Shift{}}
}

// shiftOf returns the shift of a version of a product in service. The caller must not change it.
func (d *differ) shiftOf(f rules.Facts) *Shift {
	if f.Assessment != nil || len(f.Tests) > 0 {
		return d.compare(f)
	}
	key := answersKey(f.Version.Answers)
	if d.byAnswers[key] == nil {
		d.byAnswers[key] = d.compare(f)
	}
	return d.byAnswers[key]
}

func (d *differ) compare(f rules.Facts) *Shift {
	return new(shiftBetween(evaluate(d.from, f, d.now), evaluate(d.to, f, d.now)))
}

func answersKey(answers rules.Answers) string {
	var key []byte
	for _, field := range slices.Sorted(maps.Keys(answers)) {
		key = append(append(key, field...), 0)
		key = append(append(key, answers[field]...), 0)
	}
	return string(key)
}
