package queue

import (
	_ "embed"

	"prodsec/tools"
)

var worklistCues = tools.Cues{
	Topic: "your own work", Examples: getWorklistExamples,
	Sure:   "queue, my own queue, my plate, my products, my tasks, my work, worklist, to do list, to dos, need me, products are mine, waiting for me, waiting on me, waiting on us, for me to, i owe, i own, should i ... do, should i ... work, i need to, assigned to me, my attention, my review",
	Likely: "mine, pick up",
}

//go:embed examples/get_worklist.txt
var getWorklistExamples string
