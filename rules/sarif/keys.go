package sarif

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules/lazyregexp"
)

// An Identity is what tells one result from the others of its tool and scope.
type Identity struct {
	Rule, Path string
	// Line is 0 if the result has none.
	Line int
	Keys Keys
}

var (
	position = lazyregexp.New(`\b([Ll]ines?|[Cc]olumn) \d+(-\d+)?`)
	// addressQuery is a web address with a query, which may differ from run to run.
	addressQuery = lazyregexp.New(`(https?://[^\s?]+)\?[^\s"')>]+`)
)

// steadyMessage leaves out what differs between runs on the same code, such as the line numbers that a message gives.
func steadyMessage(message string) string {
	message = withoutLinks(message)
	if strings.Contains(message, "://") && strings.Contains(message, "?") {
		message = addressQuery.ReplaceAllString(message, "$1")
	}
	if strings.Contains(message, "\n") { // CodeQL repeats its sentence for each way to the result
		message = strings.Join(slices.Compact(strings.Split(message, "\n")), "\n")
	}
	message = oneLine(message)
	if strings.Contains(message, "ine ") || strings.Contains(message, "ines ") {
		message = position.ReplaceAllString(message, "$1")
	}
	return message
}

// withoutLinks keeps the words of CodeQL's pointers to other places, such as [user-provided value](1).
func withoutLinks(message string) string {
	var kept strings.Builder
	for {
		before, after, ok := strings.Cut(message, "](")
		if !ok {
			return kept.String() + message
		}
		rest, isLink := strings.CutPrefix(strings.TrimLeft(after, "0123456789"), ")")
		if start := strings.LastIndex(before, "["); isLink && start >= 0 {
			kept.WriteString(before[:start] + before[start+1:])
			message = rest
		} else {
			kept.WriteString(before + "](")
			message = after
		}
	}
}

// code returns the result's snippet, or else its line from among those around it. It is empty if the report masks it.
func (l *locationEntry) code() string {
	region, context := l.Physical.Region, l.Physical.Context
	if region.Snippet.Text == "REDACTED" { // gitleaks --redact
		return ""
	}
	if region.Snippet.Text != "" || context.Snippet.Text == "" {
		return string(region.Snippet.Text)
	}
	lines := strings.Split(string(context.Snippet.Text), "\n")
	if i := lineNumber(region.StartLine) - lineNumber(context.StartLine); i >= 0 && i < len(lines) {
		return lines[i]
	}
	return ""
}

// extent is what a report that gives no code still tells of it: its size, and the commit that brought it.
func (e *resultEntry) extent() string {
	region := e.Locations.item.Physical.Region
	lines := max(0, lineNumber(region.EndLine)-lineNumber(region.StartLine))
	columns := max(0, lineNumber(region.EndColumn)-lineNumber(region.StartColumn))
	return strconv.Itoa(lines) + " " + strconv.Itoa(columns) + " " + string(e.PartialFingerprints.get("commitSha"))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// fingerprint joins the scanner's own. It skips a phrase in place of one, such as Semgrep's "requires login".
func (e *resultEntry) fingerprint() Key {
	all := slices.Concat(e.Fingerprints, e.PartialFingerprints)
	slices.SortFunc(all, func(a, b member[text]) int { return cmp.Compare(a.name, b.name) })

	var joined strings.Builder
	for _, m := range all {
		if m.value != "" && !strings.Contains(string(m.value), " ") {
			joined.WriteString(m.name + "=" + string(m.value) + "\n")
		}
	}
	return keyOf(joined.String())
}

// completeKeys adds the keys that depend on a result's message. subject is as in [summary].
func completeKeys(result *Result, p pending, subject string, isAboutSecret bool) {
	message := steadyMessage(p.message)
	result.former.message = keyOf(message)
	message = cmp.Or(subject, message)

	keys := &result.Keys
	keys.edition = currentEdition
	keys.Message = keyOf(message)
	if keys.Code == 0 {
		keys.Code = keyOf(p.extent + " " + message)
	}
	// A message and a fingerprint are often made of the secret too, so each would give away more of it.
	if isAboutSecret {
		keys.hashes = hashes{Code: keys.Code}
	}
}

// dropSharedFingerprints clears each fingerprint that two results of one rule and path have, since it names neither.
func dropSharedFingerprints(results []Result) {
	type match struct {
		rule, path  string
		fingerprint Key
	}
	firstWith := make(map[match]int)
	for i, result := range results {
		if result.Keys.Fingerprint == 0 {
			continue
		}
		m := match{result.Rule, result.Path, result.Keys.Fingerprint}
		earlier, isShared := firstWith[m]
		if !isShared {
			firstWith[m] = i
			continue
		}
		results[earlier].Keys.Fingerprint = 0
		results[i].Keys.Fingerprint = 0
	}
}
