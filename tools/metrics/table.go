package metrics

// This file words a report once, for both its card and its page.

import (
	"fmt"
	"slices"

	"prodsec/tools/card"
)

const (
	notKnown = "not known"
	none     = "none"
)

// A table is a group of figures.
type table struct {
	Heading string
	Rows    []row
	// Chart, if set, goes with the rows.
	Chart *card.Chart
}

// A row is one figure, in the period and in the one before.
type row struct {
	Label, Now, Before string
	// IsPart marks a share of the row above.
	IsPart bool
}

func (r Report) row(label string, word func(Figures) string) row {
	return row{Label: label, Now: word(r.Figures), Before: word(r.Previous)}
}

func (r Report) title() string {
	period := r.Period
	if !r.Closed {
		period += " so far"
	}
	return card.Join("Security report", period, r.Label)
}

func (r Report) subtitle() string {
	if r.dates == r.Period { // the title has them
		return "Compared with " + r.Previous.Period
	}
	return card.Join(r.dates, "compared with "+r.Previous.Period)
}

func (r Report) tables() []table {
	atEnd := " at the end"
	if !r.Closed {
		atEnd = " now"
	}
	assessments := table{Heading: "Assessments", Chart: r.trendChart(), Rows: []row{
		r.row("Opened", func(f Figures) string { return card.Number(f.Opened) }),
		r.row("Signed off", func(f Figures) string { return card.Number(f.SignedOff) }),
		r.row("Products with a live sign-off", func(f Figures) string { return share(f.ProductsLive, f.Products) }),
	}}
	days := table{Heading: "Days taken: median / 90th percentile", Chart: r.waitChart(), Rows: slices.Concat(
		r.waitRows("To READY", func(f Figures) Wait { return f.DaysToReady }),
		r.waitRows("To sign-off", func(f Figures) Wait { return f.DaysToSignOff }),
	)}
	reviews := table{Heading: "Reviews", Rows: []row{
		r.row("Done in time", Figures.reviewsInTime),
		r.row("Overdue"+atEnd, func(f Figures) string { return ifKnown(f.ReviewsOverdue) }),
	}}
	findings := table{Heading: "Findings", Rows: []row{
		r.row("Opened", func(f Figures) string { return ifKnown(f.FindingsOpened) }),
		r.row("Fixed", func(f Figures) string { return ifKnown(f.FindingsFixed) }),
		r.row("Overdue"+atEnd, func(f Figures) string { return ifKnown(f.FindingsOverdue) }),
	}}
	waivers := table{Heading: "Waivers", Rows: []row{
		r.row("Granted", func(f Figures) string { return card.Number(f.WaiversGranted) }),
		r.row("In force"+atEnd, func(f Figures) string { return card.Number(f.WaiversInForce) }),
	}}

	if !r.HasFindings {
		return []table{assessments, days, reviews, waivers}
	}
	return []table{assessments, days, reviews, findings, waivers}
}

func (r Report) waitRows(label string, of func(Figures) Wait) []row {
	whole := r.row(label, func(f Figures) string { return of(f).words(of(f).Days) })
	if of(r.Figures).Count+of(r.Previous).Count == 0 {
		return []row{whole}
	}
	onTeam := r.row("waiting on the team", func(f Figures) string { return of(f).words(of(f).OnTeam) })
	onSecurity := r.row("waiting on security", func(f Figures) string { return of(f).words(of(f).OnSecurity) })
	onTeam.IsPart, onSecurity.IsPart = true, true
	return []row{whole, onTeam, onSecurity}
}

// words writes the whole of a wait, or one party's part of it.
func (w Wait) words(part Days) string {
	if w.Count == 0 {
		return none
	}
	if part.Count == 0 {
		return notKnown
	}
	text := card.Decimal(*part.Median) + " / " + card.Decimal(*part.P90)
	if part.Count < w.Count {
		text += fmt.Sprintf(" (known for %s of %s)", card.Number(part.Count), card.Number(w.Count))
	}
	return text
}

func (f Figures) reviewsInTime() string {
	if f.ReviewsDone == nil {
		return notKnown
	}
	return share(*f.ReviewsInTime, *f.ReviewsDone)
}

func ifKnown(count *int) string {
	if count == nil {
		return notKnown
	}
	return card.Number(*count)
}

// share rounds down, so that 100% means all. Only none is 0%, and nearly all is not just 99%.
func share(part, whole int) string {
	if whole == 0 {
		return none
	}
	rounded := fmt.Sprintf("%d%%", 100*part/whole)
	switch {
	case part > 0 && 100*part < whole:
		rounded = "<1%"
	case part < whole && 100*part > 99*whole:
		rounded = ">99%"
	}
	return fmt.Sprintf("%s (%s of %s)", rounded, card.Number(part), card.Number(whole))
}

// warning leads a report whose zeros would otherwise read as a period in which nothing happened. It may be empty.
func (r Report) warning() string {
	if r.Label == "" || r.Products > 0 {
		return ""
	}
	return r.unlabelled() + " A label counts only from when it is given, so ask for a later period, or without it."
}

func (f Figures) unlabelled() string {
	return "No product in service had this label at the end of " + f.Period + "."
}

// notes say why a figure is missing, or covers less than it seems to.
func (r Report) notes() []string {
	var notes []string
	if r.Label != "" && r.Previous.Products == 0 {
		notes = append(notes, r.Previous.unlabelled())
	}
	for _, f := range []Figures{r.Figures, r.Previous} {
		if f.ReviewsSince != "" {
			notes = append(notes, "Reviews are counted from "+f.ReviewsSince+", when their timing began.")
		}
	}
	isUnknown := func(row row) bool { return row.Now == notKnown || row.Before == notKnown }
	if slices.ContainsFunc(r.tables(), func(t table) bool { return slices.ContainsFunc(t.Rows, isUnknown) }) {
		notes = append(notes, "What is not known was not yet being recorded.")
	}
	return notes
}

// trendChart returns nil if it would have no bar.
func (r Report) trendChart() *card.Chart {
	if r.Opened+r.SignedOff == 0 {
		return nil
	}
	chart := card.Chart{Title: "Assessments by " + r.TrendBy}
	opened, signed := card.Series{Name: "Opened"}, card.Series{Name: "Signed off"}
	for _, step := range r.Trend {
		chart.Categories = append(chart.Categories, step.Label)
		opened.Values = append(opened.Values, float64(step.Opened))
		signed.Values = append(signed.Values, float64(step.SignedOff))
	}
	chart.Series = []card.Series{opened, signed}
	return &chart
}

// waitChart has only the medians that are known, since a missing bar would read as no wait. It may return nil.
func (r Report) waitChart() *card.Chart {
	chart := card.Chart{Title: "Median days spent waiting"}
	team, security := card.Series{Name: "On the team"}, card.Series{Name: "On security"}
	add := func(category string, w Wait) {
		if w.OnTeam.Count > 0 {
			chart.Categories = append(chart.Categories, category)
			team.Values = append(team.Values, *w.OnTeam.Median)
			security.Values = append(security.Values, *w.OnSecurity.Median)
		}
	}
	add("To READY, before", r.Previous.DaysToReady)
	add("To READY", r.DaysToReady)
	add("To sign-off, before", r.Previous.DaysToSignOff)
	add("To sign-off", r.DaysToSignOff)

	chart.Series = []card.Series{team, security}
	if chart.Max() == 0 {
		return nil
	}
	return &chart
}
