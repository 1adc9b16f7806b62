package review

import (
	"strings"

	"prodsec/rules/document"
	"prodsec/tools/card"
)

var flagNames = map[document.Kind]string{
	document.Secret:      "a secret",
	document.Instruction: "instructions aimed at a model",
	document.Hidden:      "hidden characters",
	document.Command:     "a dangerous command",
}

// AddFlagWarning adds a warning if the scan of the named document or evidence found anything.
func AddFlagWarning(c *card.Card, counts document.Counts, name string) {
	if len(counts) == 0 {
		return
	}
	warning := card.WarningLine(flagsText(counts))
	warning.Actions = []card.Action{scanButton(name)}
	c.Add("", warning)
}

// AddUnreadWarning adds a file's [document.Coverage.Problem], if it has one.
func AddUnreadWarning(c *card.Card, problem string) {
	if problem != "" {
		c.Add("", card.WarningLine(problem))
	}
}

// flagsText says in a sentence what a scan found. It returns "" if it found nothing.
func flagsText(counts document.Counts) string {
	var found []string
	for _, kind := range document.Kinds {
		if counts[kind] > 0 {
			found = append(found, card.Count(counts[kind], "line")+" with "+flagNames[kind])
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
