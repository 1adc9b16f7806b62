package agent_test

import (
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/tools"
	"prodsec/tools/nettest"
	. "prodsec/tools/toolstest"
)

const (
	// The router cannot answer these questions.
	openEnded   = "ponder the imponderable"
	aboutGuides = "¿qué dicen los guides sobre cómo escribir eso?"
	aboutHub    = "¿está listo PROD-002 para las pruebas?"

	readiness = "check_assessment_readiness"
	hub       = `{"product_id":"PROD-002"}`
	cloudSync = `{"product_id":"PROD-001"}`
)

type harness struct {
	*Fixture
	*agent.Agent
}

// start makes an agent on the sample data. With no host, the model is off.
func start(t testing.TB, host, name string) harness {
	t.Helper()
	return startOn(t, Sample(t), host, name)
}

func startOn(t testing.TB, f *Fixture, host, name string) harness {
	t.Helper()
	deps := agent.Deps{Server: tools.NewServer(f.Gate, "test"), Gate: f.Gate, DB: f.DB, Log: f.Log()}
	if host != "" {
		model, err := agent.NewModel(host, name, f.Log())
		if err != nil {
			t.Fatal(err)
		}
		model.SetDial(nettest.Dial)
		deps.Model = model
	}

	a, err := agent.New(t.Context(), deps)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return harness{f, a}
}

// scripted makes an agent whose model follows the steps.
func scripted(t testing.TB, steps ...modeltest.Step) (harness, *modeltest.Server) {
	t.Helper()
	model := modeltest.New(t, steps...)
	return start(t, model.URL, "small"), model
}

func (h harness) ask(question string) agent.Answer {
	return h.Ask(h.As(Admin), agent.Question{Text: question})
}

func (h harness) addGuide(t *testing.T, name, text string) {
	t.Helper()
	if err := h.TryFile(Admin, "add_guide", `{"file_id": "FILE_ID"}`, name, text).Err(); err != nil {
		t.Fatal(err)
	}
}

// describe puts an answer on one line.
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
	if len(a.Choices) > 0 {
		parts = append(parts, "choices")
	}
	if a.Prose != "" {
		parts = append(parts, "“"+a.Prose+"”")
	}
	if a.Failure != nil {
		parts = append(parts, string(a.Failure.Cause))
	}
	return strings.Join(parts, " ")
}

// BenchmarkOwnWork times whole questions with a model that answers at once, over loopback HTTP.
func BenchmarkOwnWork(b *testing.B) {
	questions := map[string]string{"router": "is the gateway ready?", "model": aboutHub}
	for name, question := range questions {
		b.Run(name, func(b *testing.B) {
			h, model := scripted(b)
			for b.Loop() {
				model.Restart(modeltest.Calls(readiness, hub))
				a := h.Ask(h.As(Admin), agent.Question{Text: question, Conversation: "c"})
				if len(a.Calls) != 1 || (a.ModelCalls > 0) != (name == "model") {
					b.Fatal(describe(a))
				}
			}
		})
	}
}

func TestEachPurposeIsDeclaredOnce(t *testing.T) {
	declaredBy := map[tools.Purpose][]string{}
	for _, tool := range Empty(t).Gate.Definitions() {
		declaredBy[tool.Purpose] = append(declaredBy[tool.Purpose], tool.Name)
	}
	for purpose := tools.NoPurpose + 1; purpose <= tools.EditsDocument; purpose++ {
		if len(declaredBy[purpose]) != 1 {
			t.Errorf("purpose %d is declared by %v", purpose, declaredBy[purpose])
		}
	}
}
