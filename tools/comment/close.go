package comment

import (
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Closing is the arguments of close_question.
type Closing struct {
	tools.ProductRef
	QuestionID string `json:"question_id" jsonschema:"Such as CMT-001"`
}

var closeQuestion = tools.Define(tools.Tool[Closing, Sent]{
	Name:        "close_question",
	Description: "Close an open question between a team and security that needs no answer any more.",
	Class:       tools.Write,
	Run:         closeOpen,
	Card:        sentCard,
	Forms:       []tools.Form{{Name: "close_question", Build: closeForm}},
	Questions:   closeQuestions,
})

func closeOpen(c *tools.Context, in Closing) (Sent, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Sent{}, err
	}
	named, err := loadConversation(c, f.Product, "question_id", in.QuestionID)
	if err != nil {
		return Sent{}, err
	}
	if turnIn(f.Product, named.first().ID) == "" {
		return Sent{}, tools.Refuse(tools.Conflict, "%s is no longer open.", named.first().ID).On("question_id")
	}
	return send(c, f, named.next(store.CommentClosing))
}

func closeButton(productID, conversationID string) card.Action {
	closing := Closing{ProductRef: tools.ProductRef{ProductID: productID}, QuestionID: conversationID}
	return card.Button("No answer needed", "close_question", closing)
}
