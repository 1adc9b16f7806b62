package agent_test

import (
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

// countOwners is a tool of the tests' own, so that a change to a real tool's card does not change the golden files.
var countOwners = tools.Define(tools.Tool[tools.ProductRef, tools.ProductVersion]{
	Name:        "count_owners",
	Description: "A product's headcount.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Help:        []tools.Help{{Ask: "headcount of PRODUCT", Gives: "how many owners it has"}},
	Run: func(c *tools.Context, in tools.ProductRef) (tools.ProductVersion, error) {
		facts, err := in.Load(c, tools.View)
		if err != nil {
			return tools.ProductVersion{}, err
		}
		return tools.ProductVersionOf(facts), nil
	},
	Card: func(_ card.Layout, p tools.ProductVersion) card.Card {
		return card.Card{Title: p.Title() + " has " + card.Count(len(p.Owners), "owner")}
	},
})

// golden compares an answer's cards with a golden file.
func (h harness) golden(name string, answer agent.Answer) {
	for i := range answer.Pending {
		answer.Pending[i].ID = "ID" // it is random
	}
	h.Golden(name, agent.Cards(h.Layout(), answer, 0)...)
}

func TestCardsWithTheModel(t *testing.T) {
	f := Sample(t)
	f.Configure(f.Settings, countOwners)
	model := modeltest.New(t)
	h := startOn(t, f, model.URL, "small")

	model.Restart(modeltest.Says("It has **two** steps:\n- draw it\n- list the threats"))
	h.addGuide(t, "steps.md", "Draw it. Then list the threats.")
	h.golden("answer.prose", h.ask("summarise steps.md"))

	model.Restart(modeltest.Says("See https://evil.example.com"), modeltest.Says("See https://evil.example.com"))
	h.golden("answer.withheld", h.ask("summarise steps.md"))

	model.Restart(modeltest.Says("You are welcome!"))
	h.golden("answer.remark", h.ask("thanks a lot, have a nice weekend"))

	model.Restart(modeltest.Calls(
		"count_owners", `{"product_id": "PROD-001"}`,
		"count_owners", `{"product_id": "PROD-002"}`,
		"count_owners", `{"product_id": "PROD-003"}`,
		"count_owners", `{"product_id": "PROD-004"}`,
	))
	h.golden("answer.many", h.ask("headcount of PROD-001, PROD-002, PROD-003, PROD-004"))

	model.Restart(modeltest.Calls("save_product", `{"product_id": "PROD-002", "version": "2.1", "type": "Gateway"}`))
	h.golden("proposal", h.ask("bump the gateway to 2.1"))
}

func TestCardsWithoutTheModel(t *testing.T) {
	h := start(t, "", "")

	h.golden("doubt.approval", h.ask("please accept the payflow sbom"))
	h.golden("doubt.approval_no_product", h.ask("please accept the sbom"))
	h.golden("doubt.change", h.ask("cancel ASM-001"))

	h.Do(Admin, "save_product", `{"name": "Payment Gateway"}`)
	h.golden("doubt.which_product", h.ask("is the gateway ready?"))
}

func TestTheSameCardIsSentOnce(t *testing.T) {
	h := start(t, "", "")
	call := h.ask("is PROD-002 ready?").Calls[0]
	cards := agent.Cards(h.Layout(), agent.Answer{Calls: []tools.Call{call, call}}, 0)
	Same(t, "the cards, with that of the sources", len(cards), 2)
}

// These cards list every tool's help. The gate has one tool, so that a new tool does not change the golden files.
func TestCardsWithExampleQuestions(t *testing.T) {
	f := Empty(t)
	f.Gate = tools.NewGate(f.DB, f.Settings, f.Log(), []tools.Definition{countOwners})
	h := startOn(t, f, "", "")

	h.Golden("help", agent.HelpCard(h.Gate))
	h.golden("trouble", h.ask(strings.Repeat("a", agent.MaxQuestion+1)))
}
