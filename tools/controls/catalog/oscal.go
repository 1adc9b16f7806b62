package catalog

import (
	"cmp"
	"fmt"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
)

type oscalCatalog struct {
	Metadata struct {
		Title string `json:"title"`
	} `json:"metadata"`
	oscalNode
}

// An oscalNode is a group, a control or a part of one. All three nest in the same way.
type oscalNode struct {
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	Title    string       `json:"title"`
	Prose    string       `json:"prose"`
	Props    []oscalProp  `json:"props"`
	Params   []oscalParam `json:"params"`
	Parts    []oscalNode  `json:"parts"`
	Groups   []oscalNode  `json:"groups"`
	Controls []oscalNode  `json:"controls"`
}

type oscalProp struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Class string `json:"class"`
}

type oscalParam struct {
	ID     string   `json:"id"`
	Label  string   `json:"label"`
	Values []string `json:"values"`
	Select struct {
		Choice []string `json:"choice"`
	} `json:"select"`
}

// text returns the parameter's values, or else its label, or else its choices.
func (p oscalParam) text() string {
	var choices []string
	for _, choice := range p.Select.Choice {
		choices = append(choices, strings.TrimSpace(choice))
	}
	values := strings.Join(p.Values, ", ")
	return oneLine(cmp.Or(values, p.Label, strings.Join(choices, "; ")))
}

// prop returns the value of the property that has this name and no class, or "".
func (n oscalNode) prop(name string) string {
	for _, p := range n.Props {
		if p.Name == name && p.Class == "" {
			return p.Value
		}
	}
	return ""
}

// id returns the control's label. Some catalogs put the title first, as in "Oversight (GV.OV)"; id removes it.
func (n oscalNode) id() string {
	label := n.prop("label")
	if inBrackets, ok := strings.CutPrefix(label, n.Title+" ("); ok {
		label = strings.TrimSuffix(inBrackets, ")")
	}
	return cmp.Or(label, strings.ToUpper(n.ID))
}

const (
	maxParamText  = 1000
	maxParamDepth = 3 // a parameter's choices may have parameters too
)

type oscalReader struct {
	file      *File
	framework string
	prefix    string            // of each id
	params    map[string]string // the text of each parameter, by id
	// filled counts the bytes that have replaced parameters. Parameters can name each other, so this can grow fast.
	filled int
}

func (f *File) readOSCAL(c oscalCatalog) error {
	r := oscalReader{file: f, framework: FrameworkOf(c.Metadata.Title), params: map[string]string{}}
	if r.framework == sp80053 {
		r.prefix = sp80053Prefix
	}
	r.addParams(c.oscalNode)
	return r.walk(c.oscalNode, "")
}

// addParams adds the parameters of n and of everything in it.
func (r *oscalReader) addParams(n oscalNode) {
	for _, p := range n.Params {
		if text := p.text(); len(text) <= maxParamText {
			r.params[p.ID] = text
		}
	}
	for _, children := range [][]oscalNode{n.Groups, n.Controls} {
		for _, child := range children {
			r.addParams(child)
		}
	}
}

// walk adds the controls under n. An enhancement's title makes sense only after its parent's.
func (r *oscalReader) walk(n oscalNode, parentTitle string) error {
	for _, group := range n.Groups {
		if err := r.walk(group, ""); err != nil {
			return err
		}
	}
	for _, c := range n.Controls {
		if err := r.addControl(c, parentTitle); err != nil {
			return err
		}
	}
	return nil
}

// addControl adds a control and its enhancements, unless it is withdrawn.
func (r *oscalReader) addControl(c oscalNode, parentTitle string) error {
	if strings.EqualFold(c.prop("status"), "withdrawn") {
		r.file.Withdrawn++
		return nil
	}

	var statement []string
	for _, part := range c.Parts {
		if part.Name == "statement" {
			statement = r.appendProse(statement, part)
		}
	}

	id := r.prefix + c.id()
	title := oneLine(c.Title)
	if title == id && len(statement) > 0 { // as in the CSF, whose subcategories have no title
		title = statement[0]
	}
	control := rules.Control{
		ID:          id,
		Framework:   r.framework,
		Title:       parentTitle + title,
		Description: strings.Join(statement, "\n"),
	}
	r.file.addEntry(control, fmt.Sprintf("control %.60s", c.ID))

	if r.filled > maxText {
		return errTooMuchText
	}
	if err := r.file.checkSize(); err != nil {
		return err
	}
	return r.walk(c, title+": ")
}

// appendProse appends a line for a part, and for each part in it.
func (r *oscalReader) appendProse(lines []string, part oscalNode) []string {
	prose := r.fill(part.Prose, maxParamDepth)
	if line := oneLine(part.prop("label") + " " + prose); line != "" {
		lines = append(lines, line)
	}
	for _, item := range part.Parts {
		lines = r.appendProse(lines, item)
	}
	return lines
}

// oneLine puts one space for each run of white space. It makes no list of the words, which may be millions.
func oneLine(text string) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

var (
	insertion = lazyregexp.New(`\{\{\s*insert:\s*param,\s*([^\s}]+)\s*\}\}`)
	reference = lazyregexp.New(`\[([^\[\]]+)\]\(#[^)]*\)`)
)

// fill replaces each parameter with its text in brackets, to the given depth, and each link with its label.
func (r *oscalReader) fill(prose string, depth int) string {
	prose = reference.ReplaceAllString(prose, "$1")
	return insertion.ReplaceAllStringFunc(prose, func(match string) string {
		if r.filled > maxText {
			return ""
		}

		id := insertion.FindStringSubmatch(match)[1]
		text := r.params[id]
		if depth == 0 || text == "" {
			text = "to be defined"
		}
		r.filled += len(text)
		return "[" + strings.TrimSpace(r.fill(text, depth-1)) + "]"
	})
}
