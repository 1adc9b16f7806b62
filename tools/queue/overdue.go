package queue

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
	"prodsec/tools/task"
)

// maxOverdueShown is how many assessments the admins' message names.
const maxOverdueShown = 10

// OverdueQuery is the arguments of get_overdue_news.
type OverdueQuery struct {
	// ToldAt is when the tasks were marked as told, as [OverdueAt] writes it.
	ToldAt string `json:"told_at"`
}

// OverdueAt returns the query for the tasks that were marked as told at t.
func OverdueAt(t time.Time) OverdueQuery {
	return OverdueQuery{ToldAt: t.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)}
}

// OverdueNews is the assessments in which a task has become overdue, and still is.
type OverdueNews struct {
	// Assessments are the first of Total.
	Assessments []task.Overdue `json:"assessments"`
	Total       int            `json:"total"`
	// Earlier counts the other assessments in which security is late.
	Earlier int `json:"earlier"`
}

var getOverdueNews = tools.Define(tools.Tool[OverdueQuery, OverdueNews]{
	Name:        "get_overdue_news",
	Description: "The assessments in which a task has just become overdue.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Run:         overdueNews,
	Card:        overdueCard,
})

// OverdueRequest returns the call whose result is [OverdueNews].
func OverdueRequest(in OverdueQuery) card.Request { return card.NewRequest(getOverdueNews.Name, in) }

func overdueNews(c *tools.Context, in OverdueQuery) (OverdueNews, error) {
	var (
		fresh   []indexedAgenda
		earlier int
	)
	isOverdue := func(t store.TaskTime) bool { return t.IsOverdue(c.Now) }
	isFresh := func(t store.TaskTime) bool { return isOverdue(t) && OverdueAt(t.Told) == in }
	err := agendas.Each(c, func(_ string, entries []indexedAgenda) {
		for _, a := range entries {
			switch {
			case slices.ContainsFunc(a.Recorded, isFresh):
				a.Recorded = slices.Clone(a.Recorded)
				fresh = append(fresh, a)
			case slices.ContainsFunc(a.Recorded, isOverdue):
				earlier++
			}
		}
	})
	if err != nil {
		return OverdueNews{}, err
	}

	slices.SortFunc(fresh, func(a, b indexedAgenda) int {
		return cmp.Or(a.Clock.Due.Compare(b.Clock.Due), a.number-b.number)
	})
	first := tools.PageOf(fresh, store.Page{Limit: maxOverdueShown})
	shown, err := store.Gather(c.Tx, first, func(a indexedAgenda) (task.Overdue, error) {
		f, err := c.Assessment(a.AssessmentID)
		if err != nil {
			return task.Overdue{}, err
		}
		return task.OverdueOf(c, f, a.Recorded, nil), nil
	})
	if err != nil {
		return OverdueNews{}, err
	}
	return OverdueNews{Assessments: shown, Total: len(fresh), Earlier: earlier}, nil
}

func overdueCard(l card.Layout, n OverdueNews) card.Card {
	allLate := portfolio.Filter{ReviewOverdue: new(true)}
	c := card.Card{
		Mark:    card.Warning,
		Title:   "Security is late on " + card.Count(n.Total, "assessment"),
		Actions: []card.Action{card.Button("All that is overdue", "list_assessments", allLate)},
		Footer:  card.Text{card.Plain("I will not write about these tasks again. They lead the digest until done.")},
	}
	lines := card.Lines(n.Assessments, func(o task.Overdue) card.Line { return overdueLine(l, o) })
	if more := n.Total - len(n.Assessments); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Number(more)+" more."))
	}
	if n.Earlier > 0 {
		lines = append(lines, card.FaintLine("It was late already on "+card.Count(n.Earlier, "other assessment")+"."))
	}
	c.Add("", lines...)
	return c
}

func overdueLine(l card.Layout, o task.Overdue) card.Line {
	tasks := card.Plain(" · " + card.Clip(strings.Join(o.Tasks, ", "), 200) + "  ")
	details := card.Join(readiness.AssigneeWords(o.Assignee), "due "+readiness.DueDay(l, o.ReviewDue))
	line := card.NewLine(card.None, card.Strong(card.Clip(o.Title(), 80)), tasks, card.Faint(details))
	line.Actions = []card.Action{card.FormButton("Assign", "assign", o.AssessmentID)}
	return line
}
