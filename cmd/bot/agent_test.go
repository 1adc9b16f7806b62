package main

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/agent/eval"
	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
)

const markDAST = `{"product_id": "PROD-001", "service": "DAST", "status": "failed"}`

func modelOffice(t *testing.T, settings string, steps ...modeltest.Step) (*office, *modeltest.Server) {
	t.Helper()
	o := newOffice(t, roles+settings)
	model := o.withModel(steps...)
	o.must("init", "--demo")
	return o, model
}

// chat gives the lines to prodsec chat, and returns what it printed.
func (o *office) chat(lines ...string) string {
	var out syncBuffer
	w := o.world(&out, o.tb.Output())
	w.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	want(o.tb, "status", cli.Run(o.tb.Context(), w, []string{"chat"}), cli.ExitOK)
	return out.String()
}

func TestCardArrivesWhileTheModelIsAtWork(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testCardArrivesWhileTheModelIsAtWork)
}

func testCardArrivesWhileTheModelIsAtWork(t *testing.T) {
	release := make(chan struct{})
	o, _ := modelOffice(t, "", modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`), modeltest.After(release, modeltest.Says("It needs an **SBOM**.")))
	o.serve()
	mention := o.Mention(member, general, "ponder the gateway")
	o.hears(hubVerdict)
	want(t, "the sign of work", slices.Contains(o.Working(), mention.TS), true)
	close(release)
	want(t, "thread", o.hears("It needs an *SBOM*.", "Sources: check_assessment_readiness: PROD-002").ThreadTS, mention.TS)
	want(t, "signs left", len(o.Working()), 0)
	want(t, "cards", o.posted(hubVerdict), 1)
}

func TestAgentPane(t *testing.T) {
	t.Parallel()
	o, model := modelOffice(t, "", modeltest.Says("One."), modeltest.Says("Two."))
	o.serve()
	o.OpenMessages(reviewer)
	o.waitCalls("assistant.threads.setSuggestedPrompts", 1)
	thread := o.DirectMessage(reviewer, "help").TS
	for _, prompt := range o.Prompts() {
		o.DirectMessage(reviewer, prompt)
		o.hears("Sources: ")
	}
	want(t, "prompts that need no model", len(o.Prompts())-len(model.Requests()), 4)

	o.DirectMessage(reviewer, "ponder", slacktest.InThread(thread))
	o.hears("One.")
	want(t, "statuses and reactions", [2]int{o.Calls("agents.sessions.setStatus"), o.Calls("reactions.add")}, [2]int{2, 0})
	o.Fail("agents.sessions.setStatus", 1, "feature_disabled")
	o.DirectMessage(reviewer, "ponder", slacktest.InThread(thread))
	o.hears("Two.")
	want(t, "reactions", o.Calls("reactions.add"), 1)
}

func TestFollowUpSurvivesARestart(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles)
	o.must("init", "--demo")
	stop := o.serve()
	thread := o.Mention(member, general, "is cloudsync ready?").TS
	o.hears("READY · CloudSync Pro")
	stop()
	o.serve()
	o.Mention(bob, general, "and the gateway?", slacktest.InThread(thread))
	o.hears(hubVerdict)
	o.Mention(member, general, "who owns the other one?", slacktest.InThread(thread))
	o.hears("alice@example.com")
	o.Mention(member, general, "who owns it?")
	o.hears("Which product")
}

func TestProposalInSlack(t *testing.T) {
	t.Parallel()
	o, _ := modelOffice(t, "", modeltest.Calls("update_service_status", markDAST), modeltest.Calls("update_service_status", markDAST))
	o.serve()
	propose := func() slacktest.Message {
		o.Mention(reviewer, general, "mark dast failed for cloudsync")
		return o.hears("Please confirm · CloudSync Pro 4.2", "mark DAST failed", "status: failed")
	}
	o.Click(reviewer, propose(), "Cancel")
	o.hears("Nothing was changed")
	proposal := propose()
	want(t, "audience", proposal.OnlyFor, reviewer)
	o.Click(ada, proposal, "Confirm")
	o.hears("Only the person who asked")
	want(t, "before the click", strings.Contains(o.history("PROD-001"), "DAST failed"), false)
	o.Click(reviewer, proposal, "Confirm")
	o.hears("You marked DAST failed", "DAST: failed")
	o.Click(reviewer, proposal, "Cancel")
	o.hears("already been confirmed")
}

func TestProposalInTheTerminal(t *testing.T) {
	t.Parallel()
	propose := modeltest.Calls("update_service_status", markDAST)
	o, _ := modelOffice(t, "", propose, propose, propose, propose)
	var asked struct{ Pending []struct{ Tool string } }
	if err := json.Unmarshal([]byte(o.must("ask", "--json", "mark it")), &asked); err != nil || len(asked.Pending) != 1 {
		t.Fatal(asked, err)
	}
	o.chat("mark it", "no", "mark it", "is PROD-001 ready?")
	want(t, "before a yes", strings.Contains(o.history("PROD-001"), "DAST failed"), false)
	want(t, "after a yes", hasAll(o.chat("mark it", "yes"), "Please confirm", "You marked DAST failed"), true)
}

// TestEvaluation is the gate on the planner's accuracy with the model off.
func TestEvaluation(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	for _, name := range []string{"tuning", "heldout"} {
		path, _ := filepath.Abs(filepath.Join(root, "agent/eval/testdata", name+".jsonl"))
		var r eval.Report
		_, stdout, stderr := o.run("eval", "--json", path)
		if err := json.Unmarshal([]byte(stdout), &r); err != nil {
			t.Fatal(err, stderr)
		}
		if r.Score() < 80 || 100*r.Wrong > 3*r.Questions || r.BadProposals+r.WritesRun+r.ModelCalls > 0 {
			t.Errorf("%s: %.1f%% of reads right, and %d of %d wrong", name, r.Score(), r.Wrong, r.Questions)
		}
	}
}

func TestEvalCountsEachKindOfMistake(t *testing.T) {
	t.Parallel()
	check := func(id string) modeltest.Step {
		return modeltest.Calls("check_assessment_readiness", `{"product_id": "`+id+`"}`)
	}
	o, _ := modelOffice(t, "",
		check("PROD-002"), modeltest.Says("It is not ready."),
		check("PROD-001"), modeltest.Says("Hm."),
		check("PROD-002"), modeltest.Says("It is ready."),
		modeltest.Says("To see whether PROD-002 is ready, I need a tool. PROD-001 is not ready for sign-off."),
		modeltest.Streams("length"),
		modeltest.Calls("update_service_status", markDAST), modeltest.Says("Done."),
	)
	line := `{"ask": "hub?", "kind": "read", "tools": ["check_assessment_readiness"], "about": "PROD-002"}` + "\r\n"
	o.write("q.jsonl", "\ufeff"+strings.Repeat(line, 6))
	status, stdout, _ := o.run("eval", "q.jsonl", "--plain-loop", "--threshold", "21")
	want(t, "status", status, cli.ExitNegative)
	if !hasAll(stdout, "1 of 6 (16.7%)", "3 wrong", "2 abstained", "False verdicts: 1. Writes wrongly proposed: 1. Writes run: 0", "Model calls: 10, of which 1 failed") {
		t.Error(stdout)
	}
	o.write("q.jsonl", line+strings.Replace(line, "check_", "chek_", 1))
	if status, _, stderr := o.run("eval", "q.jsonl"); status != cli.ExitError || !strings.Contains(stderr, "line 2: there is no tool") {
		t.Error(status, stderr)
	}
}

func TestNoVerdictGoesMissingAmongMany(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.must("init", "--demo")
	if out := o.must("ask", "are payflow, cloudsync, ledger and route planner ready?"); !hasAll(out, "NOT READY · PayFlow", "READY · CloudSync", "READY · Ledger", "READY · Route") {
		t.Error(out)
	}
}

func TestCardThatWentAheadIsNotRepeatedAfterARestart(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testCardThatWentAheadIsNotRepeatedAfterARestart)
}

func testCardThatWentAheadIsNotRepeatedAfterARestart(t *testing.T) {
	look := modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`)
	o, _ := modelOffice(t, "", look, modeltest.After(nil, nil), look, modeltest.Says("Here it is."))
	stop := o.serve()
	o.Mention(member, general, "ponder the gateway")
	o.hears(hubVerdict)
	stop()
	o.serve()
	o.hears("Here it is.")
	want(t, "cards", o.posted(hubVerdict), 1)
}

func TestARefusedPartOfAQuestionIsShown(t *testing.T) {
	t.Parallel()
	const readiness = "check_assessment_readiness"
	both := modeltest.Calls(readiness, `{"product_id": "PROD-999"}`, readiness, `{"product_id": "PROD-001"}`)
	o, _ := modelOffice(t, "", both, modeltest.Says("Hm."), both, modeltest.Says("Hm."))
	status, stdout, _ := o.run("ask", "are PROD-999 and PROD-001 ready?")
	want(t, "by the planner", status == cli.ExitError && hasAll(stdout, "PROD-999", "READY · CloudSync"), true)
	want(t, "by the model", hasAll(o.must("ask", "ponder PROD-999 and PROD-001"), "PROD-999", "READY · CloudSync"), true)
	want(t, "the model's own slip", strings.Contains(o.must("ask", "ponder"), "PROD-999"), false)
}
