package checklist

// This file tells what an author has written from a template's text, a table of contents and a note to write it later.

import (
	"strings"
	"unicode"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/phrase"
)

const (
	// maxUnit, in bytes, bounds the work for one match in a table's row that never ends.
	maxUnit = 4000
	// maxTitleWords is the most words that a heading or a label has.
	maxTitleWords = 7
)

var (
	unwritten = lazyregexp.New(`(?i)\b(to-?do|tb[dca]|fixme|wip|lorem ipsum|placeholder|coming soon|goes here|` +
		`work in progress|left blank|not (started|done|applicable)|(yet|still|needs?) to be|` +
		`(to|will) be (done|determined|decided|defined|added|written|completed|documented|described|filled|` +
		`identified|confirmed)|(no|not|none|nothing|\w+n['’]t)\b[^.]{0,60}\b(yet|so far))\b|` +
		`^[\W_]*(none|n/?a|nothing|unknown|pending|later|x+|(none|nothing|no( \w+){1,2}) ((is|are|were|have been) )?` +
		`(identified|defined|documented|listed|known|at (this time|present)))[\W_]*$`)
	// instruction is what a template tells its author, and what a document says of itself.
	instruction = lazyregexp.New(`(?i)^[\W\d_]*(please )?((describe|list|identify|explain|enumerate|insert|` +
		`summari[sz]e|outline|draw|fill in|fill out|see|refer to|e\.g\.|example:)\s|` +
		`(document|provide|include|give|state|specify|enter|add|write|show) ((a|an|the|all|any|each|your) )?` +
		`(brief|short|list|description|diagram|overview|summary|details|here|how|what|which|assets|threats|` +
		`trust|data flow)|the \w+ below\b|` +
		`(in |use |the purpose of )?(this|the following|the next) (section|document|chapter|template|page|part)\b|` +
		`(figure|fig\.|table) \d|page \d)`)
	blank = lazyregexp.New(`<[^<>]*>|\{+[^{}]*\}+|!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|` +
		`\[[^\]]*\]([^(]|$)|https?://\S+`)
	bracketed     = lazyregexp.New(`^[\W\d]*\[[^\]]*\]?\W*$|^[^\[]*\]\W*$|^\W*[<{][^>}]*$|^[^<{]*[^-=][>}]\W*$`)
	contentsEntry = lazyregexp.New(`^[\W\d]*\[[^\]]*\]\(#[^)]*\)\W*$|(\. ?){5}|…{2}|` +
		`^[^.:|]{0,9}(\.\d+)*\.?[^.:|]{0,70}\pL\s+\d{1,3}$`)
	plan = lazyregexp.New(`(?i)\b(in (the |a )?future|next (quarter|year|revision)|` +
		`we (will|plan to|intend to|need to|should) (add|define|describe|document|identify|list|draw|write|map))\b`)
	caption = lazyregexp.New(`(?i)\bdiagrams?\b`)
	legend  = lazyregexp.New(`(?i)^\W*(legend|key)\s*:`)
	// preamble points to a picture, or says what such a picture is.
	preamble = lazyregexp.New(`(?i)^\W*(the (following|above|next)|this) (diagram|figure|picture|image) |` +
		`\bdiagrams?( \(\w+\))? (is|are) (a |an )?(graphical|visual)\b|\bdiagrams\s+(illustrate|show)\s+how\b`)
	identifier = lazyregexp.New(`^\W*\pL{1,4}[-_. ]?\d+\W*$`)
	label      = lazyregexp.New(`^[*_]*\pL[\pL ]{2,30}[*_]*:[*_]*(\s|$)`)
	// beforeTitle may precede a single word in a heading that is about it. "GitHub Actions" is not about actions.
	beforeTitle = lazyregexp.New(`(?i)(^|[&/,(:.]|\band)([\W\d_]|the|our|list of|` +
		`key|main|major|core|critical|primary|top|` +
		`identified|known|potential|possible|proposed|existing|planned|recommended|high.level|overall|logical|` +
		`system|software|security|information|data|threat|risk|test|product|[ivx]+)*$`)
	// afterTitle may follow a phrase in a heading that is about it. "Threat model" is not about threats alone.
	afterTitle = lazyregexp.New(`(?i)^(\W*$|\s*[-–&/,(]|\s+(and|or|of|in|for|to|by|between|overview|diagrams?|` +
		`summary|list|table|descriptions?|analysis|details?|inventory|identification|identified|strateg(y|ies)|` +
		`design|decomposition)\b)`)
)

// isUnwritten reports whether a text says that something has yet to be written.
func isUnwritten(text string) bool { return unwritten.MatchString(text) }

func isPlan(text string) bool { return plan.MatchString(text) }

// isCaption is true for a text that names a picture, or explains its symbols.
func isCaption(text string) bool { return caption.MatchString(text) || legend.MatchString(text) }

// isIdentifier is true for a cell such as "T-01".
func isIdentifier(text string) bool { return identifier.MatchString(text) }

func beginsWithLabel(text string) bool { return label.MatchString(text) }

// isBareLabel is true for a label such as "Assets:" that has no words after it.
func isBareLabel(text string) bool {
	start := label.FindString(text)
	return start != "" && plainWords(text[len(start):]) == ""
}

func endsInColon(text string) bool { return strings.HasSuffix(strings.TrimRight(text, "*_ "), ":") }

// saysSomething is false for a blank, a question, an instruction, a picture and a note to write it later.
func saysSomething(text string) bool {
	text = strings.TrimSpace(text)
	isQuestion := strings.HasSuffix(strings.TrimRight(text, "*_)"), "?")
	if isQuestion || isUnwritten(text) || instruction.MatchString(text) || bracketed.MatchString(text) {
		return false
	}
	if preamble.MatchString(text) {
		return false
	}
	return plainWords(text) != "" && !isBareLabel(text) && !strings.HasPrefix(text, "```")
}

// isTitleOf reports whether a heading or a label, which begins at this offset, is about the match's phrase.
func isTitleOf(m phrase.Match, heading string, offset int) bool {
	if countWords(heading) > maxTitleWords || !afterTitle.MatchString(heading[m.End-offset:]) {
		return false
	}
	return strings.Contains(m.Phrase, " ") || beforeTitle.MatchString(heading[:m.Start-offset])
}

// plainWords returns a text's words in lower case, without numbers, marks, addresses or blanks to fill in.
func plainWords(text string) string {
	words := strings.FieldsFunc(blank.ReplaceAllString(text, " "), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.ToLower(strings.Join(words, " "))
}

func countWords(text string) int { return len(strings.Fields(plainWords(text))) }

func title(heading string) string { return clip(strings.Trim(heading, "#=*_-: \t\n")) }

// clip returns the start of a passage, in whole words and without the marks of a list or a table.
func clip(text string) string {
	text = strings.Trim(text, " \t\n|*>•-")
	if len(text) <= phrase.MaxQuote {
		return text
	}
	text = strings.ToValidUTF8(text[:phrase.MaxQuote], "")
	if end := strings.LastIndexFunc(text, unicode.IsSpace); end > 0 {
		return text[:end]
	}
	return text
}
