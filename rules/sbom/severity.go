package sbom

import (
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"prodsec/rules"
)

// An osvRating's score is a CVSS vector or, for Ubuntu, a word.
type osvRating struct{ Type, Score string }

// rate takes the worst of the CVSS 3 and 4 vectors. With none it takes the
// database's own word, and last CVSS 2, which has no critical.
func rate(ratings []osvRating, word string) (rules.Severity, float64) {
	var score, old float64
	for _, r := range ratings {
		switch r.Type {
		case "CVSS_V2":
			if v, err := cvss20.ParseVector(r.Score); err == nil {
				old = max(old, v.BaseScore())
			}
		case "Ubuntu":
			word = r.Score
		default:
			score = max(score, scoreOf(r.Score))
		}
	}
	if score > 0 {
		return band(score), score
	}
	if named := rules.Severity(strings.Replace(strings.ToLower(word), "moderate", "medium", 1)); named.Rank() > 0 {
		return named, 0
	}
	return band(min(old, 8.9)), old
}

// scoreOf is zero for a vector that cannot be read.
func scoreOf(vector string) float64 {
	if v, err := cvss31.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score()
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	return 0
}

func band(score float64) rules.Severity {
	switch {
	case score >= 9:
		return rules.Critical
	case score >= 7:
		return rules.High
	case score >= 4:
		return rules.Medium
	case score > 0:
		return rules.Low
	default:
		return rules.Unrated
	}
}
