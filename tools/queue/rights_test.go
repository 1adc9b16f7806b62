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
		"time_tasks":        {Arguments: `{"product_ids": ["PROD-002"]}`, Granted: Admins},
		"get_news_audience": {Arguments: `{"batch": "x", "party": "team"}`, Granted: Admins},
	})
}
