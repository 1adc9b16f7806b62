package card

import (
	"prodsec/rules"
	"prodsec/tools/assessment"
)

func (l Layout) assessment(r assessment.Assessment) Card {
	c := l.readiness(r.Readiness)
	if r.AssessmentID != "" && r.Status.Open() && len(r.Outstanding) == 0 {
		c.add("", line(Done, plain("Nothing stands in the way of a sign-off.")))
	}
	return c
}

func (l Layout) status(r assessment.Status) Card {
	c := Card{Title: dotted("Status", r.Title()), Subtitle: subtitle(r.Subject), Footer: l.footer(r.Basis)}
	addServices(&c, r.Services, r.Progress, r.Undecided)
	addBlockers(&c, r.Subject, r.Blockers, r.AsOf)
	return c
}

func (l Layout) blockers(r assessment.Blockers) Card {
	c := Card{Mark: Blocked, Title: dotted(count(len(r.Blockers), "blocker"), r.Title()), Subtitle: subtitle(r.Subject), Footer: l.footer(r.Basis)}
	if len(r.Blockers) == 0 {
		c.Mark, c.Title = None, dotted("No blockers", r.Title())
	}
	addBlockers(&c, r.Subject, r.Blockers, r.AsOf)
	return c
}

const maxSubmissions = 15

func (l Layout) evidence(r assessment.EvidenceStatus) Card {
	c := Card{Title: dotted("Evidence", r.Title()), Subtitle: subtitle(r.Subject), Footer: l.footer(r.Basis)}
	c.add("Required", each(r.Evidence, l.evidenceLine)...)
	shown := r.Submissions[:min(len(r.Submissions), maxSubmissions)]
	lines := each(shown, l.submission)
	if more := len(r.Submissions) - len(shown); more > 0 {
		lines = append(lines, line(None, faint("And "+count(more, "older submission")+".")))
	}
	c.add("Submissions", lines...)
	return c
}

func (l Layout) submission(s assessment.Submission) Line {
	mark, outcome := Waiting, "awaiting review"
	if s.Review != rules.ReviewPending {
		mark, outcome = Done, string(s.Review)+" by "+s.Reviewed.By.Label()+" on "+l.date(s.Reviewed.At)
	}
	if s.Review == rules.ReviewRejected {
		mark, outcome = Missing, outcome+": "+s.Reviewed.Reason
	}
	return Line{
		Mark: mark, Text: Text{strong(s.Title), plain("  " + s.URL + Clip(s.Text, 600) + s.File.Name)},
		Note: dotted(s.ID, "from "+s.Submitted.By.Label()+" on "+l.date(s.Submitted.At), outcome),
	}
}

func (l Layout) product(r assessment.Product) Card {
	c := Card{Title: r.Title(), Subtitle: subtitle(r.Subject)}
	var details []Line
	detail := func(label, value string) {
		if value != "" {
			details = append(details, line(None, strong(label), plain("  "+value)))
		}
	}
	for _, owner := range r.Owners {
		detail("Owner", dotted(owner.Name, owner.ID()))
	}
	detail("Type", r.Type)
	detail("Environment", r.Environment)
	detail("Channel", r.Channel)
	detail("Repository", r.RepositoryURL)
	detail("Test URL", r.TestURL)
	c.add("", details...)
	c.add("Answers", each(r.Questions, func(q rules.Question) Line {
		answer := "unknown"
		if known := r.Answers[q.Field]; known != nil {
			answer = rules.YesNo(*known)
		}
		return line(Bullet, plain(q.Text+" "), strong(answer))
	})...)
	c.Actions = []Action{button("Readiness", assessment.CheckReadiness, assessment.ProductRef{ProductID: r.ProductID})}
	return c
}
