package product

import (
	"prodsec/tools"
	"prodsec/tools/mention"
)

var findMentions = tools.Define(tools.Tool[mention.Query, mention.Mentions]{
	Name:               "find_mentions",
	Description:        "The products, services and evidence types that a sentence names.",
	Class:              tools.Direct,
	NeverLogsArguments: true,
	Run:                mention.Find,
	Cues:               tools.Cues{Purpose: tools.FindsNames},
})
