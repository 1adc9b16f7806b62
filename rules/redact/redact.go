// Package redact erases one text from others, which may be JSON.
package redact

import (
	"encoding/json"
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Mark is what is left in the text's place.
const Mark = "[redacted]"

const shortest, longest = 4, 10000

// A Text is what is to be erased. Letter case and the kind and amount of white space do not count.
type Text struct {
	pattern *regexp.Regexp
	// wide is the text as UTF-16 has it, in either byte order, if it is ASCII.
	wide *regexp.Regexp
	clue string
}

var asciiWord = regexp.MustCompile(`[a-zA-Z0-9]+`)

// New refuses a text that is so short that it would be found all over.
func New(text string) (Text, error) {
	text = strings.Join(strings.Fields(text), " ")
	if n := utf8.RuneCountInString(text); n < shortest || n > longest || !utf8.ValidString(text) || strings.Contains(Mark, strings.ToLower(text)) {
		return Text{}, errors.New("it must be text of 4 to 10,000 characters, and not part of " + Mark)
	}
	// A call's arguments are kept as JSON and may be cut short, and Slack's messages are escaped as HTML.
	quoted, _ := json.Marshal(text)
	forms := []string{text, string(quoted[1 : len(quoted)-1]), html.EscapeString(text)}
	for i, form := range forms {
		forms[i] = strings.ReplaceAll(regexp.QuoteMeta(form), " ", `[\s\x{a0}]+`)
	}
	var wide strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		wide.WriteString(regexp.QuoteMeta(string(rune(unit))) + `\x00?`)
	}
	t := Text{pattern: regexp.MustCompile(`(?i)` + strings.Join(forms, "|")), wide: regexp.MustCompile(`(?i)` + wide.String())}
	for _, word := range asciiWord.FindAllString(text, -1) {
		if len(word) > len(t.clue) {
			t.clue = strings.ToLower(word)
		}
	}
	return t, nil
}

// Clue is letters and digits, in lower case, that are in every form of the text. It may be empty.
func (t Text) Clue() string { return t.clue }

// In reports whether a file has the text in it. It cannot see into one that is compressed.
func (t Text) In(content []byte) bool { return t.pattern.Match(content) || t.wide.Match(content) }

// Erase takes the text out of value. If that is JSON, it stays JSON with the same keys and times.
func (t Text) Erase(value string) string { return t.erase(value, func(string) bool { return false }) }

// structural are the keys whose values a program acts on. Nobody types them freely.
var structural = []string{"id", "review", "status", "state", "decision", "outcome", "kind", "sha256", "policy", "severity", "waiting_on", "ecosystem", "carried_from"}

// EraseFromRecord is [Text.Erase] for JSON that must still mean the same: it leaves ids and states alone.
func (t Text) EraseFromRecord(value string) string {
	return t.erase(value, func(key string) bool {
		return slices.Contains(structural, key) || strings.HasSuffix(key, "_id") && key != "slack_id"
	})
}

// literal is a JSON string, with its colon if it is a key.
var literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

func (t Text) erase(value string, spare func(key string) bool) string {
	if !strings.ContainsAny(value[:min(len(value), 1)], `{["`) || !json.Valid([]byte(value)) {
		return t.pattern.ReplaceAllLiteralString(value, Mark)
	}
	key := ""
	return literal.ReplaceAllStringFunc(value, func(quoted string) string {
		var text string
		if json.Unmarshal([]byte(quoted), &text) != nil {
			key = strings.Trim(quoted, `": `)
			return quoted
		}
		erased := t.Erase(text)
		if _, err := time.Parse(time.RFC3339, text); erased == text || spare(key) || err == nil {
			return quoted
		}
		encoded, _ := json.Marshal(erased) // a text always encodes
		return string(encoded)
	})
}
