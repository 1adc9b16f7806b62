package xlsx

import (
	"math"
	"strconv"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet/bounded"
)

// maxFormats is well above the 250 that Excel allows.
const maxFormats = 2000

const errFormats = bounded.LimitError("it has over 2,000 number formats")

// A numberFormat is a code such as 0.00 or, if that is empty, the id of a built-in one.
type numberFormat struct {
	builtIn int
	code    string
}

// A section is one of the parts of a code that semicolons separate.
type section struct {
	code string
	// operator and operand are its condition, as in [>=10], if it has one.
	operator string
	operand  float64
	// before and after are the literal text around the value, which is shown only if hasValue.
	before, after string
	hasValue      bool
	// hasPattern is set if it has places for digits or for the parts of a date.
	hasPattern bool
	// forText is set if it has an @.
	forText bool
}

var (
	codeToken = lazyregexp.New(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|.`)
	condition = lazyregexp.New(`^\[\s*(<>|[<>]?=|[<>])\s*([^\]\s]+)\s*\]$`)
	pattern   = lazyregexp.New(`(?i)^([0#?ymdhse]|\[[hms]+\])$`)
)

// A parsedFormat is the sections of a code.
type parsedFormat struct {
	numeric []section
	text    *section // nil if there is none
}

// parseFormat splits a code into sections. The fourth is for text, and so is a last one that has an @.
func parseFormat(code string) parsedFormat {
	sections := []section{{}}
	for _, token := range codeToken.FindAllString(code, -1) {
		if token != ";" {
			sections[len(sections)-1].add(token)
		} else if len(sections) < 4 {
			sections = append(sections, section{})
		}
	}

	last := len(sections) - 1
	if last == 3 || sections[last].forText {
		return parsedFormat{numeric: sections[:last], text: &sections[last]}
	}
	return parsedFormat{numeric: sections}
}

func (s *section) add(token string) {
	if match := condition.FindStringSubmatch(token); match != nil {
		s.operator = match[1]
		s.operand, _ = strconv.ParseFloat(match[2], 64) // a spreadsheet saves no other operand
		return
	}

	s.code += token
	s.hasPattern = s.hasPattern || pattern.MatchString(token)
	switch {
	case token == "@" || strings.EqualFold(token, "General"):
		s.hasValue = true
		s.forText = token == "@"
	case s.hasValue:
		s.after += literal(token)
	default:
		s.before += literal(token)
	}
}

// literal returns the text that a token displays.
func literal(token string) string {
	switch token[0] {
	case '"':
		return strings.Trim(token, `"`)
	case '\\':
		return token[1:]
	case '_', '*', '[': // padding, colour and locale
		return ""
	}
	return token
}

// show displays a value in a section that has no pattern.
func (s section) show(value string) string {
	if !s.hasValue {
		return s.before
	}
	return s.before + value + s.after
}

// matches reports whether n meets the section's condition.
func (s section) matches(n float64) bool {
	switch {
	case n < s.operand:
		return strings.Contains(s.operator, "<")
	case n > s.operand:
		return strings.Contains(s.operator, ">")
	}
	return n == s.operand && strings.Contains(s.operator, "=")
}

// chooseSection returns the section that shows n, and the number to put in it.
func chooseSection(sections []section, n float64) (chosen section, shown float64) {
	for i, s := range sections {
		if s.operator == "" {
			s.operator = defaultOperator(sections, i)
		}
		if s.operator == "" {
			return s, n
		}
		if !s.matches(n) {
			continue
		}

		if s.operator == "<" && s.operand <= 0 { // the section writes its own sign
			return s, math.Abs(n)
		}
		return s, n
	}
	return section{hasValue: true}, n
}

// defaultOperator returns the comparison with zero for a section that has no condition, or "" if the section
// takes every number that is left. The sections are for positive numbers, negative ones and zero.
func defaultOperator(sections []section, i int) string {
	switch {
	case i == 0 && len(sections) == 2:
		return ">="
	case i == 0 && len(sections) == 3:
		return ">"
	case i == 1 && (len(sections) == 3 || sections[0].operator == ""):
		return "<"
	}
	return ""
}
