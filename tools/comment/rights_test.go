package comment_test

import (
	"testing"

	"prodsec/tools/comment"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	ask := func(f *Fixture) { f.Do(Reviewer, "add_comment", `{"product_id": "PROD-003", "text": "Which region?"}`) }
	CheckRights(t, comment.Tools(), map[string]Rights{
		"add_comment":   {Arguments: `{"product_id": "PROD-003", "text": "Which region?"}`, Granted: Insiders},
		"list_comments": {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel, Prepare: ask},
		"close_question": {
			Arguments: `{"product_id": "PROD-003", "question_id": "CMT-001"}`,
			Granted:   Insiders,
			Prepare:   ask,
		},
		"get_comment_audience": {Arguments: `{"comment_id": "CMT-001"}`, Granted: Admins, Prepare: ask},
		"get_comment_message":  {Arguments: `{"comment_id": "CMT-001"}`, Granted: Insiders, Prepare: ask},
	})
}
