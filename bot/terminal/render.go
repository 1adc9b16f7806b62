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

	styles = map[card.Style]lipgloss.Style{card.StrongStyle: bold, card.FaintStyle: faint, card.CodeStyle: cyan}

	symbols = map[card.Mark]struct {
		text  string
		style lipgloss.Style
	}{
		card.Go: {"●", green}, card.Stop: {"●", red}, card.Signed: {"■", green}, card.Done: {"✓", green},
		card.Missing: {"✗", red}, card.Waiting: {"…", amber}, card.Running: {"▸", cyan}, card.Idle: {"○", faint},
		card.Blocked: {"!", red}, card.Waived: {"~", amber}, card.Question: {"?", amber}, card.Warning: {"!", amber},
		card.Bullet: {"-", faint},
	}
)

// A pen draws cards as text, with styles or without.
type pen struct{ styled bool }

// PlainText draws cards with no styles.
func PlainText(cards ...card.Card) string { return pen{}.cards(cards) }

func (p pen) cards(cards []card.Card) string {
	var paragraphs []string
	for _, c := range cards {
		paragraphs = append(paragraphs, p.card(c)...)
	}
	return strings.Join(paragraphs, "\n\n")
}

func (p pen) card(c card.Card) (paragraphs []string) {
	add := func(lines []string) {
		if len(lines) > 0 {
			paragraphs = append(paragraphs, strings.Join(lines, "\n"))
		}
	}
	var head, foot []string
	if c.Title != "" {
		head = append(head, p.mark(c.Mark)+p.write(bold, c.Title))
	}
	if len(c.Subtitle) > 0 {
		head = append(head, p.write(faint, c.Subtitle.String()))
	}
	add(head)
	for _, s := range c.Sections {
		add(p.section(s))
	}
	for _, a := range c.Actions {
		if a.Intent.NextPage {
			next := a.Intent.Calls[0]
			quoted := strings.ReplaceAll(string(next.Arguments), "'", `\u0027`)
			foot = append(foot, p.write(faint, fmt.Sprintf("%s: prodsec call %s '%s'", a.Label, next.Tool, quoted)))
		}
	}
	if len(c.Footer) > 0 {
		foot = append(foot, p.write(faint, c.Footer.String()))
	}
	add(foot)
	return paragraphs
}

func (p pen) section(s card.Section) (lines []string) {
	indent := ""
	if s.Heading != "" {
		lines, indent = append(lines, p.write(bold, s.Heading)), "  "
	}
	for _, l := range s.Lines {
		text := p.mark(l.Mark)
		for _, span := range l.Text {
			text += p.write(styles[span.Style], span.Text)
		}
		if l.Note != "" {
			text += "\n" + p.write(faint, l.Note)
		}
		hang := "\n" + indent
		if l.Mark != card.None {
			hang += "  "
		}
		lines = append(lines, indent+strings.ReplaceAll(text, "\n", hang))
	}
	return lines
}

func (p pen) mark(m card.Mark) string {
	if m == card.None {
		return ""
	}
	return p.write(symbols[m].style, symbols[m].text) + " "
}

func (p pen) write(style lipgloss.Style, text string) string {
	lines := strings.Split(Printable(text), "\n")
	if p.styled {
		for i := range lines {
			lines[i] = style.Render(lines[i])
		}
	}
	return strings.Join(lines, "\n")
}

// Printable drops the control characters with which text could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}
