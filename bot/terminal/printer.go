package terminal

import (
	"encoding/json"
	"io"

	"charm.land/lipgloss/v2"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"prodsec/tools"
	"prodsec/tools/card"
)

// A Printer writes results to Out, and progress to Err. It uses colour only if the writer can show it.
type Printer struct {
	Layout card.Layout
	Out    io.Writer
	Err    io.Writer
	// JSON prints results as JSON, and not as cards.
	JSON bool
}

// Print prints a result: value if JSON is set, and otherwise the cards.
func (p Printer) Print(value any, cards ...card.Card) error {
	if !p.JSON {
		return p.printCards(cards...)
	}
	// Unlike the standard library's, this encoder writes as it goes. A result can be as long as the portfolio.
	options := []jsontext.Options{jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  ")}
	return jsonv2.MarshalEncode(jsontext.NewEncoder(p.Out, options...), value)
}

// PrintCall prints a call's result, or returns its refusal. It builds only the form that it prints.
// The JSON is that of [tools.Call.JSON], indented.
func (p Printer) PrintCall(call tools.Call) error {
	if err := call.Err(); err != nil {
		return err
	}
	if p.JSON {
		encoder := json.NewEncoder(p.Out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(call.Value)
	}
	return p.printCards(call.Card(p.Layout))
}

func (p Printer) printCards(cards ...card.Card) error {
	_, err := lipgloss.Fprintln(p.Out, renderer{styled: true}.cards(cards))
	return err
}

// progress ignores errors, because a closed standard error must not fail the command.
func (p Printer) progress(text string) {
	_, _ = lipgloss.Fprint(p.Err, renderer{styled: true}.text(faint, text))
}
