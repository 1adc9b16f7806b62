package catalog

import (
	"encoding/xml"
	"strings"

	"prodsec/tools/sheet/bounded"
)

// delimiters are the Markdown that goes before and after an element's content.
type delimiters struct{ before, after string }

// markdown says how OSCAL's JSON writes each element of the markup in its XML.
var markdown = map[string]delimiters{
	"p":          {after: "\n"},
	"pre":        {after: "\n"},
	"blockquote": {after: "\n"},
	"br":         {after: "\n"},
	"ul":         {},
	"ol":         {},
	"li":         {before: "* ", after: "\n"},
	"table":      {},
	"tr":         {after: "|\n"},
	"th":         {before: "| ", after: " "},
	"td":         {before: "| ", after: " "},
	"h1":         {before: "# ", after: "\n"},
	"h2":         {before: "## ", after: "\n"},
	"h3":         {before: "### ", after: "\n"},
	"h4":         {before: "#### ", after: "\n"},
	"em":         {before: "*", after: "*"},
	"i":          {before: "*", after: "*"},
	"strong":     {before: "**", after: "**"},
	"b":          {before: "**", after: "**"},
	"q":          {before: `"`, after: `"`},
	"code":       {before: "`", after: "`"},
	"sub":        {before: "~", after: "~"},
	"sup":        {before: "^", after: "^"},
}

// readMarkup reads the content of the element that has just begun as Markdown.
func readMarkup(x *bounded.XML, into *string) error {
	var text strings.Builder
	if err := writeContent(x, &text); err != nil {
		return err
	}
	*into = text.String()
	return nil
}

// appendMarkup is readMarkup for one item of a list.
func appendMarkup(x *bounded.XML, list *[]string) error {
	var item string
	if err := readMarkup(x, &item); err != nil {
		return err
	}
	*list = append(*list, item)
	return nil
}

func writeContent(x *bounded.XML, to *strings.Builder) error {
	return x.Content(to, func(e xml.StartElement) error { return writeElement(x, e, to) })
}

func writeElement(x *bounded.XML, e xml.StartElement, to *strings.Builder) error {
	marks := markdown[e.Name.Local]
	switch e.Name.Local {
	case "insert":
		marks = delimiters{before: "{{ insert: param, " + bounded.Attr(e, "id-ref") + " }}"}
	case "a":
		marks = delimiters{before: "[", after: "](" + bounded.Attr(e, "href") + ")"}
	}

	to.WriteString(marks.before)
	if err := writeContent(x, to); err != nil {
		return err
	}
	to.WriteString(marks.after)
	return nil
}
