package cardtest

import (
	"fmt"
	"strings"

	"prodsec/tools/card"
)

// Text writes out everything in the cards: their words, marks and styles, and what each button does.
func Text(cards ...card.Card) string {
	var out strings.Builder
	for i, c := range cards {
		if i > 0 {
			out.WriteString("\n=====\n")
		}
		writeCard(&out, c)
	}
	return out.String()
}

func writeCard(out *strings.Builder, c card.Card) {
	if c.Title != "" || c.Mark != card.None {
		fmt.Fprintf(out, "# %s%s\n", mark(c.Mark), c.Title)
	}
	if text := styled(c.Subtitle); text != "" {
		fmt.Fprintf(out, "subtitle: %s\n", text)
	}
	for _, section := range c.Sections {
		writeSection(out, section)
	}
	if len(c.Actions) > 0 {
		out.WriteString("\n")
	}
	writeButtons(out, "", c.Actions)
	if text := styled(c.Footer); text != "" {
		fmt.Fprintf(out, "footer: %s\n", text)
	}
}

func writeSection(out *strings.Builder, section card.Section) {
	out.WriteString("\n")
	if section.Apart {
		out.WriteString("---\n")
	}
	if section.Heading != "" {
		fmt.Fprintf(out, "## %s\n", section.Heading)
	}
	for _, line := range section.Lines {
		fmt.Fprintf(out, "%s%s\n", mark(line.Mark), styled(line.Text))
		if line.Note != "" {
			fmt.Fprintf(out, "    note: %s\n", line.Note)
		}
		writeButtons(out, "    ", line.Actions)
	}
	if chart := section.Chart; chart != nil {
		fmt.Fprintf(out, "chart: %s\n%s\n", chart.Title, strings.Join(chart.Rows(), "\n"))
	}
	writeButtons(out, "  ", section.Actions)
}

func writeButtons(out *strings.Builder, indent string, buttons []card.Action) {
	for _, button := range buttons {
		intent := button.Intent
		prefill := ""
		if request := intent.Prefill; request != nil {
			prefill = request.Tool + " " + string(request.Arguments)
		}
		var calls []string
		for _, call := range intent.Calls {
			calls = append(calls, call.Tool+" "+string(call.Arguments))
		}
		details := card.Join(
			strings.Join(calls, "; "),
			labelled("form", intent.Form),
			labelled("about", strings.Join(intent.About, ", ")),
			labelled("topic", intent.Topic),
			labelled("filled in", prefill),
			labelled("proposal", intent.Proposal),
			labelled("upload", intent.Upload),
			labelled("confirm", button.Confirm),
			when(button.Primary, "primary"),
			when(intent.Decline, "decline"),
			when(intent.Share, "share"),
			when(intent.NextPage, "next page"),
			when(intent.Download, "download"),
		)
		fmt.Fprintf(out, "%s[%s] %s\n", indent, button.Label, details)
	}
}

var fieldKinds = map[card.FieldKind]string{
	card.LineField:    "line",
	card.TextField:    "text",
	card.ChoiceField:  "choice",
	card.DateField:    "date",
	card.PersonField:  "person",
	card.PeopleField:  "people",
	card.ChannelField: "channel",
	card.FileField:    "file",
}

// FormText writes out everything in a form.
func FormText(form card.Form) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", form.Title)
	if text := styled(form.Intro); text != "" {
		fmt.Fprintln(&out, text)
	}
	for _, field := range form.Fields {
		details := card.Join(
			field.Name,
			fieldKinds[field.Kind],
			when(field.Optional, "optional"),
			when(field.MaxLength > 0, fmt.Sprint("at most ", field.MaxLength)),
			labelled("initial", field.Initial),
		)
		fmt.Fprintf(&out, "\n%s (%s)\n", field.Label, details)
		if field.Hint != "" {
			fmt.Fprintf(&out, "    hint: %s\n", field.Hint)
		}
		for _, option := range field.Options {
			fmt.Fprintf(&out, "    - %s = %s\n", option.Label, option.Value)
		}
	}
	fmt.Fprintf(&out, "\n[%s] %s %s\n", form.Submit, form.Tool, form.Request().Arguments)
	return out.String()
}

var styleFormats = map[card.Style]string{
	card.PlainStyle:   "%s",
	card.StrongStyle:  "*%s*",
	card.FaintStyle:   "_%s_",
	card.CodeStyle:    "`%s`",
	card.LinkStyle:    "<%s>",
	card.ChannelStyle: "<#%s>",
}

func styled(text card.Text) string {
	var out strings.Builder
	for _, span := range text {
		if span.Text != "" {
			fmt.Fprintf(&out, styleFormats[span.Style], span.Text)
		}
	}
	return strings.TrimRight(out.String(), " ")
}

func mark(m card.Mark) string { return when(m != card.None, "("+string(m)+") ") }

func labelled(label, value string) string { return when(value != "", label+": "+value) }

func when(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}
