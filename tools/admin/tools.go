// Package admin has the tools for the people who run prodsec: its status, its tokens and the sample data.
// It also has the result of the doctor command, which is not a tool because it must work without a database.
package admin

import (
	"prodsec/tools"
	"prodsec/tools/card"
)

// Tools returns the subject's tools. process describes the running program.
func Tools(process func() Process) []tools.Definition {
	return []tools.Definition{getStatus(process), createToken, listTokens, revokeToken, loadSample}
}

func labeledLine(mark card.Mark, label, text string) card.Line {
	return card.NewLine(mark, card.Strong(label), card.Plain("  "+text))
}
