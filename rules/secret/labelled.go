package secret

import (
	"strings"

	"prodsec/rules/lazyregexp"
)

// labelled is a value after a word that says it is secret. After a colon, the word is part of a name, as in an ARN.
// Its groups are the label, the separator, the value, and the start of any word after it.
var labelled = lazyregexp.New(
	`(?i)(?:^|[^:\pL])(pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api|access|secret|private)[ _-]?key)` +
		`["'*]*(\s*[:=]\**\s*|\s+is:?\s+|\s+)["'“` + "`" + `]?([^\s"'”,;&` + "`" + `]+)([ \t]+[\pL\d])?`,
)

func findLabelled(text string) []Span {
	var spans []Span
	for _, m := range labelled.FindAllStringSubmatchIndex(text, -1) {
		label, value := group(m, 1), group(m, 3)
		if endsWithinLast(spans, value) || isPackageVersion(text, label, value) {
			continue
		}

		found := labelledValue{
			label:       strings.ToLower(label.of(text)),
			separator:   group(m, 2).of(text),
			value:       value.of(text),
			wordFollows: group(m, 4).Start >= 0,
			quoted:      strings.ContainsRune(`"'`, rune(text[value.Start-1])),
		}
		if found.isSecret() {
			spans = append(spans, wholeValue(text, value))
		}
	}
	return spans
}

// A labelledValue is one match of labelled, such as "password", ": " and "hunter2".
type labelledValue struct {
	label, separator, value string
	wordFollows, quoted     bool
}

func (v labelledValue) isSecret() bool {
	if isNotAValue(v.value) {
		return false
	}
	if v.isAssignedPassword() {
		return true
	}
	// With only a space before the value, "pass" and "token" are too often plain words.
	isLabel := strings.TrimSpace(v.separator) != "" || strings.HasPrefix(v.label, "passw")
	return isLabel && unguessable(v.value)
}

// isAssignedPassword recognises "password: swordfish", where even a plain word is a secret.
func (v labelledValue) isAssignedPassword() bool {
	isPassword := strings.HasPrefix(v.label, "p") && v.label != "pass"
	if !isPassword || !strings.ContainsAny(v.separator, ":=") {
		return false
	}
	isPassphrase := v.quoted && v.wordFollows
	isSingleWord := !v.wordFollows && len(v.value) > 3
	return (isPassphrase || isSingleWord) && !vaultName.MatchString(v.value) && !technicalTerm.MatchString(v.value)
}

var (
	// setting is a value under a longer name that has such a word in it, as in code, XML or a table.
	setting = lazyregexp.New(
		`(?i)(?:^|[^\w:/.-])` +
			`([\w.-]*(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|account|private)[ _-]?key)[\w.-]*)` +
			`(?: (?:for|of|on) [\w -]{1,30})?` +
			`["'*]*[ \t]*[:=|>][* \t]*["'` + "`" + `]?([^\s"'<|,;` + "`" + `]{8,})`,
	)
	// metadataSuffix ends the name of a setting that says where a secret is, or what it is like.
	metadataSuffix = lazyregexp.New(
		`(?i)(name|id|ref|file|path|url|uri|arn|type|version|ttl|policy|expiry|manager|store|izer|publickeytoken)s?$`,
	)
)

// findSettings counts only the values that are unguessable.
func findSettings(text string) []Span {
	var spans []Span
	for _, m := range setting.FindAllStringSubmatchIndex(text, -1) {
		name := group(m, 1).of(text)
		value := group(m, 2).of(text)
		if metadataSuffix.MatchString(name) || isNotAValue(value) || version.MatchString(value) {
			continue
		}
		if unguessable(value) {
			spans = append(spans, group(m, 2))
		}
	}
	return spans
}

// login is a user and a password, written together straight after a word that announces them.
var login = lazyregexp.New(
	`(?i)\b(?:log ?in|account|user(?:name)?)(?: with| as| is)?:?\s+[\w.@+-]+(?: / |[/:])([^\s/]+)(?:\s|$)`,
)

func findLogins(text string) []Span {
	var spans []Span
	for _, m := range login.FindAllStringSubmatchIndex(text, -1) {
		password := group(m, 1)
		if unguessable(password.of(text)) {
			spans = append(spans, password)
		}
	}
	return spans
}

// argument is a password in a header or on a command line.
var argument = lazyregexp.New(
	`(?i:authorization: basic) ([A-Za-z0-9+/]{12,}=*)|` +
		`\bcurl\b[^\n]{0,200}? (?:-u|--user) ?["']?[^\s:]+:([^\s"']{4,})|` +
		`\bmysql\w*\b[^\n]{0,200}? -p([^\s"']{4,})`,
)

func findArguments(text string) []Span {
	var spans []Span
	for _, m := range argument.FindAllStringSubmatchIndex(text, -1) {
		start := max(group(m, 1).Start, group(m, 2).Start, group(m, 3).Start) // only one group has matched
		password := Span{start, group(m, 0).End}
		if !isNotAValue(password.of(text)) {
			spans = append(spans, password)
		}
	}
	return spans
}
