package portfoliotest

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store"
)

var flaws = []string{
	"SQL injection", "Stored cross-site scripting", "Missing access check", "Weak hash", "Path traversal",
	"Open redirect", "Verbose error", "Cookie without the Secure flag", "Server-side request forgery",
}

// addTestFindings gives some assessments a scanner's run. Most find little, and a few find hundreds.
func (s *story) addTestFindings() error {
	if s.chance(75) {
		return nil
	}
	// Earlier ones are commoner.
	severities := []rules.Severity{rules.Low, rules.Medium, rules.Info, rules.High, rules.Critical}
	found := make([]rules.TestFinding, 1+s.skewed(1+s.skewed(1500)))
	for i := range found {
		flaw := s.skewed(len(flaws))
		found[i] = rules.TestFinding{
			Service:  "SAST",
			Tool:     "codescan",
			Rule:     fmt.Sprint("R", 100+flaw),
			Path:     fmt.Sprintf("src/%s/%s.go", commonOf(s.generator, prose), anyOf(s.generator, prose)),
			Line:     1 + s.IntN(900),
			Title:    flaws[flaw],
			Details:  s.sentence(),
			Severity: commonOf(s.generator, severities),
		}
	}
	act := s.act(s.reviewer)
	if err := s.c.SaveTestFindings(&s.Facts, store.TestFindingChanges{Act: act, Added: found}); err != nil {
		return err
	}
	run := rules.TestRun{
		Version: s.Version.Name, Service: "SAST", Tool: "codescan", Uploaded: act, Trusted: true, New: len(found),
	}
	if err := s.c.AddTestRun(s.Product.ID, &run); err != nil {
		return err
	}
	if err := s.c.NoteBacklog(s.Product.ID); err != nil {
		return err
	}
	return s.fixTestFindings(found)
}

// fixTestFindings fixes some of the findings, and all that would block an assessment that is to be signed off.
func (s *story) fixTestFindings(found []rules.TestFinding) error {
	act := s.act(s.reviewer)
	fixed := slices.DeleteFunc(found, func(f rules.TestFinding) bool {
		mustFix := s.goal == signed && (f.Severity == rules.High || f.Severity == rules.Critical || s.chance(90))
		return !mustFix && s.chance(60)
	})
	for i := range fixed {
		state := commonOf(s.generator, []rules.FindingState{rules.FindingFixed, rules.FindingFalsePositive})
		if s.goal != signed && s.chance(10) {
			state = rules.FindingReportedFixed
		}
		fixed[i].SetState(state, act.At)
	}
	if err := s.c.SaveTestFindings(&s.Facts, store.TestFindingChanges{Act: act, Changed: fixed}); err != nil {
		return err
	}
	return s.c.NoteBacklog(s.Product.ID)
}
