package terminal

import (
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/card"
)

func TestFilledFormIsShownAsACommand(t *testing.T) {
	request := card.NewRequest("save_product", card.Args{"name": "Bob's $(app)\n"})
	buttons := []card.Action{tools.FilledFormButton("Register", "intake", request), card.FormButton("Edit", "edit")}
	line := card.Line{Text: card.Text{card.Plain("A line")}, Actions: buttons}
	c := card.Card{Sections: []card.Section{{Lines: []card.Line{line}, Actions: buttons}}, Actions: buttons}

	got := unstyledText(c)
	const command = `Register: prodsec call save_product '{"name":"Bob\u0027s $(app)\n"}'`
	if strings.Count(got, command) != 3 || strings.Contains(got, "Edit") {
		t.Errorf("want only %s, three times, in:\n%s", command, got)
	}
}
