package roster

import (
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

// decimalComma matches a number such as 4,2, which is how many locales write 4.2.
var decimalComma = lazyregexp.New(`^\d+,\d+$`)

// cellValue returns the text of a field's cell, or "" for a placeholder. A leading
// apostrophe escapes text that would be read as something else.
func cellValue(field, cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && needsEscape(field, rest) {
		return rest
	}

	text := sheet.Clean(cell)
	if isPlaceholder(text) || text == sheet.Unsaved {
		return ""
	}
	return text
}

// escape returns a cell that cellValue reads as text.
func escape(field, text string) string {
	if needsEscape(field, text) {
		return "'" + text
	}
	return text
}

// needsEscape reports whether text needs an apostrophe to be read as itself. It
// ignores leading apostrophes, so that escape can be undone and a name such as
// '90s Radio needs none.
func needsEscape(field, text string) bool {
	text = strings.TrimLeft(text, "'")
	switch {
	case text == "":
		return false
	case text != sheet.Clean(text) || isPlaceholder(text):
		return true
	case field == fieldID || field == fieldName:
		return looksLikeNonProduct(text)
	}
	return field == fieldVersion && decimalComma.MatchString(text)
}

// looksLikeNonProduct reports whether a name or an id could be read as a total, a note, a heading or a header.
func looksLikeNonProduct(text string) bool {
	return totalLabel.MatchString(text) ||
		subtotalLabel.MatchString(text) ||
		noteText.MatchString(text) ||
		decoratedHeading.MatchString(text) ||
		keyHeaders[sheet.Fold(text)]
}

// isPlaceholder reports whether clean text stands for "not known". That includes
// empty text and the error of a failed formula.
func isPlaceholder(text string) bool {
	switch strings.ToLower(strings.Trim(text, "-–—?.()[] ")) {
	case "", "n/a", "na", "n.a", "not applicable", "tbd", "tbc", "tba", "todo", "unknown", "unassigned",
		"none", "null", "nan", "#n/a", "#ref!", "#value!", "#name", "#div/0!":
		return true
	}
	return false
}

// parseYesNo reads clean text as yes or no. Anything more than the bare word, such
// as "No, but planned" or "yes?", is neither.
func parseYesNo(text string) (yes, ok bool) {
	switch strings.ToLower(strings.TrimRight(text, ".\ufe0f")) {
	case "yes", "y", "true", "t", "x", "1", "1.0", "1.00", "１", "✓", "✔", "✅", "☑":
		return true, true
	case "no", "n", "false", "f", "0", "0.0", "0.00", "０", "✗", "✘", "❌":
		return false, true
	}
	return false, false
}
