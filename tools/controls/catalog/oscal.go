package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules"
)

type oscalCatalog struct {
	Metadata struct {
		Title string `json:"title"`
	} `json:"metadata"`
	oscalNode
}

// An oscalNode is a group, a control or a part of one. They nest alike.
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

func (n oscalNode) prop(name string) string {
	if i := slices.IndexFunc(n.Props, func(p oscalProp) bool { return p.Name == name && p.Class == "" }); i >= 0 {
		return n.Props[i].Value
	}
	return ""
}

type oscalReader struct {
	file              *File
	framework, prefix string
	params            map[string]oscalParam
}

func (f *File) readOSCAL(c oscalCatalog) {
	r := oscalReader{file: f, framework: strings.TrimSpace(c.Metadata.Title), params: map[string]oscalParam{}}
	if strings.Contains(r.framework, "800-53") {
		r.framework, r.prefix = "NIST 800-53", "NIST-"
	}
	r.walk(c.oscalNode, "")
}

// walk adds the controls under n. An enhancement's title makes sense only after its parent's.
func (r oscalReader) walk(n oscalNode, parentTitle string) {
	for _, node := range slices.Concat([]oscalNode{n}, n.Controls) {
		for _, p := range node.Params {
			r.params[p.ID] = p
		}
	}
	for _, group := range n.Groups {
		r.walk(group, "")
	}
	for _, c := range n.Controls {
		if strings.EqualFold(c.prop("status"), "withdrawn") {
			continue
		}
		var statement []string
		for _, part := range c.Parts {
			if part.Name == "statement" {
				statement = r.prose(statement, part)
			}
		}
		id := r.prefix + cmp.Or(c.prop("label"), strings.ToUpper(c.ID))
		r.file.Entries = append(r.file.Entries, Entry{Place: "control " + c.ID, Control: rules.Control{
			ID: id, Framework: r.framework, Title: parentTitle + c.Title, Description: strings.Join(statement, "\n"),
		}})
		r.walk(c, c.Title+": ")
	}
}

func (r oscalReader) prose(lines []string, part oscalNode) []string {
	if line := strings.Fields(part.prop("label") + " " + r.fill(part.Prose, 3)); len(line) > 0 {
		lines = append(lines, strings.Join(line, " "))
	}
	for _, item := range part.Parts {
		lines = r.prose(lines, item)
	}
	return lines
}

var (
	insertion = regexp.MustCompile(`\{\{\s*insert:\s*param,\s*([^\s}]+)\s*\}\}`)
	reference = regexp.MustCompile(`\[([^\[\]]+)\]\(#[^)]*\)`)
)

// fill says in brackets what each parameter stands for. A choice may have parameters of its own, to the given depth.
func (r oscalReader) fill(prose string, depth int) string {
	const longest = 1000 // parameters that name each other could otherwise grow without bound
	return insertion.ReplaceAllStringFunc(reference.ReplaceAllString(prose, "$1"), func(match string) string {
		p := r.params[insertion.FindStringSubmatch(match)[1]]
		text := cmp.Or(strings.Join(p.Values, ", "), p.Label, strings.Join(p.Select.Choice, "; "))
		if depth == 0 || text == "" || len(text) > longest {
			text = "to be defined"
		}
		return "[" + strings.TrimSpace(r.fill(text, depth-1)) + "]"
	})
}
