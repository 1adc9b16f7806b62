package policy

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools"
)

// maxExamples is how many changes of a group the card names.
const maxExamples = 20

// A changeGroup is the changes that read the same.
type changeGroup struct {
	lines []string
	// shifts are those of its changes, each once. They differ only in what the lines leave out.
	shifts []*Shift
	// examples are the first of count.
	examples []tools.ProductVersion
	count    int
}

// A groupedShift is a shift with its group. It is zero if nothing would change.
type groupedShift struct {
	shift *Shift
	group *changeGroup
}

// A differ finds how versions' verdicts would shift from one policy to another, and groups them as it goes.
type differ struct {
	from, to *rules.Policy
	now      time.Time
	// groups are in the order in which they first appeared.
	groups  []*changeGroup
	byLines map[string]*changeGroup
	// byAnswers is for the versions that have nothing but their answers, as most in a large portfolio have.
	byAnswers map[string]groupedShift
}

func newDiffer(from, to *rules.Policy, now time.Time) *differ {
	return &differ{
		from:      from,
		to:        to,
		now:       now,
		byLines:   map[string]*changeGroup{},
		byAnswers: map[string]groupedShift{},
	}
}

// add compares a version of a product in service. It returns its shift, or nil if nothing would change.
func (d *differ) add(f rules.Facts) *Shift {
	found := d.shiftOf(f)
	if found.shift == nil {
		return nil
	}
	found.group.count++
	if len(found.group.examples) < maxExamples {
		found.group.examples = append(found.group.examples, tools.ProductVersionOf(f))
	}
	return found.shift
}

func (d *differ) shiftOf(f rules.Facts) groupedShift {
	if f.Assessment != nil || len(f.Tests) > 0 {
		return d.compare(f)
	}
	key := answersKey(f.Version.Answers)
	found, isKnown := d.byAnswers[key]
	if !isKnown {
		found = d.compare(f)
		d.byAnswers[key] = found
	}
	return found
}

func answersKey(answers rules.Answers) string {
	fields := slices.AppendSeq(make([]string, 0, len(answers)), maps.Keys(answers))
	slices.Sort(fields)
	key := make([]byte, 0, 512)
	for _, field := range fields {
		key = append(append(key, field...), 0)
		key = append(append(key, answers[field]...), 0)
	}
	return string(key)
}

func (d *differ) compare(f rules.Facts) groupedShift {
	shift := shiftBetween(evaluate(d.from, f, d.now), evaluate(d.to, f, d.now))
	if shift.isEmpty() {
		return groupedShift{}
	}
	group := d.groupOf(shift)
	i := slices.IndexFunc(group.shifts, func(known *Shift) bool { return reflect.DeepEqual(known, &shift) })
	if i < 0 {
		i = len(group.shifts)
		group.shifts = append(group.shifts, &shift)
	}
	return groupedShift{shift: group.shifts[i], group: group}
}

func (d *differ) groupOf(shift Shift) *changeGroup {
	lines := describeShift(shift)
	text := strings.Join(lines, "\n")
	if d.byLines[text] == nil {
		d.byLines[text] = &changeGroup{lines: lines}
		d.groups = append(d.groups, d.byLines[text])
	}
	return d.byLines[text]
}
