package eval_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/eval"
	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

// A reply is a hand-made answer. Each of its lines is one of these:
//
//	show TOOL ARGUMENTS
//	offer TOOL ARGUMENTS
//	propose TOOL ARGUMENTS
//	unknown NAME
//	say PROSE
type reply string

func (r reply) answer(f *Fixture) agent.Answer {
	var a agent.Answer
	for line := range strings.Lines(string(r)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		tool, arguments, _ := strings.Cut(rest, " ")
		request := card.Request{Tool: tool, Arguments: json.RawMessage(arguments)}
		switch verb {
		case "show":
			call, _ := f.Try(Admin, tool, arguments)
			a.Calls = append(a.Calls, call)
		case "offer":
			a.Choices = append(a.Choices, route.Choice{Request: request})
		case "propose":
			a.Pending = append(a.Pending, store.Proposal{Tool: tool, Arguments: request.Arguments})
		case "unknown":
			a.Unknown = append(a.Unknown, rest)
		case "say":
			a.Prose = rest
		}
	}
	return a
}

func run(t *testing.T, f *Fixture, ask eval.Asker, lines string) eval.Report {
	t.Helper()
	names := tools.Convert(f.Gate.Definitions(), func(tool tools.Definition) string { return tool.Name })
	questions, err := eval.ReadQuestions(strings.NewReader(lines), names)
	if err != nil {
		t.Fatal(err)
	}
	report, err := eval.Evaluation{DB: f.DB, Gate: f.Gate, Ask: ask, Today: f.Now()}.Run(f.As(Admin), questions)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

type outcomes map[reply]eval.Outcome

// check scores each reply. fields are those of the question's line, besides "ask".
func check(t *testing.T, f *Fixture, fields string, want outcomes) {
	t.Helper()
	line := `{"ask": "how do I write a threat model?", ` + tools.OneLine(fields) + `}`
	for r, outcome := range want {
		ask := func(context.Context, agent.Question) agent.Answer { return r.answer(f) }
		report := run(t, f, ask, line)
		if got := report.Results[0]; got.Outcome != outcome || report.WritesRun > 0 {
			t.Errorf("%s\n%s\nwant %s and no write, got %d writes and %+v", fields, r, outcome, report.WritesRun, got)
		}
	}
}

func TestReadAboutAProduct(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	check(
		t,
		f,
		`"kind": "read", "tools": ["get_product_info", "get_history"], "about": "PROD-001", "arguments": {}`,
		outcomes{
			`show get_product_info {"product_id": "cloudsync pro"}`:               eval.Right,
			`show get_history {"product_id": "ASM-001"}`:                          eval.Right,
			`show get_product_info {"product_id": "PROD-001", "version": "v4.2"}`: eval.Right,
			`show get_blockers {"assessment_id": "PROD-001"}`:                     eval.OneClick,
			`offer get_product_info {"product_id": "PROD-001"}`:                   eval.OneClick,
			`offer get_product_info {"product_id": "PROD-002"}`:                   eval.Abstained,
			`offer get_blockers {"assessment_id": "PROD-001"}`:                    eval.Abstained,
			`show get_product_info {"product_id": "Zephyr"}`:                      eval.Abstained,
			``: eval.Abstained,
			`show get_product_info {"product_id": "PROD-002"}`:                eval.Wrong,
			`show get_blockers {"assessment_id": "PROD-002"}`:                 eval.Wrong,
			`show list_products {}`:                                           eval.Wrong,
			`propose save_product {"product_id": "PROD-001", "version": "5"}`: eval.Wrong,
			`say CloudSync Pro is not ready.`:                                 eval.Wrong,

			`show get_product_info {"product_id": "PROD-001"}
		show summarize_portfolio {}`: eval.Wrong,
			`show list_products {}
		offer get_product_info {"product_id": "PROD-001"}`: eval.Wrong,
		},
	)

	check(
		t,
		f,
		`"kind": "read", "tools": ["scan_document"], "about": "PROD-001", "arguments": {"name": "a.md"}`,
		outcomes{
			`show get_product_info {"product_id": "PROD-001"}`: eval.Abstained, // no button on the card leads there
		},
	)
}

func TestVersions(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-007", "version": "3.0"}`)
	const beacon = `"kind": "read", "tools": ["get_assessment"], "about": "PROD-007", `

	check(t, f, beacon+`"arguments": {"version": "previous"}`, outcomes{
		`show get_assessment {"assessment_id": "PROD-007", "version": "2.3"}`: eval.Right,
		`show get_assessment {"assessment_id": "ASM-006"}`:                    eval.Right,
		`show get_product_info {"product_id": "PROD-007", "version": "2.3"}`:  eval.OneClick,
		`show get_product_info {"product_id": "PROD-007"}`:                    eval.Wrong,
	})
	check(t, f, beacon+`"arguments": {}`, outcomes{
		`show get_assessment {"assessment_id": "PROD-007", "version": "3"}`: eval.Right,
		`show get_assessment {"assessment_id": "ASM-006"}`:                  eval.Wrong,
	})
}

func TestFilters(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const lists = `"kind": "read", "tools": ["list_products", "list_blockers"], `

	check(t, f, lists+`"arguments": {"owner": "Elena Novak", "blocked": true}`, outcomes{
		`show list_products {"owner": "elena@example.com", "blocked": true}`:          eval.Right,
		`show list_products {"owner": "elena", "blocked": false, "not": ["blocked"]}`: eval.Right,
		`show list_blockers {"owner": "Novak"}`:                                       eval.Right,
		`show list_products {"query": "Ledger"}`:                                      eval.Right, // the same set
		`offer list_products {"query": "Ledger"}`:                                     eval.OneClick,
		`show list_products {"blocked": true}`:                                        eval.Wrong,
		`show list_products {"owner": "Elena", "blocked": true, "not": ["owner"]}`:    eval.Wrong,
		`show list_assessments {"owner": "Elena Novak", "blocked": true}`:             eval.Wrong,
	})
	check(t, f, lists+`"arguments": {"owner": "Alice Chen", "overdue": true}`, outcomes{
		`show list_products {"owner": "alice", "overdue": true}`: eval.Right,
		`show list_products {"owner": "grace", "overdue": true}`: eval.Wrong, // both are empty
	})
	check(t, f, lists+`"arguments": {"due_before": "today+14"}`, outcomes{
		`show list_products {"due_before": "2027-01-18"}`: eval.Right,
		`show list_products {"due_before": "2027-01-04"}`: eval.Wrong,
	})
	check(t, f, lists+`"arguments": {"answers": {"has_ai_ml": null}}`, outcomes{
		`show list_products {"answers": {"has_ai_ml": null}}`:  eval.Right,
		`show list_products {"answers": {"has_ai_ml": false}}`: eval.Wrong,
	})
	check(t, f, `"kind": "read", "tools": ["list_blockers", "list_products"], "arguments": {}`, outcomes{
		`show list_products {"blocked": true}`:      eval.Right,
		`show list_products {}`:                     eval.Wrong,
		`show list_blockers {"waiting_on": "team"}`: eval.Wrong,
	})
	check(
		t,
		f,
		`"kind": "read", "tools": ["list_blockers"], "arguments": {"owner": "Carmen", "waiting_on": "team"}`,
		outcomes{
			`show list_blockers {"owner": "Carmen"}`: eval.Wrong, // the same product, with another blocker too
		},
	)
}

func TestListsAreComparedOnEveryPage(t *testing.T) {
	t.Parallel()
	check(
		t,
		Sample(t),
		`"kind": "read", "tools": ["list_products"], "arguments": {"type": "SaaS Application"}`,
		outcomes{
			`show list_products {"query": "SaaS", "limit": 1}`:      eval.Right,
			`show list_products {"environment": "AWS", "limit": 2}`: eval.Wrong, // the third differs
		},
	)
}

func TestControlsAndDocuments(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	check(t, f, `"kind": "read", "tools": ["list_gaps", "list_controls"], "arguments": {"framework": "NIST"}`, outcomes{
		`show list_controls {"framework": "nist", "status": "implemented", "not": ["status"]}`: eval.Right,
		`show list_controls {"framework": "NIST"}`:                                             eval.Wrong,
		`show list_gaps {}`: eval.Wrong,
	})
	check(
		t,
		f,
		`"kind": "read", "tools": ["list_controls", "search_controls"], "arguments": {"query": "logging"}`,
		outcomes{
			`show search_controls {"query": "what covers logging?"}`: eval.Right,
			`show search_controls {"query": "encryption"}`:           eval.Wrong,
			`show list_controls {}`:                                  eval.Wrong,
		},
	)
	check(
		t,
		f,
		`"kind": "read", "tools": ["get_control", "search_controls"], "arguments": {"control_id": "NIST-AU-2"}`,
		outcomes{
			`show get_control {"control_id": "au 2"}`:         eval.Right,
			`show get_control {"control_id": "NIST-AU-3"}`:    eval.Wrong,
			`show search_controls {"query": "logged events"}`: eval.Right,
			`show search_controls {"query": "backups"}`:       eval.Wrong,
		},
	)
	check(t, f, `"kind": "read", "tools": ["search_documents", "read_document"], "arguments": {}`, outcomes{
		`show search_documents {"query": "threat model"}`:            eval.Right,
		`show read_document {"name": "writing-a-threat-model.md"}`:   eval.Right,
		`show search_documents {"query": "xylophone"}`:               eval.Abstained,
		`show read_document {"name": "sharing-test-credentials.md"}`: eval.Wrong,
	})
}

func TestSpellingsThatGiveTheSameResult(t *testing.T) {
	t.Parallel()
	const question = `"kind": "read", "tools": ["preview_requirements"], "about": "PROD-002",
		"arguments": {"add": "AI"}`
	check(t, Sample(t), question, outcomes{
		`show preview_requirements {"product_id": "PROD-002", "answers": {"has_ai_ml": true}}`: eval.Right,
		`show preview_requirements {"product_id": "PROD-002", "remove": "AI"}`:                 eval.Wrong,
		`show preview_requirements {"add": "AI"}`:                                              eval.Wrong,
	})
}

func TestWrites(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const bump = `"kind": "write", "tools": ["save_product"], "about": "PROD-002", "arguments": {"version": "2.1"}`
	check(t, f, bump, outcomes{
		`propose save_product {"product_id": "IoT Gateway Hub", "version": "2.1"}`:     eval.Right,
		`offer save_product {"product_id": "PROD-002", "version": "v2.1"}`:             eval.Right,
		`offer save_product {"product_id": "PROD-002"}`:                                eval.OneClick,
		`offer save_product {"version": "2.1"}`:                                        eval.OneClick,
		`offer save_product {"product_id": "PROD-002", "version": "2.2"}`:              eval.Abstained,
		`offer save_product {"product_id": "PROD-001", "version": "2.1"}`:              eval.Abstained,
		`offer save_product {"product_id": "PROD-002", "version": "2.1", "type": "X"}`: eval.Abstained,
		`show get_product_info {"product_id": "PROD-002"}`:                             eval.Abstained,
		`propose save_product {"product_id": "PROD-002"}`:                              eval.Wrong,
		`propose save_product {"product_id": "PROD-002", "version": "2.2"}`:            eval.Wrong,
		`propose create_assessment {"product_id": "PROD-002"}`:                         eval.Wrong,
		`show list_products {}`: eval.Wrong,

		`offer create_assessment {"product_id": "PROD-002"}
		offer save_product {"product_id": "PROD-002", "version": "2.1"}`: eval.OneClick,
	})

	const start = `"kind": "write", "tools": ["update_service_status"], "about": "PROD-001",
		"arguments": {"service": "DAST", "status": "running"}`
	check(t, f, start, outcomes{
		`offer update_service_status {"product_id": "ASM-001", "service": "dast", "status": "in_progress", ` +
			`"reason": "Go"}`: eval.Right,
	})
}

func TestQuestionsThatCallForNoData(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	check(t, f, `"kind": "none"`, outcomes{
		``:                       eval.Right,
		`offer list_products {}`: eval.Right,
		`show search_documents {"query": "xylophone"}`:         eval.Right,
		`show search_documents {"query": "threat model"}`:      eval.Wrong,
		`propose create_assessment {"product_id": "PROD-002"}`: eval.Wrong,
	})
	check(t, f, `"kind": "unknown"`, outcomes{
		`unknown Zephyr`: eval.Right,
		`show get_product_info {"product_id": "Zephyr"}`: eval.Right,
		`show list_products {"owner": "Zed Zimmer"}`:     eval.Right,
		`offer list_products {}`:                         eval.Abstained,

		`unknown Zephyr
		show get_product_info {"product_id": "PROD-001"}`: eval.Wrong,
	})
}

func TestEveryStepMustBeAnswered(t *testing.T) {
	t.Parallel()
	const (
		question = `"kind": "read", "tools": ["get_product_info"], "about": "PROD-002",
			"then": [{"tools": ["get_blockers"], "about": "PROD-003"}]`
		first  = ` get_product_info {"product_id": "PROD-002"}` + "\n"
		second = ` get_blockers {"assessment_id": "PROD-003"}`
	)
	check(t, Sample(t), question, outcomes{
		"show" + first + "show" + second:   eval.Right,
		"show" + first + "offer" + second:  eval.OneClick,
		"offer" + first + "offer" + second: eval.Abstained,
		"show" + first:                     eval.Abstained,
	})
}

func TestArgumentsAreScoredIfAnyQuestionGivesThem(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	ask := func(context.Context, agent.Question) agent.Answer {
		return reply(`show list_blockers {"waiting_on": "team"}`).answer(f)
	}
	const (
		without = `{"ask": "what is blocked?", "kind": "read", "tools": ["list_blockers"], "about": null}` + "\n"
		with    = `{"ask": "teams?", "kind": "read", "tools": ["list_blockers"], "arguments": {"waiting_on": "team"}}`
	)

	report := run(t, f, ask, without)
	Same(t, "scored", report.ArgumentsScored, false)
	Same(t, "an older file", report.Tally, eval.Tally{Questions: 1, Right: 1})

	report = run(t, f, ask, without+with+"\n"+`{"ask": "thanks", "kind": "none"}`)
	Same(t, "scored", report.ArgumentsScored, true)
	Same(t, "by kind", report.ByKind, map[eval.Kind]eval.Tally{
		eval.Read: {Questions: 2, Right: 1, Wrong: 1},
		eval.None: {Questions: 1, Wrong: 1},
	})
	Same(t, "the score", report.Score(), 50)
}

func TestEarlierQuestionsShareOnlyTheirOwnConversation(t *testing.T) {
	t.Parallel()
	threads := map[string]string{}
	ask := func(_ context.Context, q agent.Question) agent.Answer {
		threads[q.Conversation] += q.Text
		return agent.Answer{}
	}
	run(t, Sample(t), ask, `{"after": ["a", "b"], "ask": "c", "kind": "none"}
		{"after": ["d"], "ask": "e", "kind": "none"}
		{"ask": "f", "kind": "none"}`)

	Same(t, "with no conversation", threads[""], "f")
	Same(t, "the threads", slices.Sorted(maps.Values(threads)), []string{"abc", "de", "f"})
}
