package rules

import "strings"

// SeverityOfWord reads the word that a database or a scanner rates with. A word that it does not know is [Unrated].
func SeverityOfWord(word string) Severity {
	switch strings.ToLower(word) {
	case "critical":
		return Critical
	case "high", "important":
		return High
	case "medium", "moderate":
		return Medium
	case "low", "negligible", "unimportant":
		return Low
	default:
		return Unrated
	}
}

// SeverityOfScore reads a score on the scale of CVSS. Zero is [Unrated].
func SeverityOfScore(score float64) Severity {
	switch {
	case score >= 9:
		return Critical
	case score >= 7:
		return High
	case score >= 4:
		return Medium
	case score > 0:
		return Low
	default:
		return Unrated
	}
}
