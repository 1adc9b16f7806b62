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

// blocks adds parent's children. prefix goes before the first, as a list item's number does.
func (m *markdownReader) blocks(parent ast.Node, prefix string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			m.list(node, strings.Repeat(" ", len([]rune(prefix))))
		case *ast.Heading:
			m.lines = append(m.lines, Line{Text: m.spans(node, StrongStyle)})
		case *ast.Paragraph, *ast.TextBlock:
			m.lines = append(m.lines, Line{Text: append(Text{Plain(prefix)}, m.spans(node, PlainStyle)...)})
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			for raw := range strings.Lines(string(node.Lines().Value(m.source))) {
				m.lines = append(m.lines, NewLine(None, Code(strings.TrimRight(raw, "\n"))))
			}
		default:
			m.blocks(node, prefix)
		}
		prefix = strings.Repeat(" ", len([]rune(prefix)))
	}
}

func (m *markdownReader) list(list *ast.List, indent string) {
	n := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprint(n, ". ")
		}
		m.blocks(item, indent+marker)
		n++
	}
}

// spans returns the text of parent's children. Neighbours that have the same style become one span.
func (m *markdownReader) spans(parent ast.Node, style Style) Text {
	var merged Text
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		for _, span := range m.inline(node, style) {
			last := len(merged) - 1
			if last >= 0 && merged[last].Style == span.Style {
				merged[last].Text += span.Text
			} else {
				merged = append(merged, span)
			}
		}
	}
	return merged
}

func (m *markdownReader) inline(node ast.Node, style Style) Text {
	switch node := node.(type) {
	case *ast.Text:
		return m.text(node, style)
	case *ast.CodeSpan:
		return m.spans(node, CodeStyle)
	case *ast.Emphasis:
		if node.Level == 1 {
			return m.spans(node, FaintStyle)
		}
		return m.spans(node, StrongStyle)
	case *ast.Link:
		label, address := m.spans(node, style), string(node.Destination)
		if label.String() == address {
			return label
		}
		return append(label, Plain(" ("+address+")"))
	case *ast.AutoLink:
		return Text{Plain(string(node.Label(m.source)))}
	case *ast.RawHTML:
		return Text{Plain(string(node.Segments.Value(m.source)))}
	default:
		return m.spans(node, style)
	}
}

func (m *markdownReader) text(node *ast.Text, style Style) Text {
	words := string(node.Value(m.source))
	if !node.IsRaw() {
		words = html.UnescapeString(string(util.UnescapePunctuations([]byte(words))))
	}
	spans := Text{{Text: words, Style: style}}
	if node.SoftLineBreak() || node.HardLineBreak() {
		spans = append(spans, Plain("\n"))
	}
	return spans
}
