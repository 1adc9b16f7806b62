package sarif

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules"
)

// A rating is the three ways in which a result or a rule gives a severity, best first.
type rating struct{ score, word, level rank }

// A rank is a position in ranked. Zero means that none is given.
type rank uint8

var ranked = []rules.Severity{"", rules.Info, rules.Low, rules.Medium, rules.High, rules.Critical}

func rankOf(severity rules.Severity) rank { return rank(max(0, slices.Index(ranked, severity))) }

func severityOf(result rating, rule *rule, tool string, isSuppressed bool) rules.Severity {
	own := cmp.Or(result.score, rule.rating.score, result.word, rule.rating.word)
	if own != 0 {
		return ranked[own]
	}
	level := cmp.Or(result.level, rule.rating.level, rankOf(rules.Medium))
	if isSuppressed { // Checkov lowers the level of what it was told to skip
		level = max(level, rule.rating.level)
	}
	if isSecretScanner(tool) { // gitleaks rates nothing
		level = max(level, rankOf(rules.High))
	}
	return ranked[level]
}

func (e *resultEntry) rating() rating {
	r := e.Properties.rating()
	r.level = rankOfLevel(e.Level)
	return r
}

func (e *ruleEntry) rating() rating {
	r := e.Properties.rating()
	for _, tag := range e.Properties.Tags {
		r.word = max(r.word, rankOfTag(string(tag)))
	}
	r.level = rankOfLevel(e.Default.Level)
	return r
}

func (e ratingEntry) rating() rating {
	r := rating{word: cmp.Or(rankOfWord(e.IssueSeverity), rankOfWord(e.Severity))}
	if e.SecuritySeverity == "" {
		return r
	}
	score, err := strconv.ParseFloat(strings.TrimSpace(string(e.SecuritySeverity)), 64)
	if err != nil {
		r.score = rankOfWord(e.SecuritySeverity)
		return r
	}
	r.score = rankOf(rules.SeverityOfScore(score))
	return r
}

func rankOfWord(word text) rank {
	if strings.EqualFold(string(word), "info") || strings.EqualFold(string(word), "informational") {
		return rankOf(rules.Info)
	}
	return rankOf(rules.SeverityOfWord(string(word)))
}

// rankOfTag takes only a word in capitals, as gosec and Trivy write it. Other tags are free text.
func rankOfTag(tag string) rank {
	if tag != strings.ToUpper(tag) {
		return 0
	}
	return rankOf(rules.SeverityOfWord(tag))
}

func rankOfLevel(level text) rank {
	switch strings.ToLower(string(level)) {
	case "error":
		return rankOf(rules.High)
	case "warning":
		return rankOf(rules.Medium)
	case "note":
		return rankOf(rules.Low)
	case "none":
		return rankOf(rules.Info)
	default:
		return 0
	}
}
