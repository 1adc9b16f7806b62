package review

import (
	"strings"

	"prodsec/rules/document"
	"prodsec/tools/card"
)

var findingNouns = map[document.Kind]string{
	document.Secret: "a secret", document.Instruction: "instructions aimed at a model", document.Hidden: "hidden characters", document.Command: "a dangerous command",
}

// flagged words a scan's counts, or is empty if it found nothing.
func flagged(counts document.Counts) string {
	var found []string
	for _, kind := range document.Kinds {
		if counts[kind] > 0 {
			found = append(found, card.Count(counts[kind], "line")+" with "+findingNouns[kind])
		}
	}
	if len(found) == 0 {
		return ""
	}
	return "The scan found " + strings.Join(found, ", ") + "."
}

func scanButton(name string) card.Action {
	return card.Button("Scan results", "scan_document", card.Args{"name": name})
}

func AddFlagWarning(c *card.Card, counts document.Counts, name string) {
	if len(counts) > 0 {
		c.Add("", card.Line{Mark: card.Warning, Text: card.Text{card.Plain(flagged(counts))}, Actions: []card.Action{scanButton(name)}})
	}
}
