package checklist_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/checklist"
	"prodsec/rules/document"
)

func threatChecks() []rules.Check { return new(rules.Policy).Checks("threat_model") }

func text(body string) document.Text { return document.Text{Body: body} }

func TestPassages(t *testing.T) {
	for _, c := range []struct{ check, body, want string }{
		{"Assets", "# Assets\n\nCard tokens and orders.\n\n# Other\n\nMore.", "Card tokens and orders."},
		{"Assets", "Assets: card tokens and orders", "card tokens and orders"},
		{"Assets", "**Assets:**\n- Card tokens", "Card tokens"},
		{"Assets", "## Key assets\nCustomer data\n## Next\nOther text here.", "Customer data"},
		{"Assets", "## Assets\nList the assets here.\n\nCard tokens are kept.", "Card tokens are kept."},
		{"Threats", "## 3. Threats\n### 3.1 Login\nA bot guesses passwords.", "A bot guesses passwords."},
		{"Threats", "# Threats\nA thief might:\n- steal a key", "steal a key"},
		{"Threats", "An attacker could replay the webhook.", "An attacker could replay the webhook."},
		{"Threats", "| ID | Threat |\n|---|---|\n| T1 | A forged webhook |", "A forged webhook"},
		{"Mitigations", "Threat | Mitigation\nReplay | TBD\nForgery. Often. | It is signed", "It is signed"},
		{"Mitigations", "| Threat | Replay |\n| Mitigation | A nonce is used |", "A nonce is used"},
		{"Data flows", "# Actions\nUsers log in.\n# Data flows\nOrders reach the bank.", "Orders reach the bank."},
		{"Data flows", "Each order is sent to the\nbank at night.", "Each order is sent to the\nbank at night."},
		{
			"Trust boundaries",
			"Contents\n1. Trust boundaries ........ 2\n\n2 Trust boundaries\nOnly the proxy is reachable.",
			"Only the proxy is reachable.",
		},
	} {
		results := checklist.Run(text(c.body), threatChecks()).Checks
		i := slices.IndexFunc(results, func(r checklist.Result) bool { return r.Check == c.check })
		if !results[i].Found || results[i].Quote != c.want {
			t.Errorf("%q: got %+v, want %q", c.body, results[i], c.want)
		}
	}
}

func TestWhatIsNoPassage(t *testing.T) {
	bodies := []string{
		"# Threat model\n\nThe shop sells shoes to people in Europe.",
		"# Contents\n- [Assets](#assets)\n- [Trust boundaries](#tb)\n- [Threats and mitigations](#t)\n\nWe sell shoes.",
		"Contents\nAssets 2\nTrust boundaries 3\nData flows 4\nMitigations 5\nWe sell shoes to people.",
		"1. Assets\n2. Trust boundaries\n3. Data flows\n4. Threats\n5. Mitigations\n\nWe sell shoes to people.",
		"# Threats\n\n| Threat | Mitigation | Owner |\n|---|---|---|\n| | | |\n| T1 | TBD | |",
		"This document describes the trust boundaries, data flows and mitigations of the shop.",
		"We have not drawn any trust boundary for the shop.",
		"We will add the trust boundaries of the shop in the next revision.",
		"The trust boundaries of the whole system are:\n\n# Next\n\nWe sell shoes.",
		"# Glossary\n\nTrust boundary: a line where the level of trust changes.",
		"# Mitigations\n\n## Future work\n\nEach request gets a nonce.",
		"# Actions\n\nSampling keeps the store small.",
		"# TLS\n\nCertificates last for a year.",
		"# Data flows\n\nThe following diagram shows the shop.",
		"# Data flows\n\nA data flow diagram is a graphical view of a system.",
		"Users communicate with the team by email.",
		"The button sends the user back to the first screen.",
		"# GitHub Actions\n\nThe build runs on each push.",
	}
	for _, filler := range []string{
		"", "TODO", "TODO: ask the platform team.\nBob knows more.", "TBD.", "None yet.", "N/A", "- ", "...",
		"To be completed.", "We have not looked at this yet.", "No threats identified.", "_Describe them here._",
		"<your text>", "[Insert a list of items]", "{{ section }}", "<!-- Say what an attacker could do to us. -->",
		"What could an attacker do to the system?", "![diagram](flow.png)", "Coming soon", "- Not done",
	} {
		for _, mark := range []string{"## %\n\n", "%\n", "%: ", "**%**\n"} {
			var body strings.Builder
			for _, check := range threatChecks() {
				body.WriteString(strings.Replace(mark, "%", check.Name, 1) + filler + "\n\n")
			}
			bodies = append(bodies, body.String())
		}
	}
	for _, body := range bodies {
		for _, r := range checklist.Run(text(body), threatChecks()).Checks {
			if r.Found {
				t.Errorf("%.90q: found %+v", body, r)
				break
			}
		}
	}
}

