package tools_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

type greeting struct {
	Refuse bool `json:"refuse,omitempty"`
	Reveal bool `json:"reveal,omitempty"`
}

func greet(c *tools.Context, in greeting) (struct{}, error) {
	if in.Reveal {
		c.Reveal(rules.Product{})
	}
	if in.Refuse {
		return struct{}{}, tools.Refuse(tools.Conflict, "No.")
	}
	return struct{}{}, nil
}

func TestAResultIsPrivateUnlessItsToolSaysOtherwise(t *testing.T) {
	f := Empty(t)
	f.Configure(
		f.Settings,
		tools.Define(tools.Tool[greeting, struct{}]{Name: "silent", Class: tools.Read, Run: greet}),
		tools.Define(
			tools.Tool[greeting, struct{}]{Name: "open", Class: tools.Read, Run: greet, Audience: tools.Members},
		),
	)
	for _, c := range []struct {
		who             tools.Caller
		tool, arguments string
		private         bool
	}{
		{Member, "silent", `{}`, true},
		{Member, "silent", `{"refuse": true}`, true},
		{Member, "open", `{}`, false},
		{Member, "open", `{"refuse": true}`, false},
		{Member, "open", `{"reveal": true}`, false}, // nothing is revealed to a member
		{Reviewer, "open", `{"reveal": true}`, true},
		{Reviewer, "open", `{"reveal": true, "refuse": true}`, true},
	} {
		call, _ := f.Try(c.who, c.tool, c.arguments)
		Same(t, c.who.Email+" "+c.tool+" "+c.arguments, call.Private(), c.private)
	}
}

func TestRightsToAForm(t *testing.T) {
	buildForm, _ := Empty(t).Gate.Lookup(tools.BuildFormTool)
	CheckRights(t, []tools.Definition{buildForm}, map[string]Rights{
		tools.BuildFormTool: {Arguments: `{"form": "edit", "about": ["PROD-003"]}`, Granted: Insiders},
	})
}
