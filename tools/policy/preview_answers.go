package policy

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
)

// answers returns the supposed answers: those given by question, and those that Add and Remove stand for.
func (in WhatIf) answers(c *tools.Context) (rules.Answers, error) {
	given := rules.Answers{}
	for field, typed := range in.Answers {
		answer, err := c.ParseAnswer(field, typed)
		if err != nil {
			return nil, err
		}
		given[field] = answer
	}
	if err := answerFeatures(given, c.Policy, in.Add, rules.Yes); err != nil {
		return nil, err
	}
	if err := answerFeatures(given, c.Policy, in.Remove, rules.No); err != nil {
		return nil, err
	}

	if len(given) == 0 {
		return nil, tools.BadArgument("add", "Say what would be added or removed, or give the answers to suppose.")
	}
	return given, nil
}

// answerFeatures adds to given an answer for each feature in a list such as "AI, a REST API and firmware".
// A verb changes the answer for the rest of the list, as in "AI and dropped firmware".
func answerFeatures(given rules.Answers, p *rules.Policy, list string, answer rules.Answer) error {
	for feature := range strings.SplitSeq(strings.ReplaceAll(list, " and ", ","), ",") {
		if strings.TrimSpace(feature) == "" {
			continue
		}
		words := spell.Words(feature)
		if len(words) > 1 && answerOfVerb[words[0]] != "" {
			answer = answerOfVerb[words[0]]
			feature = strings.Join(words[1:], " ")
		}

		field, err := findQuestion(p, feature)
		if err != nil {
			return err
		}
		given[field] = answer
	}
	return nil
}

var answerOfVerb = map[string]rules.Answer{
	"add":     rules.Yes,
	"added":   rules.Yes,
	"drop":    rules.No,
	"dropped": rules.No,
	"remove":  rules.No,
	"removed": rules.No,
	"no":      rules.No,
}

// synonyms are other words for what the built-in questions ask about.
var synonyms = map[string]string{
	"has_web_interface":          "website webapp ui frontend portal dashboard browser",
	"has_rest_api":               "apis endpoint endpoints graphql",
	"has_mobile_app":             "ios android iphone phone",
	"has_embedded_firmware":      "hardware device",
	"has_third_party_components": "library libraries dependency dependencies",
	"has_ai_ml":                  "llm llms genai chatbot gpt assistant model models powered generative",
	"has_internet_connectivity":  "online",
}

var stopWords = strings.Fields(
	"a an the it its is does do has have use to of or any our your some new support feature features",
)

// findQuestion returns the field of the one yes/no question that has every word of the feature.
func findQuestion(p *rules.Policy, feature string) (string, error) {
	typed := without(spell.Words(feature), stopWords, isSameText)
	var fields, texts []string
	for _, q := range p.Questions {
		if q.Type != rules.YesOrNo {
			continue
		}
		texts = append(texts, q.Text)
		if hasAllWords(q, typed) {
			fields = append(fields, q.Field)
		}
	}

	if len(fields) != 1 {
		const (
			format = "I cannot tell which of the policy's questions “%s” is about. It asks:"
			listed = 20
		)
		refusal := tools.BadArgument("add", format, strings.TrimSpace(feature))
		return "", refusal.With(texts[:min(len(texts), listed)]...)
	}
	return fields[0], nil
}

func hasAllWords(q rules.Question, words []string) bool {
	own := spell.Words(strings.ReplaceAll(q.Field, "_", " ") + " " + q.Text + " " + synonyms[q.Field])
	for _, word := range words {
		if !slices.Contains(own, word) {
			return false
		}
	}
	return true
}
