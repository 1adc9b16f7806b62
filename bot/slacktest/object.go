package slacktest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// An object is JSON as it crosses the wire. Block Kit stays in this form
// because it must be checked and handed back whole, unknown fields included.
// The accessors read decoded JSON, and give zero for what is absent or mistyped.
type object map[string]any

func decode(raw []byte) (object, error) {
	var o object
	if err := json.Unmarshal(raw, &o); err != nil {
		return nil, err
	}
	if o == nil {
		return nil, errors.New("null is not an object")
	}
	return o, nil
}

// encode is for objects decoded or built here, which always encode.
func encode(o object) json.RawMessage {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(o); err != nil {
		panic(fmt.Sprintf("slacktest: encode: %v", err))
	}
	return bytes.TrimSpace(buf.Bytes())
}

func (o object) str(key string) string {
	s, _ := o[key].(string)
	return s
}

func (o object) flag(key string) bool { return o[key] == true }

// number reads a JSON number, or the string that stands for one in a form.
func (o object) number(key string) float64 {
	if n, ok := o[key].(float64); ok {
		return n
	}
	n, err := strconv.ParseFloat(o.str(key), 64)
	if err != nil {
		return 0
	}
	return n
}

func (o object) child(key string) object {
	c, _ := o[key].(map[string]any)
	return c
}

func (o object) list(key string) []object {
	items, _ := o[key].([]any)
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}

// setIf sets key unless value is empty, for the fields that Slack leaves out.
func (o object) setIf(key, value string) {
	if value != "" {
		o[key] = value
	}
}

// A node is an object with its place in a document.
type node struct {
	object
	path string // such as /blocks/2/text
	key  string // the field that holds it, or holds its list
}

// readingOrder lists fields in the order that Slack draws them.
var readingOrder = []string{
	"title", "subtitle", "label", "text", "body", "fields", "elements", "element",
	"accessory", "placeholder", "options", "option_groups", "description", "hint", "actions",
}

// walk visits o and the objects inside it in reading order. It does not enter
// an object for which visit returns false.
func (o object) walk(visit func(node) bool) { walk(map[string]any(o), "", "", visit) }

func walk(v any, path, key string, visit func(node) bool) {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			walk(item, path+"/"+strconv.Itoa(i), key, visit)
		}
	case map[string]any:
		if !visit(node{object: v, path: path, key: key}) {
			return
		}
		for _, k := range nestedKeys(v) {
			walk(v[k], path+"/"+k, k, visit)
		}
	}
}

// nestedKeys returns the keys of the lists and objects in o, in reading order.
func nestedKeys(o object) []string {
	var keys []string
	for key, field := range o {
		switch field.(type) {
		case []any, map[string]any:
			keys = append(keys, key)
		}
	}

	slices.SortFunc(keys, func(a, b string) int {
		byOrder := cmp.Compare(slices.Index(readingOrder, a), slices.Index(readingOrder, b))
		return cmp.Or(byOrder, cmp.Compare(a, b))
	})
	return keys
}
