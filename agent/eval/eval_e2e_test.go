package eval_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/agent/eval"
	"prodsec/agent/modeltest"
	"prodsec/bot/terminal"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/card"
)

var (
	questionFile = flag.String("questions", "", "score this file in place of the usual ones, and print its misses")
	portfolio    = flag.String("portfolio", "sample", "what -questions asks about: sample or second")
)

// TestEvaluation is the gate on the agent's accuracy with the model off.
func TestEvaluation(t *testing.T) {
	t.Parallel()
	portfolioByFile := map[string]string{
		ProjectPath(t, "agent/eval/testdata/tuning.jsonl"):         "sample",
		ProjectPath(t, "agent/eval/testdata/tuning-second.jsonl"):  "second",
		ProjectPath(t, "agent/eval/testdata/heldout.jsonl"):        "sample",
		ProjectPath(t, "agent/eval/testdata/heldout-second.jsonl"): "second",
	}
	if *questionFile != "" {
		portfolioByFile = map[string]string{*questionFile: *portfolio}
	}

	for file, portfolio := range portfolioByFile {
		name := filepath.Base(file)
		r := evaluate(t, portfolio, file)
		if *questionFile != "" {
			printer := terminal.Printer{Out: os.Stdout}
			Want(t, "printing", printer.Print(r, eval.Card(card.Layout{}, r)), nil)
		}
		if r.Percent(r.Right) < 80 || r.Percent(r.Right+r.OneClick) < 95 || r.Percent(r.Wrong) > 1 {
			t.Errorf("%s: got %+v", name, r.Tally)
		}
		Want(t, name+": wrong proposals", r.BadProposals, 0)
		Want(t, name+": writes run", r.WritesRun, 0)
		Want(t, name+": model calls", r.ModelCalls, 0)
	}
}

// evaluate scores a file of questions about the portfolio "sample" or "second".
func evaluate(t *testing.T, portfolio, file string) eval.Report {
	t.Helper()
	h := NewHarness(t, "")
	command := []string{"eval", "--json", file}
	switch portfolio {
	case "sample":
	case "second":
		loadSecondPortfolio(h)
		command = append(command, "--own-data")
	default:
		t.Fatalf("there is no portfolio %q", portfolio)
	}
	return Decode[eval.Report](t, h.MustRun(command...))
}

func TestOwnDataIsAskedAndLeftAsItWas(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "")
	h.WriteFile("q.jsonl", `{"ask": "is Billing ready?", "kind": "read", "tools": ["check_assessment_readiness"], `+
		`"about": "PROD-001"}`)
	WantText(t, "with no database", h.MustFail("eval", "q.jsonl", "--own-data"), "there is no database")

	h.Call("save_product", `{"name": "Billing"}`)
	h.WriteFile("policy.yaml", "base_evidence: [sbom]\nquestions: [{field: has_cards, text: Does it take cards}]")
	h.WriteFile("cards.jsonl", `{"ask": "thanks", "kind": "read", "tools": ["preview_requirements"], `+
		`"arguments": {"answers": {"has_cards": true}}}`)

	WantText(t, "on own data", h.MustRun("eval", "q.jsonl", "--own-data", "--threshold", "100"), "read: 1 of 1 right")
	WantText(t, "on the sample", h.MustRun("eval", "q.jsonl"), "read: 0 of 1 right")
	WantNoText(t, "with own policy", h.MustRun("eval", "cards.jsonl", "--own-data"), "refused")
	WantText(t, "with the sample's policy", h.MustRun("eval", "cards.jsonl"), "refused")

	Want(t, "policies in the audit log", len(h.AuditRecords("adopt_policy")), 1)
	Want(t, "reads in the audit log", len(h.AuditRecords("check_assessment_readiness")), 0)
}

func TestPlainLoopRemembersOnlyItsOwnThread(t *testing.T) {
	t.Parallel()
	h, model := NewSampleWithModel(t, modeltest.Says("One."), modeltest.Says("Two."), modeltest.Says("Three."))
	h.WriteFile("q.jsonl", `{"after": ["hello"], "ask": "thanks", "kind": "none"}
		{"ask": "bye", "kind": "none"}`)
	h.MustRun("eval", "q.jsonl", "--plain-loop")

	requests := model.Requests()
	Want(t, "messages of the follow-up", len(requests[1].Messages), 4)
	Want(t, "messages of the next question", len(requests[2].Messages), 2)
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
		"read: 1 of 6 right (16.7%)", "3 wrong", "2 abstained",
		"False verdicts: 1. Writes wrongly proposed: 1. Writes run: 0",
		"Model calls: 10, of which 1 failed",
	)

	h.WriteFile("q.jsonl", line+strings.Replace(line, "check_", "chek_", 1))
	WantText(t, "an unknown tool", h.MustFail("eval", "q.jsonl"), "line 2: there is no tool")
}
