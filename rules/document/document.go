// Package document reads text that people have written, and finds what in it could do harm.
//
// The scan matches patterns. It finds the usual things, so a document with no
// finding may still be unsafe.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/rules/search"
	"prodsec/rules/secret"
)

// MaxSize is the size of the largest file that is read as a document, in bytes.
const MaxSize = 1 << 20

// ErrNotText is returned for a file in another format or encoding.
var ErrNotText = errors.New("is not UTF-8 text; save it as Markdown or plain text, in UTF-8")

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a file's text, with \n for every kind of line ending.
// Its error is worded to follow the file's name in a sentence.
func Decode(content []byte) (string, error) {
	if len(content) > MaxSize {
		return "", fmt.Errorf("is over the limit of %d MB for a document", MaxSize>>20)
	}

	toUTF8 := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	text, _, err := transform.Bytes(toUTF8, content)
	if err != nil {
		return "", ErrNotText
	}
	if bytes.IndexByte(text, 0) >= 0 || bytes.HasPrefix(text, []byte("%PDF-")) {
		return "", ErrNotText
	}
	return newlines.Replace(string(text)), nil
}

// A Reading is all that is derived from a document's name and source. A large one takes seconds to make.
type Reading struct {
	Name string
	Extraction
	Scanned
	// Weights are for the search index.
	Weights map[string]float64
}

// Read scans a document and weighs its words.
func Read(name, source string) Reading { return ReadExtraction(name, Extraction{Source: source}) }

// ReadExtraction is [Read] for text that was taken out of a file.
func ReadExtraction(name string, e Extraction) Reading {
	scanned := Scan(e.Source)
	weights := search.Weights(title(name, scanned.Text), scanned.Text)
	return Reading{Name: name, Extraction: e, Scanned: scanned, Weights: weights}
}

// title is what a document says that it is about: its name, and the heading that it opens with, if any.
func title(name, text string) string {
	title := strings.TrimSuffix(name, path.Ext(name))
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); strings.HasPrefix(first, "#") {
		title += " " + first
	}
	return title
}

// A Kind is what sort of harm a finding could do.
type Kind string

// The kinds of finding.
const (
	Secret      Kind = "secret"
	Instruction Kind = "model_instruction"
	Hidden      Kind = "hidden_characters"
	Command     Kind = "dangerous_command"
)

// Kinds are all of them, in the order in which they are shown.
var Kinds = []Kind{Secret, Instruction, Hidden, Command}

// A Finding is one kind of harm on one line.
type Finding struct {
	Line int `json:"line"`
	// Page is set by the caller of [Scan], for a file that has pages.
	Page int  `json:"page,omitempty"`
	Kind Kind `json:"kind"`
	// Reason is in our own words. Excerpt quotes the document, with secrets masked.
	Reason  string `json:"reason"`
	Excerpt string `json:"excerpt"`
}

// Counts are findings by kind.
type Counts map[Kind]int

// A Scanned is a document that can be shown, and what was found in it.
type Scanned struct {
	// Text has its secrets masked and no hidden characters. Its lines keep their numbers.
	Text     string
	Findings []Finding
}

// Counts counts the findings.
func (s Scanned) Counts() Counts {
	counts := Counts{}
	for _, f := range s.Findings {
		counts[f.Kind]++
	}
	return counts
}

// Scan examines text. It removes hidden characters first, so that they cannot split what the other checks look for.
func Scan(text string) Scanned {
	visible, findings := dropHidden(text)

	spans := secret.Find(visible)
	findings = append(findings, secretFindings(visible, spans)...)
	safe := secret.Mask(visible, spans)

	lines := strings.Split(safe, "\n")
	findings = append(findings, findSignatures(lines)...)

	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Line - b.Line })
	findings = slices.CompactFunc(findings, func(a, b Finding) bool { return a.Line == b.Line && a.Kind == b.Kind })
	for i, f := range findings {
		findings[i].Excerpt = fmt.Sprintf("%.160s", strings.TrimSpace(lines[f.Line-1]))
	}
	return Scanned{Text: safe, Findings: findings}
}

// secretFindings returns a finding for the line on which each span starts.
func secretFindings(text string, spans []secret.Span) []Finding {
	findings := make([]Finding, 0, len(spans))
	line := 1
	offset := 0 // lines are counted up to here
	for _, s := range spans {
		line += strings.Count(text[offset:s.Start], "\n")
		offset = s.Start
		findings = append(findings, Finding{Line: line, Kind: Secret, Reason: "looks like a password or a key"})
	}
	return findings
}
