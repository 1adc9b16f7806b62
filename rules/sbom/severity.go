package sbom

import (
	"cmp"
	"slices"
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"prodsec/rules"
)

// An osvRating's score is a CVSS vector or, for Ubuntu, a word.
type osvRating struct{ Type, Score string }

// rate sets the advisory's severity. A distribution's own priority overrides a vector, which it copies from elsewhere.
func (a *Advisory) rate(r osvRecord, p osvPackage, ratings []osvRating) {
	a.Severity, a.Score = r.generalRating(p, ratings)

	priority := distroPriority(p, ratings)
	onlyInformational := p.Database.Informational != "" && a.Severity == rules.Unrated
	a.Unimportant = priority == "unimportant" || priority == "negligible" || onlyInformational

	own := rules.SeverityOfWord(priority)
	if own == rules.High && a.Severity == rules.Critical && p.Ecosystem.Urgency != "" {
		return // Debian has no urgency above high
	}
	if own != rules.Unrated && own != a.Severity {
		a.Severity = own
		a.Score = 0
	}
}

// distroPriority returns Ubuntu's priority or Debian's urgency in lower case, or "".
func distroPriority(p osvPackage, ratings []osvRating) string {
	priority := cmp.Or(
		priorityIn(p.Severity),
		string(p.Ecosystem.Priority),
		priorityIn(ratings),
		string(p.Ecosystem.Urgency),
	)
	return strings.TrimRight(strings.ToLower(priority), "*")
}

// generalRating returns the worst of the CVSS 3 and 4 vectors and the word that begins an erratum's summary.
// If there is none of these, it uses the database's own word, and then CVSS 2.
func (r osvRecord) generalRating(p osvPackage, ratings []osvRating) (rules.Severity, float64) {
	if strings.HasPrefix(r.ID, "MAL-") { // a malicious package, which nobody scores
		return rules.Critical, 0
	}
	score, scoreV2 := worstScores(ratings)

	if word, _, found := strings.Cut(r.Summary, ":"); found && IsDistro(p.Package.Ecosystem) {
		if inSummary := rules.SeverityOfWord(word); inSummary.Rank() > rules.SeverityOfScore(score).Rank() {
			return inSummary, 0
		}
	}
	if score > 0 {
		return rules.SeverityOfScore(score), score
	}

	word := cmp.Or(p.Database.Severity, p.Ecosystem.Severity, r.Database.Severity)
	if inDatabase := rules.SeverityOfWord(string(word)); inDatabase != rules.Unrated {
		return inDatabase, 0
	}

	const topOfHigh = 8.9 // CVSS 2 has no critical
	return rules.SeverityOfScore(min(scoreV2, topOfHigh)), scoreV2
}

// worstScores returns the highest score of CVSS 3 or 4, and the highest of CVSS 2.
func worstScores(ratings []osvRating) (score, scoreV2 float64) {
	for _, rating := range ratings {
		if rating.Type != "CVSS_V2" {
			score = max(score, scoreOf(rating.Score))
		} else if v, err := cvss20.ParseVector(rating.Score); err == nil {
			scoreV2 = max(scoreV2, v.BaseScore())
		}
	}
	return score, scoreV2
}

// fallbackRatings returns the severity's rank for each CVE of a record that is about one vulnerability.
// A distribution's priority is about its own build, so it counts only if the record has no other rating.
func (r osvRecord) fallbackRatings(a Advisory) []Rating {
	cves := cvesIn(a.IDs)
	if IsDistro(a.Ecosystem) {
		cves = cvesIn(r.Upstream, a.Upstream)
		if len(cves) > 1 {
			return nil
		}
	}

	first := r.Affected[0]
	severity, _ := r.generalRating(first, slices.Concat(r.Severity, first.Severity))
	if severity == rules.Unrated {
		severity = rules.SeverityOfWord(priorityIn(r.Severity))
	}
	if severity == rules.Unrated {
		return nil
	}

	var ratings []Rating
	for _, cve := range cves {
		ratings = append(ratings, Rating{CVE: cve, Value: float64(severity.Rank())})
	}
	return ratings
}

// priorityIn returns the worst of Ubuntu's priorities among the ratings, or "".
func priorityIn(ratings []osvRating) string {
	worst := ""
	for _, rating := range ratings {
		if !strings.EqualFold(rating.Type, ubuntu) {
			continue
		}
		severity := rules.SeverityOfWord(rating.Score)
		if severity == rules.Unrated { // it is not triaged yet, and may be the worst
			return ""
		}
		if worst == "" || worst == "negligible" || severity.Rank() > rules.SeverityOfWord(worst).Rank() {
			worst = rating.Score
		}
	}
	return worst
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
