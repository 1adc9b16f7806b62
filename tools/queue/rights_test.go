package queue_test

import (
	"testing"

	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, queue.Tools(), map[string]Rights{
		"get_worklist":      {Granted: Members + AndModel},
		"get_news":          {Arguments: `{"batch": "x", "party": "team"}`, Granted: Members},
		"get_news_audience": {Arguments: `{"batch": "x", "party": "team"}`, Granted: Admins},
	})
}
