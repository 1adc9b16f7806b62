package queue_test

import (
	"testing"

	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, queue.Tools(), map[string]Rights{
		"get_worklist": {Granted: Members + AndModel},
		"assign_assessment": {
			Arguments: `{"assessment_id": "PROD-003", "to": "riley@example.com"}`,
			Granted:   Reviewers,
		},
		"request_review":      {Arguments: `{"product_id": "PROD-003", "kind": "help"}`, Granted: Insiders},
		"close_request":       {Arguments: `{"assessment_id": "PROD-003"}`, Granted: Reviewers, Prepare: askForHelp},
		"release_assessments": {Arguments: `{"assignee": {"email": "riley@example.com"}}`, Granted: Admins},
		"get_overdue_news":    {Arguments: `{"told_at": "2027-01-04T08:00:00Z"}`, Granted: Admins},
		"get_news":            {Arguments: `{"batch": "x", "party": "team"}`, Granted: Members},
		"time_tasks":          {Arguments: `{"product_ids": ["PROD-002"]}`, Granted: Admins},
		"get_news_audience":   {Arguments: `{"batch": "x", "party": "team"}`, Granted: Admins},
	})
}
