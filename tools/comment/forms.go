package comment

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

const onlyInsiders = "Only the product's owners and the reviewers can read this."

func textField(label string) card.Field {
	return card.Field{Name: "text", Label: label, Kind: card.TextField, MaxLength: maxText, Hint: onlyInsiders}
}

// askForm is about what the button's topic names.
func askForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	about := in.Topic
	if given := in.Given.Take("about"); given != "" {
		about = given
	}
	question, err := newQuestion(c, f, about)
	if err != nil {
		return card.Form{}, err
	}
	topic := ""
	if question.About != "" {
		topic, err = topicOf(c, question)
		if err != nil {
			return card.Form{}, err
		}
	}
	answerable, err := answerField(c, f.Product)
	if err != nil {
		return card.Form{}, err
	}

	return card.Form{
		Title:     readiness.AskLabel(c.PartyIn(f.Product)),
		Submit:    "Send",
		Intro:     append(tools.FormIntro(f, topic), card.Plain("\nA question decides nothing.")),
		Fields:    append([]card.Field{textField("Question")}, answerable...),
		Arguments: card.Args{"product_id": in.About[0], "about": question.About, "reply_to": replyToNone},
	}, nil
}

// answerField offers the questions that wait for the caller, so that an answer is not sent as a new question.
func answerField(c *tools.Context, p rules.Product) ([]card.Field, error) {
	open, err := openConversations(c, p)
	if err != nil {
		return nil, err
	}
	open = slices.DeleteFunc(open, func(o conversation) bool { return turnIn(p, o.first().ID) != c.PartyIn(p) })
	if len(open) == 0 {
		return nil, nil
	}
	field := questionField("reply_to", "If this is an answer, to which question?", open)
	field.Optional = true
	return []card.Field{field}, nil
}

func questionField(name, label string, open []conversation) card.Field {
	options := tools.Convert(open, func(o conversation) card.Option {
		return card.Option{Label: optionLabel(o), Value: o.first().ID}
	})
	return card.Field{Name: name, Label: label, Kind: card.ChoiceField, Options: options}
}

// replyForm is for the conversation that the button's topic names.
func replyForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	named, err := loadConversation(c, f.Product, "reply_to", in.Topic)
	if err != nil {
		return card.Form{}, err
	}
	topic, err := topicOf(c, named.first())
	if err != nil {
		return card.Form{}, err
	}
	question := named.lastQuestion()
	quote := card.Plain("\n" + question.By.Label() + " asked: “" + card.Clip(question.Text, 1000) + "”")
	return card.Form{
		Title:     "Reply",
		Submit:    "Send",
		Intro:     card.Text{card.Strong(card.Join(f.Product.Name, topic)), quote},
		Fields:    []card.Field{textField("Reply")},
		Arguments: card.Args{"product_id": f.Product.ID, "reply_to": named.first().ID},
	}, nil
}

func closeForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	open, err := openConversations(c, f.Product)
	if err != nil {
		return card.Form{}, err
	}
	if len(open) == 0 {
		return card.Form{}, tools.Refuse(tools.Conflict, "%s has no open question.", f.Product.Name)
	}
	return card.Form{
		Title:     "Close a question",
		Submit:    "Close",
		Intro:     tools.FormIntro(f, ""),
		Fields:    []card.Field{questionField("question_id", "Question", open)},
		Arguments: card.Args{"product_id": f.Product.ID},
	}, nil
}
