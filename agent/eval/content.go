package eval

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
)

// lists are the tools whose results are compared as sets of products or controls.
var lists = []string{
	"list_products", "list_assessments", "list_blockers", "list_controls", "list_gaps", "search_controls",
}

// content is the part of a list's or a search's JSON that says what it has found.
type content struct {
	Total       int   `json:"total"`
	Products    []row `json:"products"`
	Assessments []row `json:"assessments"`
	Blockers    []row `json:"blockers"`
	Controls    []row `json:"controls"`
	Documents   []row `json:"documents"`
}

// A row is a product, a control or a document. About tells one product's blockers apart.
type row struct {
	ProductID string `json:"product_id"`
	ControlID string `json:"control_id"`
	Name      string `json:"name"`
	About     string `json:"about"`
}

func contentOf(call tools.Call) content {
	var c content
	_ = json.Unmarshal(call.JSON(), &c) // another kind of result has no rows
	return c
}

const pageSize = 500

// pages yields each page of a list. A refusal is the last.
func (j judge) pages(ctx context.Context, request card.Request) iter.Seq[tools.Call] {
	return func(yield func(tools.Call) bool) {
		for offset := 0; ; offset += pageSize {
			page := j.read(ctx, request.With("offset", offset).With("limit", pageSize))
			if !yield(page) || offset+pageSize >= contentOf(page).Total {
				return
			}
		}
	}
}

// isSameList reports whether two lists have the same products or controls, and some.
// Two lists of blockers must have the same blockers.
func (j judge) isSameList(ctx context.Context, a, b tools.Call) bool {
	if !slices.Contains(lists, a.Tool) || !slices.Contains(lists, b.Tool) {
		return false
	}
	byBlocker := a.Tool == b.Tool
	rows := j.allRows(ctx, a.Request, byBlocker)
	return len(rows) > 0 && maps.Equal(rows, j.allRows(ctx, b.Request, byBlocker))
}

func (j judge) allRows(ctx context.Context, request card.Request, byBlocker bool) map[row]bool {
	rows := map[row]bool{}
	for page := range j.pages(ctx, request) {
		c := contentOf(page)
		for _, r := range slices.Concat(c.Products, c.Assessments, c.Blockers, c.Controls) {
			if !byBlocker {
				r.About = ""
			}
			rows[r] = true
		}
	}
	return rows
}

// isSameResult reports whether one tool gave the same result twice, but for the time.
// That is so if it took two spellings to mean the same, such as two ids of one vulnerability.
func isSameResult(a, b tools.Call) bool {
	if a.Tool != b.Tool || a.Refusal != nil || b.Refusal != nil {
		return false
	}
	return maps.EqualFunc(timelessFields(a), timelessFields(b), slices.Equal[json.RawMessage])
}

func timelessFields(call tools.Call) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(call.JSON(), &fields) // every result is an object
	delete(fields, "as_of")
	return fields
}

// areDisjoint reports whether two results both name controls or documents, and share none.
func areDisjoint(a, b tools.Call) bool {
	first, second := sourcesOf(a), sourcesOf(b)
	isShared := func(source string) bool { return slices.Contains(second, source) }
	return len(first) > 0 && len(second) > 0 && !slices.ContainsFunc(first, isShared)
}

func sourcesOf(call tools.Call) []string {
	if result, ok := call.Value.(tools.SourcedResult); ok {
		return []string{result.SourceName()}
	}
	c := contentOf(call)
	controls := tools.Convert(c.Controls, func(r row) string { return r.ControlID })
	return append(controls, tools.Convert(c.Documents, func(r row) string { return r.Name })...)
}
