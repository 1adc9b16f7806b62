package terminal

import (
	"fmt"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"prodsec/tools/card"
)

var (
	bold  = lipgloss.NewStyle().Bold(true)
	faint = lipgloss.NewStyle().Faint(true)
	green = lipgloss.NewStyle().Foreground(lipgloss.Green)
	red   = lipgloss.NewStyle().Foreground(lipgloss.Red)
	amber = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	cyan  = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
)

var spanStyles = map[card.Style]lipgloss.Style{
	card.StrongStyle: bold,
	card.FaintStyle:  faint,
	card.CodeStyle:   cyan,
}

// A symbol is how a [card.Mark] looks in a terminal.
type symbol struct {
	text  string
	style lipgloss.Style
}

var symbols = map[card.Mark]symbol{
	card.Go:       {"●", green},
	card.Stop:     {"●", red},
	card.Signed:   {"■", green},
	card.Done:     {"✓", green},
	card.Missing:  {"✗", red},
	card.Waiting:  {"…", amber},
	card.Running:  {"▸", cyan},
	card.Idle:     {"○", faint},
	card.Blocked:  {"!", red},
	card.Waived:   {"~", amber},
	card.Question: {"?", amber},
	card.Warning:  {"!", amber},
	card.Bullet:   {"-", faint},
}

// unstyledText draws cards with no styles.
func unstyledText(cards ...card.Card) string {
	return renderer{styled: false}.cards(cards)
}

// A renderer draws cards as text, with styles or without.
type renderer struct {
	styled bool
}

// cards puts an empty line between the header, the sections and the footer of each card.
func (r renderer) cards(cards []card.Card) string {
	var paragraphs []string
	add := func(lines []string) {
		if len(lines) > 0 {
			paragraphs = append(paragraphs, strings.Join(lines, "\n"))
		}
	}
	for _, c := range cards {
		add(r.header(c))
		for _, section := range c.Sections {
			add(r.section(section))
		}
		add(r.footer(c))
	}
	return strings.Join(paragraphs, "\n\n")
}

func (r renderer) header(c card.Card) []string {
	var lines []string
	if c.Title != "" {
		lines = append(lines, r.mark(c.Mark)+r.text(bold, c.Title))
	}
	if len(c.Subtitle) > 0 {
		lines = append(lines, r.text(faint, c.Subtitle.String()))
	}
	return lines
}

func (r renderer) footer(c card.Card) []string {
	lines := r.commands(c.Actions, "")
	if len(c.Footer) > 0 {
		lines = append(lines, r.text(faint, c.Footer.String()))
	}
	return lines
}

// commands shows a button for the next page, or for a filled-in form, as a command to run. Others are not shown.
func (r renderer) commands(actions []card.Action, indent string) []string {
	var lines []string
	for _, action := range actions {
		request := action.Intent.Prefill
		if action.Intent.NextPage {
			request = &action.Intent.Calls[0]
		}
		if request != nil {
			lines = append(lines, indent+r.text(faint, action.Label+": "+shellCommand(*request)))
		}
	}
	return lines
}

// shellCommand writes each single quote as a JSON escape, so that it cannot end the shell's quotes.
func shellCommand(request card.Request) string {
	arguments := strings.ReplaceAll(string(request.Arguments), "'", `\u0027`)
	return fmt.Sprintf("prodsec call %s '%s'", request.Tool, arguments)
}

func (r renderer) section(section card.Section) []string {
	var lines []string
	indent := ""
	if section.Heading != "" {
		lines = append(lines, r.text(bold, section.Heading))
		indent = "  "
	}
	for _, line := range section.Lines {
		lines = append(lines, r.line(line, indent))
		lines = append(lines, r.commands(line.Actions, indent+"  ")...)
	}
	if section.Chart != nil {
		lines = append(lines, r.chart(*section.Chart)...)
	}
	return append(lines, r.commands(section.Actions, indent)...)
}

func (r renderer) chart(chart card.Chart) []string {
	lines := []string{r.text(bold, chart.Title)}
	for _, row := range chart.Rows() {
		lines = append(lines, "  "+Printable(row))
	}
	return lines
}

// line aligns the note, and any other line after the first, with the text after the mark.
func (r renderer) line(line card.Line, indent string) string {
	text := r.mark(line.Mark)
	for _, span := range line.Text {
		text += r.text(spanStyles[span.Style], span.Text)
	}
	if line.Note != "" {
		text += "\n" + r.text(faint, line.Note)
	}

	hangingIndent := indent
	if line.Mark != card.None {
		hangingIndent += "  "
	}
	return indent + strings.ReplaceAll(text, "\n", "\n"+hangingIndent)
}

func (r renderer) mark(mark card.Mark) string {
	if mark == card.None {
		return ""
	}
	symbol := symbols[mark]
	return r.text(symbol.style, symbol.text) + " "
}

// text styles each line by itself, because lipgloss would pad them all to one width.
func (r renderer) text(style lipgloss.Style, text string) string {
	text = Printable(text)
	if !r.styled {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return strings.Join(lines, "\n")
}

// Printable removes the control characters with which text could take over a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}
