package review

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/checklist"
	"prodsec/rules/lazyregexp"
	"prodsec/rules/phrase"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A submission's own card has room for more than a card that lists it does.
const (
	briefQuote = 130
	briefEdits = 3
)

// ChecksButton returns the button that shows a submission's passages and changes.
func ChecksButton(evidenceID string) card.Action {
	return card.Button("Checks", "check_evidence", card.Args{"evidence_id": evidenceID})
}

// SaysUnread reports whether the summary's line already says what is unread of its file.
func SaysUnread(s *checklist.Summary) bool { return s != nil && len(s.NotChecked) > 0 }

// SummaryLine says in one line which checks were not found, or were not checked.
func SummaryLine(s checklist.Summary) card.Line {
	var found, notChecked string
	if len(s.Found) > 0 {
		found = "Found: " + strings.Join(s.Found, ", ") + "."
	}
	if len(s.NotChecked) > 0 {
		notChecked = notCheckedText(s.NotChecked, s.Unread)
	}
	rest := card.Sentences(found, notChecked)
	switch {
	case len(s.NotFound) > 0:
		notFound := card.Strong("Not found: " + strings.Join(s.NotFound, ", ") + ".")
		return card.NewLine(card.Warning, notFound, card.Plain(strings.TrimRight(" "+rest, " ")))
	case notChecked != "":
		return card.NewLine(card.Question, card.Plain(rest))
	default:
		return card.NewLine(card.Bullet, card.Plain(rest))
	}
}

func notCheckedText(names []string, why string) string {
	return "Not checked: " + strings.Join(names, ", ") + ". " + why
}

// AddExamination adds a section for the checks, and one for what has changed.
func AddExamination(c *card.Card, e Examination, fit *Fit) {
	if warning := fit.Warning(); warning != "" {
		c.Add("", card.WarningLine(warning))
	} else if fit != nil {
		c.Add("", card.PlainLine(fit.description()))
	}
	c.Add("What a reviewer looks for", e.checkLines(phrase.MaxQuote)...)
	if e.Since == nil {
		c.Add("What changed", card.PlainLine("No earlier revision has been accepted."))
		return
	}
	c.Add("What changed", slices.Insert(e.Since.editLines(phrase.MaxQuote), 0, e.Since.summaryLine())...)
}

// examinationText is what a submission's line says of its checks and changes.
func examinationText(s Submission) card.Text {
	var lines []card.Line
	switch {
	case s.Checks == nil:
	case len(s.Checks.Found)+len(s.Checks.NotFound) == 0:
		lines = append(lines, card.FaintLine("Not checked. "+s.Checks.Unread))
	default:
		lines = append(lines, SummaryLine(*s.Checks))
	}
	if e := s.Examination; e != nil {
		lines = append(lines, e.checkLines(briefQuote)...)
		if e.Since != nil {
			edits := e.Since.editLines(briefQuote)
			lines = append(lines, e.Since.summaryLine())
			lines = append(lines, edits[:min(len(edits), briefEdits)]...)
		}
	}

	var text card.Text
	for _, line := range lines {
		text = append(text, card.Plain("\n"))
		text = append(text, line.Text...)
	}
	return text
}

// checkLines puts what was not found first.
func (e Examination) checkLines(quoteLength int) []card.Line {
	var missing, found []card.Line
	for _, r := range e.Checks {
		if r.Found {
			found = append(found, passageLine(r, quoteLength))
			continue
		}
		line := card.NewLine(card.Warning, card.Strong(r.Check+": not found."))
		if e.Since != nil && slices.Contains(e.Since.Lost, r.Check) {
			line.Text = append(line.Text, card.Plain(" It was in "+e.Since.EvidenceID+"."))
		}
		missing = append(missing, line)
	}
	if len(e.NotChecked) > 0 {
		missing = append(missing, card.NewLine(card.Question, card.Plain(notCheckedText(e.NotChecked, e.Unread))))
	}
	return append(missing, found...)
}

func passageLine(r checklist.Result, quoteLength int) card.Line {
	var under string
	if !strings.HasPrefix(rules.Fold(r.Check), rules.Fold(r.Under)) {
		under = "under " + quoted(r.Under, 40)
	}
	line := card.NewLine(card.Bullet, card.Strong(r.Check+":"), card.Plain(" "+quoted(r.Quote, quoteLength)))
	return withPlace(line, card.Join(pageText(r.Page), under))
}

func withPlace(line card.Line, place string) card.Line {
	if place != "" {
		line.Text = append(line.Text, card.Plain("  "), card.Faint(place))
	}
	return line
}

func pageText(page int) string {
	if page == 0 {
		return ""
	}
	return fmt.Sprint("page ", page)
}

// quoted puts a passage on one line, without Markdown's marks for bold text, code, headings and tables.
func quoted(passage string, length int) string {
	return "“" + card.Clip(tools.OneLine(markup.ReplaceAllString(passage, "")), length) + "”"
}

var markup = lazyregexp.New("\\*\\*|`|(?m:^#+ |^[-|: ]{5,}$)")

func (ch Changes) summaryLine() card.Line {
	since := "Since " + ch.EvidenceID + ", accepted for version " + card.Clip(ch.Version, 40) + ": "
	var partly string
	if ch.Partly {
		partly = "What is unread was not compared."
	}
	return card.PlainLine(card.Sentences(since+ch.summary(), partly))
}

func (ch Changes) summary() string {
	switch {
	case ch.SameFile:
		return "it is the same file."
	case ch.Components != nil && ch.Components.Total == 0:
		return "the components are the same."
	case ch.Components != nil:
		return card.Count(ch.Components.Total, "component") + " changed."
	case ch.Text != nil:
		return differenceText(*ch.Text)
	default:
		return "not compared, as one of the two is a link, is unread or has been erased."
	}
}

func differenceText(d checklist.Difference) string {
	var parts []string
	count := func(n int, verb string) {
		if n > 0 {
			parts = append(parts, card.Count(n, "passage")+" "+verb)
		}
	}
	count(d.Removed, "removed")
	count(d.Reworded, "reworded")
	count(d.Added, "added")
	if d.Reordered {
		parts = append(parts, "some text moved")
	}
	if len(parts) == 0 {
		return "the text is the same. Pictures, arrows and masked secrets are not compared."
	}
	return strings.Join(parts, ", ") + "."
}

func (ch Changes) editLines(quoteLength int) []card.Line {
	switch {
	case ch.Components != nil:
		return drawSome(*ch.Components, "changed", drawComponentChange)
	case ch.Text != nil:
		return card.Lines(ch.Text.Edits, func(e checklist.Edit) card.Line { return editLine(e, quoteLength) })
	default:
		return nil
	}
}

func editLine(e checklist.Edit, quoteLength int) card.Line {
	var text string
	switch {
	case e.After == "":
		text = "Removed " + quoted(e.Before, quoteLength)
	case e.Before == "":
		text = "Added " + quoted(e.After, quoteLength)
	default:
		text = quoted(e.Before, quoteLength) + " is now " + quoted(e.After, quoteLength)
	}
	return withPlace(card.NewLine(card.Bullet, card.Plain(text)), pageText(e.Page))
}
