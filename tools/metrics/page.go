package metrics

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"strings"
	"sync"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

var exportReport = tools.Define(tools.Tool[Request, tools.Download]{
	Name:        "export_report",
	Description: "The report on a period, as one HTML page that needs no other file.",
	Class:       tools.Direct,
	Run:         export,
})

func export(c *tools.Context, in Request) (tools.Download, error) {
	r, err := report(c, in)
	if err != nil {
		return tools.Download{}, err
	}
	content, err := Page(card.Layout{Zone: c.Zone}, r)
	if err != nil {
		return tools.Download{}, err
	}
	file := rules.File{Name: "security-report-" + r.From + "-to-" + r.To + ".html", Size: len(content)}
	return tools.Download{File: file, Content: content}, nil
}

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"decimal": card.Decimal, "percent": percent, "splitDetail": splitDetail}
	return template.Must(template.New("page").Funcs(functions).Parse(pageSource))
})

func percent(value, whole float64) int { return int(math.Ceil(100 * value / whole)) }

// splitDetail takes "60% (3 of 5)" apart, so that a narrow column breaks before the bracket.
func splitDetail(value string) []string { return strings.Split(strings.TrimSuffix(value, ")"), " (") }

// Page draws a report as HTML. It has no script, and loads nothing.
func Page(l card.Layout, r Report) ([]byte, error) {
	data := struct {
		Report
		Title, Subtitle, Warning, Made string
		Tables                         []table
		Notes                          []string
	}{r, r.title(), r.subtitle(), r.warning(), l.DateTime(r.AsOf), r.tables(), r.notes()}

	var page bytes.Buffer
	if err := pageTemplate().Execute(&page, data); err != nil {
		return nil, fmt.Errorf("draw the report's page: %w", err)
	}
	return page.Bytes(), nil
}
