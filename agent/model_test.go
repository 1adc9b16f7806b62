package agent_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/tools/nettest"
	. "prodsec/tools/toolstest"
)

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
		if a := h.ask(openEnded); a.Failure == nil || !strings.Contains(a.Failure.Message, c.want) {
			t.Errorf("got %+v, want %q", a.Failure, c.want)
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
	const arguments = `{"product_id": "PROD-001", "evidence_type": "threat_model", "file_id": "FILE_ID"}`
	submitted := f.TryFile(Admin, "submit_evidence", arguments, "notes.md", "password: Tr0ub4dor\n")
	if err := submitted.Err(); err != nil {
		t.Fatal(err)
	}

	late := make(chan struct{})
	model := modeltest.New(t, modeltest.After(late, modeltest.Says("Change the password.")))
	h := startOn(t, f, model.URL, "small")
	h.Limits.PerModelCall = 200 * time.Millisecond
	timer := time.AfterFunc(30*time.Second, func() { close(late) })
	defer timer.Stop()

	a := h.ask("/security+ notes.md")
	if len(a.Calls) != 1 || a.Prose != "" || !strings.Contains(a.Note, "took too long") {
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
