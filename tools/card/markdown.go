package card

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown turns the model's Markdown into lines. It keeps emphasis, code and
// lists. A link becomes its label and its address as text, and an image its description.
func Markdown(source string) []Line {
	m := markdownReader{source: []byte(source)}
	m.blocks(goldmark.DefaultParser().Parse(text.NewReader(m.source)), "")
	return m.lines
}

type markdownReader struct {
	source []byte
	lines  []Line
}

// blocks adds parent's children. lead goes before the first, as a list item's number does.
func (m *markdownReader) blocks(parent ast.Node, lead string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			m.list(node, strings.Repeat(" ", len([]rune(lead))))
		case *ast.Heading:
			m.lines = append(m.lines, Line{Text: m.spans(node, StrongStyle)})
		case *ast.Paragraph, *ast.TextBlock:
			m.lines = append(m.lines, Line{Text: append(Text{Plain(lead)}, m.spans(node, PlainStyle)...)})
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			for raw := range strings.Lines(string(node.Lines().Value(m.source))) {
				m.lines = append(m.lines, NewLine(None, Code(strings.TrimRight(raw, "\n"))))
			}
		default:
			m.blocks(node, lead)
		}
		lead = strings.Repeat(" ", len([]rune(lead)))
	}
}

func (m *markdownReader) list(list *ast.List, indent string) {
	n := list.Start
	for item := list.FirstChild(); item != nil; item, n = item.NextSibling(), n+1 {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprint(n, ". ")
		}
		m.blocks(item, indent+marker)
	}
}

func (m *markdownReader) spans(parent ast.Node, style Style) (t Text) {
	add := func(spans ...Span) {
		for _, s := range spans {
			if last := len(t) - 1; last >= 0 && t[last].Style == s.Style {
				t[last].Text += s.Text
			} else {
				t = append(t, s)
			}
		}
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			words := string(node.Value(m.source))
			if !node.IsRaw() {
				words = html.UnescapeString(string(util.UnescapePunctuations([]byte(words))))
			}
			if add(Span{Text: words, Style: style}); node.SoftLineBreak() || node.HardLineBreak() {
				add(Plain("\n"))
			}
		case *ast.CodeSpan:
			add(m.spans(node, CodeStyle)...)
		case *ast.Emphasis:
			add(m.spans(node, map[int]Style{1: FaintStyle, 2: StrongStyle}[node.Level])...)
		case *ast.Link:
			if label := m.spans(node, style); label.String() != string(node.Destination) {
				add(append(label, Plain(" ("+string(node.Destination)+")"))...)
			} else {
				add(label...)
			}
		case *ast.AutoLink:
			add(Plain(string(node.Label(m.source))))
		case *ast.RawHTML:
			add(Plain(string(node.Segments.Value(m.source))))
		default:
			add(m.spans(node, style)...)
		}
	}
	return t
}
