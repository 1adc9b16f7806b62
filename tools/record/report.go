package record

import (
	"cmp"
	_ "embed" // for the template
	"fmt"
	"html/template"
	"strings"
	"sync"
	"time"

	"prodsec/rules"
)

//go:embed report.html
var reportHTML string

// reportTemplate writes a [Record] as a page.
var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(reportFuncs).Parse(reportHTML))
})

var reportFuncs = template.FuncMap{
	// Times are in UTC, so that a report does not depend on the settings.
	"time":  func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	"words": func(value any) string { return strings.ReplaceAll(fmt.Sprint(value), "_", " ") },
	"join":  func(texts []string) string { return strings.Join(texts, ", ") },
	"who":   nameAndAddress,
}

func nameAndAddress(p rules.Person) string {
	address := cmp.Or(p.Email, p.SlackID)
	if p.Name == "" || address == "" {
		return p.Label()
	}
	return p.Name + " <" + address + ">"
}
