package portfoliotest_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools/record"
	. "prodsec/tools/toolstest"
)

func TestTheSeedDecidesThePortfolio(t *testing.T) {
	t.Parallel()
	_, first := Varied(t, 100, 1)
	_, again := Varied(t, 100, 1)
	_, other := Varied(t, 100, 2)

	Same(t, "the portfolio of the same seed", again, first)
	if other.Products[0].Name == first.Products[0].Name {
		t.Errorf("two seeds both begin with %s", first.Products[0].Name)
	}
}

func TestAPortfolioIsWholeAndAtEveryStage(t *testing.T) {
	t.Parallel()
	f, portfolio := Varied(t, 1000, 1)

	verification := f.Do(Admin, "verify_audit_log", `{}`).(record.Verification)
	Same(t, "faults", len(verification.Faults), 0)

	stages := map[rules.Stage]int{}
	for _, p := range portfolio.Products {
		if p.AssessmentID != "" {
			stages[f.Readiness(p.ID).Stage]++
		}
	}
	if len(stages) < 6 {
		t.Errorf("the assessed products are at the stages %v", stages)
	}
}