func TestWhatIsUnreadIsNotChecked(t *testing.T) {
	partly := document.Text{
		Body:     "A shop.\n\nAssets: card tokens and orders",
		Pages:    document.Pages{1, 3, 4},
		Coverage: document.Coverage{Gap: document.NoText, Partly: true, UnreadPages: []int{3}},
	}
	report := checklist.Run(partly, threatChecks())
	if len(report.Checks) != 1 || report.Checks[0].Page != 2 || len(report.NotChecked) != 4 {
		t.Errorf("partly read: %+v", report)
	}
	report = checklist.Run(document.Text{Coverage: document.Coverage{Gap: document.Encrypted}}, threatChecks())
	if len(report.Checks) != 0 || len(report.NotChecked) != 5 || !strings.Contains(report.Unread, "encrypted") {
		t.Errorf("unread: %+v", report)
	}
}

func TestADiagramsLabelIsAPassage(t *testing.T) {
	diagram := text("# Data flows\nOrders database\nTrust boundary\nShopper\nLegend: solid = data flow")
	diagram.Format = document.DrawIO
	got := checklist.Run(diagram, new(rules.Policy).Checks("architecture_diagram")).Summary()
	if !slices.Equal(got.Found, []string{"Components", "Trust boundaries"}) {
		t.Errorf("got %+v", got)
	}
}

func TestPeopleAreNoComponents(t *testing.T) {
	got := checklist.Run(text("# Actors\n\nA shopper buys shoes."), new(rules.Policy).Checks("architecture_diagram"))
	if found := got.Summary().Found; len(found) > 0 {
		t.Errorf("found %v", found)
	}
}

func TestCompare(t *testing.T) {
	const kept = "The shop sells shoes to people\nin Europe. "
	for name, c := range map[string]struct {
		before, after string
		want          checklist.Difference
	}{
		"wrapped anew": {kept, "The shop sells shoes\nto people in Europe.", checklist.Difference{}},
		"moved":        {kept + "It is small.", "It is small. " + kept, checklist.Difference{Reordered: true}},
		"each kind": {
			kept + "Admins need a key. Tokens last 5 minutes.",
			kept + "Tokens last 90 minutes. A partner reads orders.",
			checklist.Difference{Added: 1, Removed: 1, Reworded: 1, Edits: []checklist.Edit{
				{Before: "Admins need a key."},
				{Before: "Tokens last 5 minutes.", After: "Tokens last 90 minutes."},
				{After: "A partner reads orders."},
			}},
		},
	} {
		c.want.Edits = append([]checklist.Edit{}, c.want.Edits...)
		if got := checklist.Compare(text(c.before), text(c.after)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzQuotesAreInTheText(f *testing.F) {
	f.Add("# Assets\n\nCard tokens: many.\n| Threat | Mitigation |\n| a b | c d |")
	f.Add("Data\nflow: a | trust\nboundary <!-- x --> | mitigation")
	f.Fuzz(func(t *testing.T, body string) {
		body = strings.ToValidUTF8(body, "")
		for _, r := range checklist.Run(text(body), threatChecks()).Checks {
			if !strings.Contains(body, r.Quote) || r.Found == (r.Quote == "") {
				t.Errorf("got %+v", r)
			}
		}
		checklist.Compare(text(body), text(body[len(body)/2:]))
	})
}

func BenchmarkRun(b *testing.B) {
	for name, part := range map[string]string{
		"prose":    "The shop keeps each order in its database for a year, and then deletes it.\n",
		"template": "## Threats\n\nTODO\n\n",
		"one row":  "| threat. ",
	} {
		largest := text(strings.Repeat(part, document.MaxSize/len(part)))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				checklist.Run(largest, threatChecks())
			}
		})
	}
}
