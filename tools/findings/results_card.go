package findings

import (
	"fmt"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
)

// words lists the counts that are not zero, and then how many are open.
func (c Counts) words() string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, card.Number(n)+" "+what)
		}
	}
	add(c.New, "new")
	add(c.Reopened, "reopened")
	add(c.Fixed, "fixed")
	add(c.Rerated, "rated anew")
	add(c.Proposed, "suppressed")
	add(c.Unchanged, "unchanged")
	return strings.Join(append(parts, card.Number(c.Open)+" open"), ", ")
}

func runName(tool, scope string) string {
	if scope == "" {
		return tool
	}
	return tool + " (" + scope + ")"
}

func uploadCard(_ card.Layout, u Upload) card.Card {
	names := tools.Convert(u.Runs, func(run UploadedRun) string { return runName(run.Tool, run.Scope) })
	const namesShown = 5
	c := card.Card{
		Title:    card.Join(u.Service+" results", u.Title()),
		Subtitle: card.Text{card.Plain("From " + card.AndMore(names[:min(len(names), namesShown)], len(names)))},
		Footer:   card.Text{card.Plain("The file itself is not kept.")},
	}

	lines := []card.Line{card.NewLine(card.None, card.Strong(u.words()))}
	lines = append(lines, u.warnings()...)
	if u.Proposed > 0 {
		lines = append(
			lines,
			card.NewLine(card.Waiting, card.Plain("A suppression counts only once a reviewer agrees.")),
		)
	}
	if u.Completed {
		lines = append(lines, card.NewLine(card.None, card.Plain("This run completes "+u.Service+".")))
	}
	for _, blocker := range u.Blockers {
		lines = append(lines, card.NewLine(card.Blocked, card.Plain(blocker)))
	}
	c.Add("", lines...)

	if u.Open > 0 {
		filter := filterOf(u.ProductID, u.Version)
		filter.Service = u.Service
		c.Actions = []card.Action{listButton("Findings", filter)}
	}
	return c
}

// warnings say why findings were not closed, or may have been closed by mistake.
func (u Upload) warnings() []card.Line {
	var lines []card.Line
	for _, run := range u.Runs {
		name := runName(run.Tool, run.Scope)
		if run.Failure != "" {
			lines = append(lines, card.WarningLine("The run of "+name+" closes nothing, since "+run.Failure+"."))
		}
		if run.ClosedAll {
			const advice = " found nothing, which closed all of its findings. Check that it could read the code."
			lines = append(lines, card.WarningLine("The run of "+name+advice))
		}
	}
	if u.Unscanned > 0 {
		scopes := card.Count(u.Unscanned, "scope")
		lines = append(lines, card.WarningLine(u.Service+" has yet to run for "+scopes+" of the last sign-off."))
	}
	if u.Unnamed && u.Missing > 0 {
		const format = "Not in this report, but still open: %s. Only a build that names a signed-off version " +
			"closes its findings."
		lines = append(lines, card.WarningLine(fmt.Sprintf(format, card.Number(u.Missing))))
	}
	if !u.Trusted && u.Missing > 0 {
		const format = "Not in this report, but still open: %s. Only the pipeline closes findings, " +
			"or a reviewer who does not own the product."
		lines = append(lines, card.WarningLine(fmt.Sprintf(format, card.Number(u.Missing))))
	}
	return lines
}

const resultsFormName = "results"

// resultsForm asks where a report goes. With the topic hasFile, its button brings the file.
func resultsForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	service := card.Field{Name: "service", Label: "Service", Kind: card.ChoiceField}
	for _, name := range c.Policy.Services() {
		service.Options = append(service.Options, card.Option{Label: name, Value: name})
	}
	form := card.Form{
		Title:  "Add a scanner's results",
		Submit: "Add",
		Fields: []card.Field{
			{Name: "product_id", Label: "Product", Hint: "Its name or id."},
			service,
			{
				Name:      "scope",
				Label:     "Scope",
				Optional:  true,
				MaxLength: 200,
				Hint:      "The part that was scanned, such as backend. A run closes only findings of the same scope.",
			},
		},
	}
	if len(in.About) == 1 {
		form.Fields[0].Initial = in.About[0]
	}
	if in.Topic != hasFile {
		const hint = "SARIF. For over 10 MB, send it to me in a direct message."
		form.Fields = append(
			form.Fields,
			card.Field{Name: "file_id", Label: "Report", Kind: card.FileField, Hint: hint},
		)
	}
	return form, nil
}

const hasFile = "has_file"
