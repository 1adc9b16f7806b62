package sbom

import (
	"slices"
	"strings"

	"prodsec/rules"
)

// A Target is one version of a product, with all the names that a VEX file may use for it.
type Target struct {
	Name, Version, RepositoryURL string
	// Subjects are the subjects of the SBOMs that have the finding.
	Subjects []Subject
}

// Judge returns the statement that decides a finding in this product. Of two statements about one SBOM, the newer
// wins. If neither is newer, the one that keeps the finding open wins.
//
// A finding is cleared only if it is cleared in every SBOM. An erratum is cleared only if all its CVEs are.
func (t Target) Judge(statements []Statement, f rules.Finding) (Statement, bool) {
	subjects := t.Subjects
	if len(subjects) == 0 {
		subjects = []Subject{{}}
	}
	cves := f.CVEs()
	if len(cves) == 0 {
		cves = []string{f.ID()}
	}

	var cleared []Statement
	for _, subject := range subjects {
		part := targetPart{product: t, subject: subject}
		applicable := part.statementsCovering(f.Package, statements)
		for _, cve := range cves {
			about := statementsOn(cve, f, applicable)
			if len(about) == 0 {
				continue
			}
			winner := decidingStatement(about)
			if winner.Outcome == rules.Affected {
				return winner, true
			}
			cleared = append(cleared, winner)
		}
	}

	if len(cleared) < len(subjects)*len(cves) {
		return Statement{}, false
	}
	return cleared[0], true
}

// statementsOn returns the statements that name one of f's vulnerabilities, or the whole of f.
func statementsOn(vulnerability string, f rules.Finding, statements []Statement) (about []Statement) {
	names := func(id string) bool { return strings.EqualFold(id, vulnerability) || f.HasName(id) }
	for _, s := range statements {
		if slices.ContainsFunc(s.IDs, names) {
			about = append(about, s)
		}
	}
	return about
}

// decidingStatement returns the newest statement. One that keeps the finding open wins unless it is known to be older.
func decidingStatement(statements []Statement) Statement {
	newest := statements[0]
	for _, s := range statements {
		if !s.Date.Before(newest.Date) {
			newest = s
		}
	}
	if newest.Outcome == rules.Affected {
		return newest
	}

	for _, s := range statements {
		if s.Outcome == rules.Affected && !newest.IsNewerThan(s) {
			return s
		}
	}
	return newest
}

// A StatementIndex finds a file's statements by their vulnerability.
type StatementIndex struct {
	statements []Statement
	byID       map[string][]int
}

// IndexStatements makes an index that shares the statements.
func IndexStatements(statements []Statement) StatementIndex {
	index := StatementIndex{statements: statements, byID: map[string][]int{}}
	for i, s := range statements {
		for _, id := range s.IDs {
			id = strings.ToUpper(id)
			index.byID[id] = append(index.byID[id], i)
		}
	}
	return index
}

// About returns the statements that may be about f, in the file's order.
func (index StatementIndex) About(f rules.Finding) []Statement {
	var positions []int
	for _, id := range slices.Concat(f.IDs, f.Upstream) {
		positions = append(positions, index.byID[strings.ToUpper(id)]...)
	}
	slices.Sort(positions)

	var statements []Statement
	for _, i := range slices.Compact(positions) {
		statements = append(statements, index.statements[i])
	}
	return statements
}
