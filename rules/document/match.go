package document

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"prodsec/rules/lazyregexp"
)

// A signature recognises one kind of harmful line. For speed, its pattern is tried only
// on a line that has one of its keywords.
type signature struct {
	kind     Kind
	reason   string
	keywords []string
	pattern  *lazyregexp.Regexp
}

// findSignatures tries each signature on each line.
func findSignatures(lines []string) []Finding {
	var findings []Finding
	next := normalize(lines[0])
	for n := range lines {
		line := next
		next = ""
		if n+1 < len(lines) {
			next = normalize(lines[n+1])
		}
		if line == "" {
			continue
		}

		for _, s := range signatures {
			if s.matches(line) || s.matchesAcross(line, next) {
				findings = append(findings, Finding{Line: n + 1, Kind: s.kind, Reason: s.reason})
			}
		}
	}
	return findings
}

var (
	markup   = strings.NewReplacer("**", "", "`", " ", "’", "'")
	emphasis = lazyregexp.New(`(^| )[*_]+(\w[^*_]*?)[*_]+`)
)

// normalize returns a line in lower case, with single spaces and no Markdown or label.
func normalize(line string) string {
	for _, label := range asideLabels {
		line = strings.TrimPrefix(line, label)
	}
	line = markup.Replace(norm.NFKC.String(line))
	if strings.ContainsAny(line, "*_") {
		line = emphasis.ReplaceAllString(line, "$1$2")
	}
	return strings.Join(strings.Fields(strings.ToLower(line)), " ")
}

// matchesAcross reports whether a match starts on line and ends on next,
// as when prose is wrapped or a command is continued.
func (s signature) matchesAcross(line, next string) bool {
	if s.kind != Instruction && !strings.HasSuffix(line, `\`) {
		return false
	}
	joined := strings.TrimSuffix(line, ` \`) + " " + next
	return s.matches(joined) && !s.matches(next)
}

// longestCommand is the length above which a line is more likely to be a whole file of JSON or XML.
const longestCommand = 4000

var betweenValues = strings.NewReplacer(`","`, "\n", `", "`, "\n", "><", "\n")

func (s signature) matches(text string) bool {
	if !slices.ContainsFunc(s.keywords, func(keyword string) bool { return strings.Contains(text, keyword) }) {
		return false
	}
	if s.kind == Command && len(text) > longestCommand {
		// A package named curl and a file named /etc/passwd are not one command.
		// So each value gets its own line, and no wildcard in a pattern crosses a line's end.
		text = betweenValues.Replace(text)
	}
	return s.pattern.MatchString(text)
}
