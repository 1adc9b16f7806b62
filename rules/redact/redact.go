// Package redact erases one text from others, which may be JSON.
package redact

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/rules/lazyregexp"
)

// Mark replaces the erased text.
const Mark = "[redacted]"

// The limits on a text's length, in characters.
const (
	minLength = 4
	maxLength = 10000
)

// A Text is what is to be erased. Letter case and the kind and amount of white space do not count.
type Text struct {
	pattern *regexp.Regexp
	clue    string
}

var asciiWord = lazyregexp.New(`[a-zA-Z0-9]+`)

// New refuses a text that is so short that it would match almost anywhere.
func New(text string) (Text, error) {
	text = strings.Join(strings.Fields(text), " ")
	length := utf8.RuneCountInString(text)
	isPartOfMark := strings.Contains(Mark, strings.ToLower(text))
	if length < minLength || length > maxLength || !utf8.ValidString(text) || isPartOfMark {
		return Text{}, errors.New("it must be text of 4 to 10,000 characters, and not part of " + Mark)
	}
	return Text{pattern: compile(text), clue: longestWord(text)}, nil
}

// compile returns a pattern for text as it is, and as JSON, Go, HTML and URLs escape it.
func compile(text string) *regexp.Regexp {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	encoded, _ := json.Marshal(text) // a string always encodes
	forms := []string{
		text,
		unquote(string(encoded)),
		unquote(strconv.QuoteToASCII(text)),
		html.EscapeString(text),
		url.QueryEscape(text),
		url.PathEscape(text),
	}
	for i, form := range forms {
		forms[i] = strings.ReplaceAll(regexp.QuoteMeta(form), " ", `[\s\x{a0}]+`)
	}
	return regexp.MustCompile(`(?i)` + strings.Join(slices.Compact(forms), "|"))
}

func longestWord(text string) string {
	longest := ""
	for _, word := range asciiWord.FindAllString(text, -1) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return strings.ToLower(longest)
}

// Alone returns a Text that matches only where t is the whole value.
func (t Text) Alone() Text {
	t.pattern = regexp.MustCompile(`^\s*(?:` + t.pattern.String() + `)\s*$`)
	return t
}

// Clue returns a lower-case word that is in every form of the text, for a quick first search. It may be empty.
func (t Text) Clue() string { return t.clue }

// In reports whether a file contains the text, as UTF-8, UTF-16 or Windows-1252.
// It cannot see into a compressed file.
func (t Text) In(content []byte) bool {
	if t.pattern.Match(content) {
		return true
	}
	isASCII := !slices.ContainsFunc(content, func(b byte) bool { return b >= utf8.RuneSelf })
	if isASCII {
		return false
	}

	// The file is decoded as a stream, since an SBOM may have 200 MB.
	decoder := unicode.BOMOverride(charmap.Windows1252.NewDecoder())
	decoded := transform.NewReader(bytes.NewReader(content), decoder)
	return t.pattern.MatchReader(bufio.NewReader(decoded))
}

// Erase removes the text from plain text.
func (t Text) Erase(value string) string { return t.pattern.ReplaceAllLiteralString(value, Mark) }

// EraseFromArguments removes the text from the JSON arguments of a call.
// Those are stored only for people to read, and may be truncated.
func (t Text) EraseFromArguments(value string) string { return t.Erase(t.EraseFromJSON(value)) }

// EraseFromJSON removes the text from the strings in JSON. It does not change keys or timestamps.
func (t Text) EraseFromJSON(value string) string {
	return t.erase(value, func(string) bool { return false })
}

// structuralKeys are the keys whose values the program acts on. Nobody types free text into them.
var structuralKeys = []string{
	"id",
	"review",
	"status",
	"state",
	"decision",
	"outcome",
	"kind",
	"sha256",
	"policy",
	"severity",
	"waiting_on",
	"ecosystem",
	"carried_from",
}

// EraseFromRecord is [Text.EraseFromJSON] for JSON that must keep its meaning. It does not change ids or states.
func (t Text) EraseFromRecord(value string) string { return t.erase(value, isStructural) }

func isStructural(key string) bool {
	isID := strings.HasSuffix(key, "_id") && key != "slack_id"
	return isID || slices.Contains(structuralKeys, key)
}

// jsonString matches a JSON string, with its colon if it is a key.
var jsonString = lazyregexp.New(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// erase removes the text from each JSON string, except those under a key that skip accepts.
func (t Text) erase(value string, skip func(key string) bool) string {
	key := ""
	return jsonString.ReplaceAllStringFunc(value, func(quoted string) string {
		var text string
		if err := json.Unmarshal([]byte(quoted), &text); err != nil {
			key = strings.Trim(quoted, `": `) // a key does not decode, because of its colon
			return quoted
		}

		erased := t.Erase(text)
		if erased == text || skip(key) || isTimestamp(text) {
			return quoted
		}
		encoded, _ := json.Marshal(erased) // a string always encodes
		return string(encoded)
	})
}

func isTimestamp(text string) bool {
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}
