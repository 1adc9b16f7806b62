package queue_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

// outline returns the card's headings, each followed by the products that are named under it.
func outline(c card.Card) []string {
	var parts []string
	for _, section := range c.Sections {
		if section.Heading != "" {
			parts = append(parts, "# "+section.Heading)
		}
		for _, line := range section.Lines {
			isProduct := func(a card.Action) bool {
				return slices.Contains([]string{"Review", "Take it", "Open"}, a.Label)
			}
			if slices.ContainsFunc(slices.Concat(line.Actions, section.Actions), isProduct) {
				parts = append(parts, strings.Fields(line.Text.String())[0])
			}
		}
	}
	return parts
}

func home(f *Fixture, who tools.Caller) card.Card {
	call, _ := f.Try(who, "get_worklist", `{}`)
	return call.Card(f.Layout())
}

func TestHomeShowsMineThenUnassignedAndCountsTheOthers(t *testing.T) {
	f := Sample(t)
	Same(t, "with nothing assigned", outline(home(f, Reviewer)),
		[]string{"# Next", "Ledger", "# Unassigned · 4", "CloudSync", "Insight", "Route", "PayFlow"})

	f.Do(Reviewer, "assign_assessment", `{"assessment_id": "ASM-002", "to": "me"}`)
	f.Do(Reviewer, "assign_assessment", `{"assessment_id": "ASM-009", "to": "me"}`)
	f.Do(Admin, "assign_assessment", `{"assessment_id": "ASM-004", "to": "me"}`)
	Same(t, "with some assigned", outline(home(f, Reviewer)),
		[]string{"# Next", "Route", "# Yours · 1", "PayFlow", "# Unassigned · 2", "CloudSync", "Insight"})
	f.GoldenCall(Reviewer, "get_worklist", `{}`, "assigned")
	f.GoldenCall(Reviewer, "get_worklist", `{"full": true}`, "full")

	f.Do(Reviewer, "add_comment", `{"product_id": "PROD-010", "text": "Which regions does it serve?"}`)
	Same(t, "while the first waits for its team", outline(home(f, Reviewer))[:4],
		[]string{"# Next", "PayFlow", "# Yours · 1", "Route"})
}

func TestAnOwnersHomeStartsWithTheNearestTargetDate(t *testing.T) {
	f := Sample(t)
	for _, id := range []string{"PROD-003", "PROD-004", "PROD-007"} {
		f.Do(Admin, "save_product", `{"product_id": "`+id+`", "owners": ["bob@example.com"]}`)
	}
	Same(t, "Bob's Home", outline(home(f, Bob)),
		[]string{"# Next", "PayFlow", "# Your other products", "FieldKit", "IoT", "Status"})
}
