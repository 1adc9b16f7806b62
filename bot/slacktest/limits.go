package slacktest

import "unicode/utf8"

const (
	maxAckBytes      = 20<<10 - 1
	maxViewBytes     = 250_000
	maxMessageBlocks = 50
	maxViewBlocks    = 100
	maxFallback      = 4_000
	maxMarkdown      = 12_000
	maxBlockText     = 13_000 // undocumented: reports put it near 13,200
	maxField         = 2_000
	maxRowCells      = 20
	maxModals        = 3
	maxResponses     = 5
)

// A rule is what Block Kit requires of one kind of object.
type rule struct {
	max      map[string]int // by field; see size
	required []string       // fields that may not be absent or empty
	plain    []string       // text objects that may not be mrkdwn
}

var everyKind = rule{
	max:   map[string]int{"block_id": 255, "action_id": 255, "placeholder": 150},
	plain: []string{"placeholder"},
}

// rules is keyed by type, or by the enclosing field for objects that have none.
var rules = map[string]rule{
	"modal": {
		max:      map[string]int{"title": 24, "submit": 24, "close": 24, "private_metadata": 3000, "callback_id": 255},
		required: []string{"title"},
		plain:    []string{"title", "submit", "close"},
	},
	"home": {max: map[string]int{"private_metadata": 3000, "callback_id": 255}},

	"mrkdwn":     {max: map[string]int{"text": 3000}, required: []string{"text"}},
	"plain_text": {max: map[string]int{"text": 3000}, required: []string{"text"}},
	"options": {
		max:      map[string]int{"text": 75, "value": 75, "description": 75},
		required: []string{"text", "value"},
	},
	"option_groups": {max: map[string]int{"label": 75, "options": 100}, required: []string{"label", "options"}},
	"confirm": {
		max:      map[string]int{"title": 100, "text": 300, "confirm": 30, "deny": 30},
		required: []string{"title", "text", "confirm", "deny"},
		plain:    []string{"title", "confirm", "deny"},
	},

	"header":          {max: map[string]int{"text": 150}, required: []string{"text"}, plain: []string{"text"}},
	"section":         {max: map[string]int{"fields": 10}},
	"context":         {max: map[string]int{"elements": 10}, required: []string{"elements"}},
	"actions":         {max: map[string]int{"elements": 25}, required: []string{"elements"}},
	"context_actions": {max: map[string]int{"elements": 5}, required: []string{"elements"}},
	"markdown":        {required: []string{"text"}},
	"table":           {max: map[string]int{"rows": 100}, required: []string{"rows"}},
	"card":            {max: map[string]int{"title": 150, "subtitle": 150, "body": 200, "actions": 3}},
	"carousel":        {max: map[string]int{"elements": 10}, required: []string{"elements"}},
	"container":       {max: map[string]int{"child_blocks": 10}},
	"input": {
		max:      map[string]int{"label": 2000, "hint": 2000},
		required: []string{"label", "element"},
		plain:    []string{"label", "hint"},
	},
	"image": {
		max:      map[string]int{"alt_text": 2000, "title": 2000, "image_url": 3000},
		required: []string{"alt_text"},
	},

	"button": {
		max:      map[string]int{"text": 75, "value": 2000, "url": 3000, "accessibility_label": 75},
		required: []string{"text"},
		plain:    []string{"text"},
	},
	"static_select":       {max: map[string]int{"options": 100, "option_groups": 100}},
	"multi_static_select": {max: map[string]int{"options": 100, "option_groups": 100}},
	"checkboxes":          {max: map[string]int{"options": 10}},
	"radio_buttons":       {max: map[string]int{"options": 10}},
	"overflow":            {max: map[string]int{"options": 5}},
	"plain_text_input":    {max: map[string]int{"min_length": 3000, "max_length": 3000}},
	"file_input":          {max: map[string]int{"max_files": 10}},
}

var blockTypes = []string{
	"actions", "alert", "card", "carousel", "container", "context", "context_actions",
	"data_table", "data_visualization", "divider", "file", "header", "image", "input",
	"layout", "markdown", "plan", "rich_text", "section", "table", "task_card", "video",
}

// onlyIn names the one surface that takes each of these types.
var onlyIn = map[string]string{"markdown": "message", "alert": "modal", "file_input": "modal"}

// size measures a field as its limit is stated: a string or text object in
// characters, a list in items, and a number by its value.
func size(field any) int {
	switch v := field.(type) {
	case string:
		return utf8.RuneCountInString(v)
	case float64:
		return int(v)
	case []any:
		return len(v)
	case map[string]any:
		if text, ok := v["text"].(string); ok {
			return size(text)
		}
		return len(v)
	}
	return 0
}
