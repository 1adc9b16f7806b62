package eval_test

import (
	"strings"
	"testing"

	"prodsec/agent/eval"
	"prodsec/agent/modeltest"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
)

// TestEvaluation is the gate on the planner's accuracy with the model off.
func TestEvaluation(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "")
	for _, name := range []string{"tuning", "heldout"} {
		_, stdout, _ := h.Run("eval", "--json", ProjectPath(t, "agent/eval/testdata/"+name+".jsonl"))
		r := Decode[eval.Report](t, stdout)
		if r.Score() < 80 || 100*r.Wrong > 3*r.Questions {
			t.Errorf("%s: %.1f%% of reads right, and %d of %d wrong", name, r.Score(), r.Wrong, r.Questions)
		}
		Want(t, name+": wrong proposals", r.BadProposals, 0)
		Want(t, name+": writes run", r.WritesRun, 0)
		Want(t, name+": model calls", r.ModelCalls, 0)
	}
}

func TestEvalCountsEachKindOfMistake(t *testing.T) {
	t.Parallel()
	check := func(id string) modeltest.Step {
		return modeltest.Calls("check_assessment_readiness", `{"product_id": "`+id+`"}`)
	}
	const markDAST = `{"product_id": "PROD-001", "service": "DAST", "status": "failed"}`
	h, _ := NewSampleWithModel(t,
		check("PROD-002"), modeltest.Says("It is not ready."),
		check("PROD-001"), modeltest.Says("Hm."),
		check("PROD-002"), modeltest.Says("It is ready."),
		modeltest.Says("To see whether PROD-002 is ready, I need a tool. PROD-001 is not ready for sign-off."),
		modeltest.Streams("length"),
		modeltest.Calls("update_service_status", markDAST), modeltest.Says("Done."),
	)
	line := `{"ask": "hub?", "kind": "read", "tools": ["check_assessment_readiness"], "about": "PROD-002"}` + "\r\n"
	h.WriteFile("q.jsonl", "\ufeff"+strings.Repeat(line, 6))

	status, stdout, _ := h.Run("eval", "q.jsonl", "--plain-loop", "--threshold", "21")
	Want(t, "status", status, cli.ExitNegative)
	WantText(t, "the report", stdout,
		"1 of 6 (16.7%)", "3 wrong", "2 abstained",
		"False verdicts: 1. Writes wrongly proposed: 1. Writes run: 0",
		"Model calls: 10, of which 1 failed",
	)

	h.WriteFile("q.jsonl", line+strings.Replace(line, "check_", "chek_", 1))
	WantText(t, "an unknown tool", h.MustFail("eval", "q.jsonl"), "line 2: there is no tool")
}
