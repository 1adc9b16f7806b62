package card

import (
	"fmt"

	"prodsec/rules"
	"prodsec/tools/assessment"
)

func (l Layout) products(r assessment.ProductList) Card {
	c := Card{Title: count(r.Total, "product")}
	if r.Query != "" {
		c.Title += " matching “" + r.Query + "”"
	}
	c.add("", each(r.Products, func(s assessment.Summary) Line { return summaryLine(s, s.ProductID, people(s.Owners)) })...)
	paginate(&c, r.Paged, len(r.Products), assessment.ListProducts, assessment.ProductQuery{Query: r.Query})
	return c
}

func (l Layout) assessments(r assessment.List) Card {
	c := Card{Title: dotted(count(r.Total, "assessment"), words(r.Status))}
	c.add("", each(r.Assessments, func(s assessment.Summary) Line {
		progress := ""
		if s.Progress != nil {
			progress = fmt.Sprintf("%d%% done", *s.Progress)
		}
		return summaryLine(s, s.AssessmentID, words(s.Status), progress)
	})...)
	paginate(&c, r.Paged, len(r.Assessments), assessment.ListAssessments, assessment.Query{Status: r.Status})
	return c
}

func summaryLine(s assessment.Summary, details ...string) Line {
	mark, verdict := Stop, s.Verdict
	if s.Verdict == assessment.Ready {
		mark = Go
	}
	if s.Status == rules.StatusComplete {
		verdict += ", signed off"
	}
	if s.Blockers > 0 {
		verdict += ", " + count(s.Blockers, "blocker")
	}
	return line(mark, strong(Clip(s.Title(), 80)), plain("  "+verdict+"  "), faint(dotted(details...)))
}

// paginate says which part of a list is shown, and offers the next.
func paginate(c *Card, page assessment.Paged, shown int, tool string, query any) {
	end := page.Offset + shown
	if shown > 0 && shown < page.Total {
		c.Subtitle = Text{plainf("%s to %s of %s", number(page.Offset+1), number(end), number(page.Total))}
	}
	if end < page.Total {
		next := button("Next page", tool, query)
		next.Intent.Calls[0], next.Intent.Turn = next.Intent.Calls[0].With("offset", end), true
		c.Actions = append(c.Actions, next)
	}
}
