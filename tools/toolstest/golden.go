package toolstest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/card/cardtest"
)

// Layout draws cards in the fixture's time zone.
func (f *Fixture) Layout() card.Layout { return card.Layout{Zone: f.Settings.Zone} }

// GoldenCall makes a call that must succeed, and compares its card with testdata/cards/TOOL.txt.
// A variant, if one is given, is added to the file's name: TOOL.VARIANT.txt.
func (f *Fixture) GoldenCall(who tools.Caller, tool, arguments string, variant ...string) tools.Call {
	f.tb.Helper()
	call, refusal := f.Try(who, tool, arguments)
	if refusal != nil {
		f.tb.Fatalf("%s %s: %v", tool, arguments, refusal)
	}
	f.Golden(fileName(tool, variant), call.Card(f.Layout()))
	return call
}

// GoldenProposal proposes a write, and compares its confirmation card with testdata/cards/TOOL.proposal.txt.
func (f *Fixture) GoldenProposal(who tools.Caller, tool, arguments string, variant ...string) {
	f.tb.Helper()
	who.Caution = tools.ProposeWrites
	call, refusal := f.Try(who, tool, arguments)
	if call.Proposal == nil {
		f.tb.Fatalf("%s %s was not proposed: %v", tool, arguments, refusal)
	}
	call.Proposal.ID = "ID" // it is random
	f.Golden(fileName(tool+".proposal", variant), call.Card(f.Layout()))
}

// GoldenForm builds a form, and compares it with testdata/cards/form.NAME.txt.
func (f *Fixture) GoldenForm(who tools.Caller, request tools.FormRequest, variant ...string) {
	f.tb.Helper()
	form, err := f.buildForm(who, request)
	if err != nil {
		f.tb.Fatalf("form %s: %v", request.Form, err)
	}
	tool, _ := f.Gate.Lookup(form.Tool)
	for _, name := range argumentsOf(form) {
		if tool.InputSchema().Properties[name] == nil {
			f.tb.Errorf("form %s: %s has no argument %s", request.Form, form.Tool, name)
		}
	}
	cardtest.GoldenText(f.tb, fileName("form."+request.Form, variant), f.maskPolicy(cardtest.FormText(form)))
}

// Golden compares cards with testdata/cards/NAME.txt. It also checks each of their buttons against its tool's schema.
func (f *Fixture) Golden(name string, cards ...card.Card) {
	f.tb.Helper()
	for _, c := range cards {
		for _, button := range cardtest.Buttons(c) {
			if err := f.CheckButton(button.Intent); err != nil {
				f.tb.Errorf("%s: button %q: %v", name, button.Label, err)
			}
		}
	}
	cardtest.GoldenText(f.tb, name, f.maskPolicy(cardtest.Text(cards...)))
}

func fileName(name string, variant []string) string {
	return strings.Join(append([]string{name}, variant...), ".")
}

// maskPolicy keeps a change to the default policy from changing every golden file.
func (f *Fixture) maskPolicy(text string) string {
	return strings.ReplaceAll(text, f.Gate.Policy().Digest, "POLICY")
}

// CheckButton returns an error unless the button's calls, with the fields of its form, fit their tools' schemas.
func (f *Fixture) CheckButton(intent card.Intent) error {
	requests := intent.Calls
	var fields []string
	if intent.Form != "" {
		form, err := f.buildForm(Admin, tools.FormRequestOf(intent))
		if err != nil {
			return err
		}
		if len(requests) == 0 {
			requests = []card.Request{form.Request()}
		}
		if requests[0].Tool != form.Tool {
			return fmt.Errorf("it calls %s, but its form belongs to %s", requests[0].Tool, form.Tool)
		}
		if intent.Prefill != nil && intent.Prefill.Tool != form.Tool {
			return fmt.Errorf("it is filled in for %s, but its form belongs to %s", intent.Prefill.Tool, form.Tool)
		}
		fields = argumentsOf(form)
	}
	for _, request := range requests {
		if err := f.checkRequest(request, fields); err != nil {
			return fmt.Errorf("%s: %w", request.Tool, err)
		}
	}
	return nil
}

// checkRequest validates a request, to which a form will add the arguments in later.
func (f *Fixture) checkRequest(request card.Request, later []string) error {
	tool, known := f.Gate.Lookup(request.Tool)
	if !known {
		return fmt.Errorf("there is no tool %q", request.Tool)
	}
	schema := tool.InputSchema().CloneSchemas()
	isLater := func(name string) bool { return slices.Contains(later, name) }
	schema.Required = slices.DeleteFunc(slices.Clone(schema.Required), isLater)
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	var arguments map[string]any
	if err := json.Unmarshal(request.Arguments, &arguments); err != nil {
		return err
	}
	return resolved.Validate(arguments)
}

func (f *Fixture) buildForm(who tools.Caller, request tools.FormRequest) (card.Form, error) {
	return tools.Value[card.Form](f.Gate.Call(f.As(who), card.NewRequest(tools.BuildFormTool, request)))
}

// argumentsOf names the arguments that a form's fields fill. See [card.Field.Name].
func argumentsOf(form card.Form) []string {
	var names []string
	for _, field := range form.Fields {
		name, _, _ := strings.Cut(field.Name, "~")
		name, _, _ = strings.Cut(name, ".")
		names = append(names, strings.Split(name, "|")...)
	}
	return names
}
