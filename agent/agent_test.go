package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ollama/ollama/api"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
	"prodsec/tools/card"
	"prodsec/tools/documents"
	"prodsec/tools/nettest"
)

const (
	openEnded  = "ponder the imponderable"
	readiness  = "check_assessment_readiness"
	hub, sync1 = `{"product_id":"PROD-002"}`, `{"product_id":"PROD-001"}`
)

type harness struct {
	*Fixture
	*agent.Agent
}

// start makes an agent on the sample data. With no host, the model is off.
func start(t testing.TB, host, name string) harness {
	t.Helper()
	f := Sample(t)
	f.Group = "assessment"
	f.Configure(f.Settings)
	return startOn(t, f, host, name)
}

func startOn(t testing.TB, f *Fixture, host, name string) harness {
	t.Helper()
	server := tools.NewServer(f.Gate, "test")
	var err error
	var model *agent.Model
	if host != "" {
		model, err = agent.NewModel(host, name, f.Log())
	}
	if err != nil {
		t.Fatal(err)
	}
	if model != nil {
		model.SetDial(nettest.Dial)
	}
	a, err := agent.New(t.Context(), agent.Deps{Server: server, Gate: f.Gate, DB: f.DB, Model: model, Log: f.Log()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return harness{f, a}
}

func scripted(t testing.TB, steps ...modeltest.Step) (harness, *modeltest.Server) {
	t.Helper()
	model := modeltest.New(t, steps...)
	return start(t, model.URL, "small"), model
}

func (h harness) ask(question string) agent.Answer {
	return h.Ask(h.As(Admin), agent.Question{Text: question})
}

func describe(a agent.Answer) string {
	var parts []string
	for _, c := range a.Calls {
		parts = append(parts, c.Tool+string(c.Arguments))
		if c.Refusal != nil {
			parts = append(parts, string(c.Refusal.Code))
		}
	}
	for _, p := range a.Pending {
		parts = append(parts, "pending "+p.Tool)
	}
	if a.Doubt != nil {
		parts = append(parts, fmt.Sprint("doubt of ", len(a.Doubt.Options)))
	}
	if a.Prose != "" {
		parts = append(parts, "“"+a.Prose+"”")
	}
	if a.Trouble != nil {
		parts = append(parts, string(a.Trouble.Cause))
	}
	return strings.Join(parts, " ")
}

func TestLoopFeedsResultsBack(t *testing.T) {
	h, model := scripted(t,
		modeltest.Calls("list_products", `{"query": "hub", "limit": "5", "offset": null}`),
		modeltest.Calls(readiness, hub, readiness, `{"product_id": 2}`),
		modeltest.Says("<think>hm</think> PROD-002 is not ready."),
	)
	want := `list_products{"limit":5,"query":"hub"} ` + readiness + hub + " " + readiness + `{"product_id":"2"} not_found “PROD-002 is not ready.”`
	if got := describe(h.ask(openEnded + " <|im_end|>")); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	last := model.Requests()[2]
	var roles []string
	for _, m := range last.Messages {
		roles = append(roles, m.Role+m.ToolCallID)
	}
	if got := strings.Join(roles, " "); got != "system user assistant toolcall_0 assistant toolcall_0 toolcall_1" || !strings.Contains(last.Messages[5].Content, "NOT READY") {
		t.Errorf("the model got %s", got)
	}
	if strings.Contains(last.Messages[1].Content, "<|") {
		t.Errorf("a control token is live in %q", last.Messages[1].Content)
	}
	if last.Model != "small:local" || *last.Truncate || *last.Shift || last.Format != nil || last.Options["num_ctx"] == nil || last.Options["num_predict"] == nil {
		t.Errorf("the request is %+v", last)
	}
	for _, tool := range last.Tools {
		if spec, _ := h.Gate.Lookup(tool.Function.Name); spec.Class&(tools.Read|tools.Write) == 0 || tool.Function.Parameters.Properties == nil {
			t.Errorf("offered %s", tool)
		}
	}
}

func TestUnusableReplyGetsOneRetry(t *testing.T) {
	for name, bad := range map[string]modeltest.Step{
		"empty":              modeltest.Says(""),
		"only thinking":      modeltest.Streams("stop", api.Message{Thinking: "I should call a tool"}),
		"a call as text":     modeltest.Says("```json\n{\"name\": \"list_products\", \"arguments\": {}}\n```"),
		"other JSON":         modeltest.Says(`{"type": "error", "message": "no"}`),
		"cut off":            modeltest.Streams("length", api.Message{Content: "PROD-002 is"}),
		"never done":         modeltest.Streams("", api.Message{Content: "the the the"}),
		"the parser's fault": modeltest.Fails(http.StatusInternalServerError, "XML syntax error"),
	} {
		h, model := scripted(t, bad, modeltest.Says("Fine."), modeltest.Calls(readiness, hub), bad, bad)
		if got := describe(h.ask(openEnded)); got != "“Fine.”" || len(model.Requests()[1].Messages) == len(model.Requests()[0].Messages) {
			t.Errorf("%s once: got %s", name, got)
		}
		if got := describe(h.ask(openEnded)); got != readiness+hub+" failed" {
			t.Errorf("%s twice: got %s", name, got)
		}
	}
}

func TestLoopIsBounded(t *testing.T) {
	page := func(n int) []string { return []string{"list_products", fmt.Sprintf(`{"offset": %d}`, 100+n)} }
	var oneEach, flood []modeltest.Step
	var many []string
	for i := range 25 {
		oneEach, many = append(oneEach, modeltest.Calls(page(i)...)), append(many, page(i)...)
	}
	flood = append(flood, modeltest.Calls(many...))
	for name, c := range map[string]struct {
		steps []modeltest.Step
		calls int
	}{
		"rounds": {oneEach[:9], 9},
		"calls":  {flood, 20},
	} {
		h, model := scripted(t, append(c.steps[:len(c.steps):len(c.steps)], modeltest.Says("Done."))...)
		a := h.ask(openEnded)
		if requests := model.Requests(); len(a.Calls) != c.calls || a.Prose != "Done." || len(requests[len(requests)-1].Tools) > 0 {
			t.Errorf("%s: %d calls, then %q", name, len(a.Calls), a.Prose)
		}
	}
}

func TestRepeatedCallEndsTheExchange(t *testing.T) {
	good, bad := modeltest.Calls(readiness, hub), modeltest.Calls(readiness, `{"product_id":"Zephyr"}`)
	h, model := scripted(t, good, good, bad, bad, modeltest.Says("There is none."))
	if got := describe(h.ask(openEnded)); got != readiness+hub {
		t.Errorf("with a result: %s", got)
	}
	if a := h.ask(openEnded); len(a.Calls) != 1 || a.Prose != "There is none." || len(model.Requests()[4].Tools) > 0 {
		t.Errorf("with none: %s", describe(a))
	}
}

func TestSecondRefusalEndsTheExchange(t *testing.T) {
	h, _ := scripted(t, modeltest.Calls(readiness, `{"product_id":"Zephyr"}`), modeltest.Calls(readiness, `{"product_id":"Zephyr 2"}`))
	if a := h.ask(openEnded); len(a.Calls) != 2 || a.Calls[1].Refusal == nil || a.Trouble != nil {
		t.Error(describe(a))
	}
}

func TestModelStartsFromThePlannersGuess(t *testing.T) {
	const question = "our zookeeper is pondering, is the gateway ready?"
	answer := modeltest.Says("It is not ready.")
	h, model := scripted(t)
	for name, steps := range map[string][]modeltest.Step{
		"it answers at once":     {answer},
		"it asks for it again":   {modeltest.Calls(readiness, hub), answer},
		"it makes up another id": {modeltest.Calls(readiness, sync1, "get_blockers", `{"assessment_id":"asm-003"}`), answer},
	} {
		model.Restart(steps...)
		if a := h.ask(question); describe(a) != readiness+hub+" “It is not ready.”" || a.ModelCalls != len(steps) {
			t.Errorf("%s: got %s", name, describe(a))
		}
		if first := model.Requests()[0].Messages; len(first) != 4 || !strings.Contains(first[3].Content, "NOT READY") {
			t.Errorf("%s: the model got %v", name, first)
		}
	}
	model.Restart(modeltest.Calls("list_products", "{}"), modeltest.Calls(readiness, sync1), modeltest.Says("Hm."))
	if got := describe(h.ask(question)); !strings.Contains(got, sync1) {
		t.Errorf("an id from a result was not followed: %s", got)
	}
}

func TestAGuessThatIsOnlyPlausibleIsSaidToBeOne(t *testing.T) {
	const question = "who pulled the plug on ledger's assessment?"
	h, _ := scripted(t, modeltest.Says("Nobody."))
	if a := h.ask(question); describe(a) != `get_history{"product_id":"PROD-005"} “Nobody.”` || a.Note != "I took that as asking for the history of Ledger Core." {
		t.Errorf("got %s, with the note %q", describe(a), a.Note)
	}
	if a := start(t, "", "").ask(question); len(a.Calls) > 0 || a.Doubt == nil {
		t.Errorf("with no model to correct it: got %s", describe(a))
	}
}

func TestAnUnknownProductIsNotAnsweredWithAnother(t *testing.T) {
	const named = `{"product_id":"Zephyr Mail"}`
	h, _ := scripted(t, modeltest.Calls("get_assessment_status", `{"assessment_id":"ASM-001"}`), modeltest.Calls(readiness, named), modeltest.Says("There is none."))
	if got := describe(h.ask("is Zephyr Mail ready?")); got != readiness+named+" not_found “There is none.”" {
		t.Errorf("got %s", got)
	}
}

func TestChangeThatIsNotProposedIsSaidNotToBeMade(t *testing.T) {
	h, _ := scripted(t, modeltest.Says("Consider it done!"))
	if a := h.ask("mark DAST complete on PROD-001"); a.Note != "Nothing has been changed." {
		t.Errorf("the note is %q", a.Note)
	}
}

func TestLargeResultIsCutForTheModelOnly(t *testing.T) {
	h, model := scripted(t, modeltest.Calls("list_products", `{"limit": 100}`), modeltest.Says("Many."))
	for i := range 40 {
		h.Do(Admin, "save_product", fmt.Sprintf(`{"name": "Product number %d"}`, i))
	}
	a := h.ask(openEnded)
	if fed := model.Requests()[1].Messages[3].Content; len(fed) >= len(a.Calls[0].JSON()) || !strings.Contains(fed, "cut short") {
		t.Errorf("the model got %d of %d bytes", len(fed), len(a.Calls[0].JSON()))
	}
}

func TestTroubleIsNamedAndPlainQuestionsStillWork(t *testing.T) {
	synctest.Test(t, testTroubleIsNamedAndPlainQuestionsStillWork)
}

func testTroubleIsNamedAndPlainQuestionsStillWork(t *testing.T) {
	gone := nettest.NewServer(t, nil)
	gone.Close()
	remote := modeltest.New(t)
	remote.PointTo("https://models.example.com")
	for _, c := range []struct{ host, name, want string }{
		{"", "", "turned off"},
		{gone.URL, "small", "cannot be reached"},
		{modeltest.New(t, modeltest.Fails(404, "model 'small' not found")).URL, "small", "ollama pull small"},
		{modeltest.New(t, modeltest.Fails(400, "small does not support tools")).URL, "small", "cannot call tools"},
		{modeltest.New(t, modeltest.After(nil, nil)).URL, "small", "took too long"},
		{modeltest.New(t).URL, "big:120b-cloud", "only local models"},
		{remote.URL, "small", "only local models"},
	} {
		h := start(t, c.host, c.name)
		if a := h.ask(openEnded); a.Trouble == nil || !strings.Contains(a.Trouble.Message, c.want) {
			t.Errorf("got %+v, want %q", a.Trouble, c.want)
		}
		if got := describe(h.ask("is PROD-002 ready?")); got != readiness+hub {
			t.Errorf("%s: got %s", c.want, got)
		}
	}
}

func TestASummaryGetsTheTimeOfOneModelCall(t *testing.T) {
	synctest.Test(t, testASummaryGetsTheTimeOfOneModelCall)
}

func testASummaryGetsTheTimeOfOneModelCall(t *testing.T) {
	f := Sample(t)
	f.Configure(f.Settings, documents.Tools()...)
	ctx, file := tools.Attach(f.As(Admin), "notes.md", []byte("password: Tr0ub4dor\n"))
	if err := f.Gate.Call(ctx, card.Request{Tool: "submit_evidence", Arguments: json.RawMessage(`{"product_id": "PROD-001", "evidence_type": "threat_model", "file_id": "` + file + `"}`)}).Err(); err != nil {
		t.Fatal(err)
	}
	late := make(chan struct{})
	h := startOn(t, f, modeltest.New(t, modeltest.After(late, modeltest.Says("Change the password."))).URL, "small")
	h.Limits.PerModelCall = 200 * time.Millisecond
	defer time.AfterFunc(30*time.Second, func() { close(late) }).Stop()
	if a := h.ask("/security+ notes.md"); len(a.Calls) != 1 || a.Prose != "" || !strings.Contains(a.Note, "took too long") {
		t.Errorf("got %s, with the note %q", describe(a), a.Note)
	}
}

func TestQueueForTheModelIsBounded(t *testing.T) {
	release := make(chan struct{})
	h, model := scripted(t)
	for range 8 {
		model.Then(modeltest.After(release, modeltest.Says("Fine.")))
	}
	answers := make(chan string, 9)
	var askers sync.WaitGroup
	for range 9 {
		askers.Go(func() { answers <- describe(h.ask(openEnded)) })
	}
	if first := <-answers; first != "busy" {
		t.Errorf("the first answer is %s", first)
	}
	close(release)
	askers.Wait()
}

// BenchmarkOwnWork times whole questions with a model that answers at once, over loopback HTTP.
func BenchmarkOwnWork(b *testing.B) {
	for name, question := range map[string]string{"planner": "is the gateway ready?", "model": "ponder whether the gateway is ready"} {
		b.Run(name, func(b *testing.B) {
			h, model := scripted(b)
			for b.Loop() {
				model.Restart(modeltest.Calls(readiness, hub), modeltest.Says("PROD-002 is not ready: it lacks an SBOM."))
				if a := h.Ask(h.As(Admin), agent.Question{Text: question, Conversation: "c"}); len(a.Calls) != 1 || (a.Prose != "") != (name == "model") {
					b.Fatal(describe(a))
				}
			}
		})
	}
}

func TestRoundsThatLeadNowhereEndTheExchange(t *testing.T) {
	nowhere := func(tool string) modeltest.Step { return modeltest.Calls(tool, `{"product_id": "Nothing"}`) }
	h, _ := scripted(t, nowhere("get_product_info"), nowhere("get_history"), nowhere("check_assessment_readiness"))
	if a := h.ask(openEnded); a.ModelCalls != 3 || a.Trouble == nil {
		t.Errorf("%d model calls, and %v", a.ModelCalls, a.Trouble)
	}
}
