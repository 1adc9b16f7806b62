package slacktest

import (
	"fmt"
	"slices"
	"strings"
)

var entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

// document decodes a message or view that the server accepted, and adds the
// block and action ids that Slack would generate. Messages and views keep only
// their bytes, so that thousands of them do not slow a benchmark's garbage collector.
func document(raw []byte) object {
	doc, err := decode(raw)
	if err != nil {
		return object{} // the zero Message or View
	}

	for i, block := range doc.list("blocks") {
		if block.str("block_id") == "" {
			block["block_id"] = fmt.Sprintf("auto%d", i)
		}
		block.walk(func(n node) bool {
			isControl := n.key == "element" || clickable(n.object)
			if isControl && n.str("action_id") == "" {
				n.object["action_id"] = "auto" + n.path
			}
			return true
		})
	}
	return doc
}

func clickable(element object) bool {
	return slices.Contains([]string{"button", "overflow", "static_select"}, element.str("type"))
}

// caption returns the text object under key as a person reads it.
func (o object) caption(key string) string { return entities.Replace(o.child(key).str("text")) }

// options returns the choices of a menu, whether grouped or not.
func (o object) options() []object {
	options := o.list("options")
	for _, group := range o.list("option_groups") {
		options = append(options, group.list("options")...)
	}
	return options
}

// option returns the choice with the given label, or nil.
func (o object) option(label string) object {
	for _, option := range o.options() {
		if option.caption("text") == label {
			return option
		}
	}
	return nil
}

// inputs returns the input blocks of a view.
func (o object) inputs() []object {
	return slices.DeleteFunc(o.list("blocks"), func(b object) bool { return b.str("type") != "input" })
}

// blockText returns what a block shows, menu options included.
func blockText(block object) string {
	var parts []string
	block.walk(func(n node) bool {
		if n.key == "confirm" || n.key == "initial_option" || n.key == "initial_options" {
			return false
		}
		if text := n.str("text"); text != "" {
			parts = append(parts, entities.Replace(text))
		}
		if typed := n.str("initial_value"); typed != "" {
			parts = append(parts, typed)
		}
		return true
	})
	return strings.Join(parts, " ")
}

// blockLines returns the text of each block that has any.
func blockLines(doc object) []string {
	var lines []string
	for _, block := range doc.list("blocks") {
		if text := blockText(block); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}
