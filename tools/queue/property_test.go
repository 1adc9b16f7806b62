package queue_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/cmd/bot/subjects"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/portfoliotest"
	"prodsec/tools/queue/queuetest"
	. "prodsec/tools/toolstest"
)

// ownerOfMany is a reviewer who comes to own more products than a worklist loads.
var ownerOfMany = SecondReviewer

// randomWrites take a product's id. Many do not apply, and are refused.
var randomWrites = []struct {
	who          tools.Caller
	tool, format string
}{
	{Admin, "create_assessment", `{"product_id": %q, "target_date": "2027-03-01"}`},
	{Admin, "save_product", `{"product_id": %q, "version": "99.0"}`},
	{Admin, "save_product", `{"product_id": %q, "owners": ["carol@example.com"]}`},
	{Admin, "save_product", `{"product_id": %q, "owners": ["alice@example.com"]}`},
	{Admin, "submit_evidence", `{"product_id": %q, "evidence_type": "threat_model", "url": "https://a.example"}`},
	{Admin, "assign_assessment", `{"assessment_id": %q, "to": "riley@example.com"}`},
	{Admin, "add_finding", `{"product_id": %q, "service": "DAST", "title": "XSS", "severity": "medium"}`},
	{Admin, "update_assessment_status", `{"assessment_id": %q, "status": "cancelled", "reason": "Dropped"}`},
	{Admin, "retire_product", `{"product_id": %q, "reason": "Sold"}`},
	{Reviewer, "add_comment", `{"product_id": %q, "text": "Which port?"}`},
	{ownerOfMany, "add_comment", `{"product_id": %q, "text": "Which test?"}`},
}

func TestTheWorklistAndTheChecksAgreeWithTheEvaluator(t *testing.T) {
	t.Parallel()
	f, portfolio := Varied(t, 250, 3)
	random := rand.New(rand.NewPCG(3, 3))
	busy := slices.DeleteFunc(slices.Clone(portfolio.Products), func(p portfoliotest.Product) bool {
		return p.AssessmentID == "" && random.IntN(8) > 0
	})
	for _, p := range busy[:30] {
		f.Do(Admin, "save_product", fmt.Sprintf(`{"product_id": %q, "owners": ["carol@example.com"]}`, p.ID))
	}

	tasks := 0
	succeeded := make([]bool, len(randomWrites))
	for round := range 16 {
		for i, write := range randomWrites {
			_, refusal := f.Try(write.who, write.tool, fmt.Sprintf(write.format, busy[random.IntN(len(busy))].ID))
			succeeded[i] = succeeded[i] || refusal == nil
		}
		if round == 8 {
			f.Gate.SetPolicy(Policy(t, strings.Replace(string(config.DefaultPolicy), "[high]", "[low]", 1)))
		}
		if round%3 > 0 {
			f.RefreshIndex()
		}
		f.Advance(time.Duration(random.IntN(20*24)) * time.Hour)
		for _, who := range []tools.Caller{Reviewer, ownerOfMany, Admin, Alice} {
			tasks += queuetest.CheckWorklist(t, f, who)
		}
		if round%2 > 0 {
			checkTheChecks(t, f, portfolio)
		}
	}
	if i := slices.Index(succeeded, false); i >= 0 || tasks < 500 {
		t.Errorf("too little was tested: %d tasks, and write %d never succeeded", tasks, i)
	}
}

// checkTheChecks runs the periodic checks. Their tools must then find nothing left to do in any product.
func checkTheChecks(t *testing.T, f *Fixture, portfolio portfoliotest.Portfolio) {
	t.Helper()
	for _, check := range subjects.Checks(true) {
		if err := check.Run(t.Context(), f.DB, f.Gate); err != nil {
			t.Fatal(check.Does, err)
		}
	}
	before := recordOf(t, f)
	ids := tools.Convert(portfolio.Products, func(p portfoliotest.Product) string { return p.ID })
	for _, tool := range []string{"note_risks", "time_tasks", "warn_of_deadlines"} {
		if err := f.Gate.CallForProducts(t.Context(), tool, ids); err != nil {
			t.Fatal(tool, err)
		}
	}
	Same(t, "the record, once every product has been visited", recordOf(t, f), before)
}

// recordOf describes each assessment's clock, its tasks' times and the length of its product's history.
func recordOf(t *testing.T, f *Fixture) []string {
	t.Helper()
	return read(t, f, func(tx *store.Tx) (lines []string, err error) {
		times, err := tx.AllOpenTaskTimes()
		if err != nil {
			return nil, err
		}
		err = tx.LoadEach(store.AssessmentList(), func(f rules.Facts) {
			a := f.Assessment
			lines = append(lines, fmt.Sprint(a.ID, f.Product.Revision, a.Clock, times[a.ID]))
		})
		return lines, err
	})
}
