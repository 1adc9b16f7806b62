package slacktest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// CheckMessage returns every violation in a message, given as a JSON object
// with text or blocks, or nil if it has none.
func CheckMessage(json []byte) error { return check(json, checkMessage) }

// CheckView returns every violation in a modal or Home view, or nil.
func CheckView(json []byte) error { return check(json, checkView) }

func check(raw []byte, inspect func(object) *report) error {
	doc, err := decode(raw)
	if err != nil {
		return fmt.Errorf("decode: %w", err)
	}
	if r := inspect(doc); len(r.problems) > 0 {
		return errors.New(strings.Join(r.problems, "\n"))
	}
	return nil
}

// A report is what is wrong with one message or view.
type report struct {
	surface  string // message, modal or home
	invalid  string // Slack's error for bad blocks on this surface
	problems []string
	refusal  string // Slack's error, or "" if it would accept the problems
}

// tolerated is the error code for a problem that Slack accepts.
const tolerated = ""

func (r *report) add(refusal, format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, args...))
	r.refusal = cmp.Or(r.refusal, refusal)
}

func (r *report) limit(refusal, what string, n, limit int) {
	if n > limit {
		r.add(refusal, "%s is %d, over %d", what, n, limit)
	}
}

// record notes the problems as violations and returns Slack's error, if any.
func (s *Server) record(via string, r *report) error {
	for _, p := range r.problems {
		s.violate("%s: %s", via, p)
	}
	if r.refusal != tolerated {
		return &apiError{code: r.refusal, details: r.problems}
	}
	return nil
}

var eventType = regexp.MustCompile(`^[\w-]+$`)

func checkMessage(msg object) *report {
	r := &report{surface: "message", invalid: "invalid_blocks"}
	text := size(msg["text"])
	blocks := size(msg["blocks"])
	markdown := size(msg["markdown_text"])
	if text+blocks+markdown+size(msg["attachments"]) == 0 {
		r.add("no_text", "message has neither text nor blocks")
	}
	if markdown > 0 && text+blocks > 0 {
		r.add("markdown_text_conflict", "markdown_text is not alone")
	}

	r.limit(tolerated, "/text", text, maxFallback)
	r.limit(r.invalid, "/blocks", blocks, maxMessageBlocks)
	r.document(msg)

	var total, tables, charts int
	for _, block := range msg.list("blocks") {
		block.walk(func(n node) bool {
			total += size(n.str("text"))
			return true
		})
		switch block.str("type") {
		case "markdown":
			markdown += size(block["text"])
		case "table":
			tables++
		case "data_visualization":
			charts++
		}
	}

	r.limit("msg_blocks_too_long", "text of all blocks", total, maxBlockText)
	r.limit("msg_too_long", "markdown", markdown, maxMarkdown)
	r.limit(r.invalid, "number of tables", tables, 1)
	r.limit(r.invalid, "number of charts", charts, 2)

	meta := msg.child("metadata")
	name := meta.str("event_type")
	hasMetadata := name != "" || meta["event_payload"] != nil
	if hasMetadata && !eventType.MatchString(name) {
		r.add(tolerated, "metadata is dropped: event_type %q may have only letters, digits, _ and -", name)
	}
	return r
}

// checkPost is checkMessage for the ways of posting that unfurl links.
func checkPost(msg object) *report {
	r := checkMessage(msg)
	if msg["unfurl_links"] != false || msg["unfurl_media"] != false {
		r.add(tolerated, "unfurl_links and unfurl_media are not both false, so Slack fetches any URL in the message")
	}
	return r
}

func checkView(view object) *report {
	r := &report{surface: view.str("type"), invalid: "invalid_arguments"}
	if r.surface != "modal" && r.surface != "home" {
		r.add(r.invalid, "view has type %q", r.surface)
	}
	if view["blocks"] == nil {
		r.add(r.invalid, "/blocks is missing")
	}
	if r.surface == "modal" && view["submit"] == nil && len(view.inputs()) > 0 {
		r.add(r.invalid, "modal has inputs but no submit")
	}

	r.limit(r.invalid, "/blocks", size(view["blocks"]), maxViewBlocks)
	r.limit("view_too_large", "size in bytes", len(encode(view)), maxViewBytes)
	r.document(view)
	return r
}

// document checks what messages and views have in common.
func (r *report) document(doc object) {
	if _, ok := doc["blocks"].([]any); !ok && doc["blocks"] != nil {
		r.add(r.invalid, "/blocks is not a list")
	}

	blocks := doc.list("blocks")
	for i, block := range blocks {
		if kind := block.str("type"); !slices.Contains(blockTypes, kind) {
			r.add(r.invalid, "/blocks/%d has unknown type %q", i, kind)
		}
	}

	r.unique("/blocks", blocks, "block_id")
	doc.walk(func(n node) bool {
		if n.key == "metadata" {
			return false
		}
		kind := cmp.Or(n.str("type"), n.key)
		r.apply(everyKind, n)
		r.apply(rules[kind], n)
		r.checkKind(kind, n)
		return true
	})
}

func (r *report) apply(rule rule, n node) {
	for field, limit := range rule.max {
		if got := size(n.object[field]); got > limit {
			r.limit(r.invalid, n.path+"/"+field, got, limit)
		}
	}

	for _, field := range rule.required {
		if size(n.object[field]) == 0 {
			r.add(r.invalid, "%s/%s is empty", n.path, field)
		}
	}

	for _, field := range rule.plain {
		if n.object[field] != nil && n.child(field).str("type") != "plain_text" {
			r.add(r.invalid, "%s/%s is not plain_text", n.path, field)
		}
	}
}

// checkKind checks what a rule cannot express.
func (r *report) checkKind(kind string, n node) {
	if surface, ok := onlyIn[kind]; ok && surface != r.surface {
		r.add(r.invalid, "%s: %s belongs only in a %s", n.path, kind, surface)
	}

	switch kind {
	case "mrkdwn":
		if !n.flag("verbatim") {
			r.add(tolerated, "%s lacks verbatim:true, so a bare @here or URL in it goes live", n.path)
		}
		if n.object["emoji"] != nil {
			r.add(r.invalid, "%s is mrkdwn with an emoji key", n.path)
		}
	case "section":
		if n.child("text") == nil && len(n.list("fields")) == 0 {
			r.add(r.invalid, "%s has neither text nor fields", n.path)
		}
		for i, field := range n.list("fields") {
			r.limit(r.invalid, fmt.Sprintf("%s/fields/%d", n.path, i), size(field["text"]), maxField)
		}
	case "actions":
		r.unique(n.path, n.list("elements"), "action_id")
	case "table":
		rows, _ := n.object["rows"].([]any)
		for i, row := range rows {
			r.limit(r.invalid, fmt.Sprintf("%s/rows/%d", n.path, i), size(row), maxRowCells)
		}
	case "static_select", "multi_static_select", "overflow", "radio_buttons", "checkboxes":
		r.checkOptions(n)
	}
}

func (r *report) checkOptions(menu node) {
	if len(menu.options()) == 0 {
		r.add(r.invalid, "%s has no options", menu.path)
	}

	initial := menu.child("initial_option")
	if initial == nil {
		return
	}

	listed := menu.option(initial.caption("text"))
	if listed.str("value") != initial.str("value") {
		r.add(r.invalid, "%s/initial_option is not one of the options", menu.path)
	}
}

func (r *report) unique(path string, items []object, field string) {
	seen := map[string]bool{}
	for _, item := range items {
		id := item.str(field)
		if id != "" && seen[id] {
			r.add(r.invalid, "%s repeats %s %q", path, field, id)
		}
		seen[id] = true
	}
}
