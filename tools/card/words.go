package card

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"prodsec/rules"
)

// Join joins the parts that are not empty, with a dot between them.
func Join(parts ...string) string { return joinNonEmpty(parts, " · ") }

// Sentences joins the sentences that are not empty.
func Sentences(all ...string) string { return joinNonEmpty(all, " ") }

func joinNonEmpty(parts []string, separator string) string {
	kept := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(kept, separator)
}

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Number writes n with commas, as in "12,000".
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count writes a number of things, as in "1 blocker" or "2 blockers". The plural is the noun with an s.
func Count(n int, noun string) string {
	return Number(n) + " " + english.PluralWord(n, noun, noun+"s")
}

// Age says how long ago since was, in whole days.
func Age(since, now time.Time) string {
	days := int(now.Sub(since) / rules.Day)
	if days < 1 {
		return "under a day"
	}
	return Count(days, "day")
}

// Words turns a stored value such as in_progress into words.
func Words[S ~string](value S) string { return strings.ReplaceAll(string(value), "_", " ") }

// Capitalized returns text with a capital first letter.
func Capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// People names the first few people. It does not mention them, so Slack notifies nobody.
func People(all []rules.Person) string {
	const shown = 3
	var names []string
	for _, p := range all[:min(len(all), shown)] {
		names = append(names, Clip(p.Label(), 40))
	}
	return AndMore(names, len(all))
}

// AndMore lists names, which are the first of total, and counts the rest: "a, b and 3 more".
func AndMore(names []string, total int) string {
	list := strings.Join(names, ", ")
	if more := total - len(names); more > 0 {
		return list + " and " + Number(more) + " more"
	}
	return list
}
