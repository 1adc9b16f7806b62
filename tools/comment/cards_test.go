package comment_test

import (
	"strings"
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const product = `{"product_id": "PROD-003"}`
	about := []string{"ASM-002"}
	f.GoldenCall(carmen, "list_comments", product, "empty")
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "comment", About: about, Topic: "EVD-008"})

	question := arguments("Was this made from the release build?\nIt lists a test library.", "about", "EVD-008")
	f.GoldenProposal(Reviewer, "add_comment", question)
	f.GoldenCall(Reviewer, "add_comment", question)
	f.GoldenCall(carmen, "get_comment_message", `{"comment_id": "CMT-001"}`)
	f.GoldenCall(Member, "check_assessment_readiness", product)
	f.GoldenCall(carmen, "get_worklist", `{}`, "owner")
	f.GoldenForm(carmen, tools.FormRequest{Form: "comment", About: about}, "owner")
	f.GoldenForm(carmen, tools.FormRequest{Form: "reply", About: about, Topic: "CMT-001"})
	f.GoldenForm(carmen, tools.FormRequest{Form: "close_question", About: about})

	f.GoldenCall(carmen, "add_comment", arguments(strings.Repeat("It was made from the release build. ", 10)), "answer")
	f.GoldenCall(Reviewer, "get_comment_message", `{"comment_id": "CMT-002", "in_thread": true}`, "in_thread")
	f.GoldenCall(Admin, "get_comment_message", `{"comment_id": "CMT-002"}`, "late")
	say(f, carmen, "May the threat model be a diagram?")
	f.Do(Reviewer, "add_comment", `{"product_id": "PROD-001", "text": "Which region?"}`)
	f.Do(Bob, "add_comment", `{"product_id": "PROD-002", "text": "Where do we begin?"}`)
	f.GoldenCall(Reviewer, "get_worklist", `{}`, "reviewer")
	f.GoldenCall(Reviewer, "list_comments", product)
	f.GoldenCall(Reviewer, "list_comments", `{"product_id": "PROD-003", "conversation": "CMT-001"}`, "one")
	const closing = `{"product_id": "PROD-003", "question_id": "CMT-003"}`
	f.GoldenProposal(Reviewer, "close_question", closing)
	f.GoldenCall(Reviewer, "close_question", closing)
	f.GoldenCall(carmen, "get_history", `{"product_id": "PROD-003", "limit": 4}`)
}
